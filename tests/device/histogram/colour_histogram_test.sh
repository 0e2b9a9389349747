#!/usr/bin/env bash
# The example agrees with od and awk on a region of an image, however its header is saved, and names what is wrong.
set -euo pipefail
example=${BUILD:-build}/examples/colour_histogram
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

# 50 x 40 pixels of a real file's bytes, the first of which is a line feed.
{ echo && head -c 11999 "$example"; } >"$folder/wide"
head -c 6000 "$folder/wide" >"$folder/narrow"

# wanted PIXELS SAMPLE_BYTES LEFT TOP WIDTH HEIGHT
wanted() {
    od -An -v --endian=big -tu"$2" -w$((3 * $2)) "$1" | awk -v step=$((256 ** $2 / 16)) -v left="$3" -v top="$4" \
        -v width="$5" -v height="$6" '
        { x = (NR - 1) % 50 - left; y = int((NR - 1) / 50) - top }
        x >= 0 && x < width && y >= 0 && y < height { for (c = 1; c <= 3; c++) n[c, int($c / step)]++ }
        END {
            printf "%6s %10s %10s %10s\n", "from", "red", "green", "blue"
            for (b = 0; b < 16; b++) printf "%6d %10d %10d %10d\n", b * step, n[1, b], n[2, b], n[3, b]
        }'
}

save() {
    printf '%b' "$1" | cat - "$folder/$2" >"$folder/image.ppm"
}

for header in 'P6\n50 40\n255\n' 'P6 50 40 255\r' 'P6\r\n# made by 1 editor\r\n50  40 # size\r\n255\r\n'; do
    save "$header" narrow
    diff <(wanted "$folder/narrow" 1 0 0 37 21) <("$example" "$folder/image.ppm" 0 0 37 21)
done
diff <(wanted "$folder/narrow" 1 0 0 50 40) <("$example" "$folder/image.ppm")
save 'P6\n50 40\n65535\n' wide
diff <(wanted "$folder/wide" 2 7 9 43 31) <("$example" "$folder/image.ppm" 7 9 43 31)

# refused WORDS [REGION]
refused() {
    if "$example" "$folder/image.ppm" "${@:2}" 2>"$folder/error"; then exit 1; fi
    grep -q "$1" "$folder/error"
}
refused 'within the image' 7 9 44 31
save 'P6\n50 41\n255\n' narrow && refused 'ends before'
save 'P6\n50 -1\n255\n' narrow && refused 'a width and a height'
save 'P3\n50 40\n255\n' narrow && refused 'not a binary PPM'
