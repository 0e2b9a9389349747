#!/usr/bin/env bash
# The example agrees with od and awk on a real file, and on an empty one.
set -euo pipefail
example=${BUILD:-build}/examples/byte_stats

wanted=$(od -An -v -tu1 -w1 "$example" | awk '
    { sum += $1; if (NR == 1 || $1 > best) { best = $1; at = NR - 1 } }
    END { printf "%d bytes, sum %d\nlargest byte %d, first at %d\n", NR, sum, best, at }')
diff <(echo "$wanted") <("$example" "$example")
diff <(echo "0 bytes, sum 0") <("$example" /dev/null)
