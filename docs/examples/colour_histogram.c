/* Prints the colour histogram of a binary PPM image, or of a region of it, in 16 bins for each of red, green and blue.
 * The region is counted where it lies, as rows with a stride. */
#include "example.h"

#include <ctype.h>

enum { CHANNELS = 3, BINS = 16, MAX_SIDE = 1 << 24, MAX_LEVEL = 65535 };

typedef struct image {
    uint64_t width, height, greatest_level;
    size_t sample_size;
    unsigned char *pixels;
} image;

/* The header's next number, after any blanks and comments. The text ends in a NUL. */
static uint64_t read_number(const char *path, unsigned char **at, uint64_t limit) {
    while (isspace(**at) || **at == '#')
        *at += **at == '#' ? strcspn((char *)*at, "\r\n") : 1;
    const uint64_t number = isdigit(**at) ? strtoull((char *)*at, (char **)at, 10) : 0;
    if (number == 0 || number > limit)
        die(path, "the header needs a width and a height from 1 to 2^24, and a greatest level from 1 to 65535");
    return number;
}

static image read_ppm(const char *path, unsigned char *bytes, size_t size) {
    if (size < 2 || memcmp(bytes, "P6", 2) != 0)
        die(path, "it is not a binary PPM image, which starts with P6");
    unsigned char *at = bytes + 2;
    image read;
    read.width = read_number(path, &at, MAX_SIDE);
    read.height = read_number(path, &at, MAX_SIDE);
    read.greatest_level = read_number(path, &at, MAX_LEVEL);
    read.sample_size = read.greatest_level > 255 ? 2 : 1;

    /* One blank ends the header. A line feed after a carriage return is a pixel's only if the pixels need it. */
    const uint64_t needed = read.width * read.height * CHANNELS * read.sample_size;
    if (*at == '#')
        at += strcspn((char *)at, "\r\n");
    if (!isspace(*at) || (uint64_t)(bytes + size - at) <= needed)
        die(path, "the file ends before its last pixel");
    read.pixels = at + (at[0] == '\r' && at[1] == '\n' && (uint64_t)(bytes + size - at) > needed + 1 ? 2 : 1);

    /* Wide samples have their high byte first. */
    for (uint64_t k = 0; read.sample_size == 2 && k < needed; k += 2) {
        const unsigned char high = read.pixels[k];
        read.pixels[k] = read.pixels[k + 1];
        read.pixels[k + 1] = high;
    }
    return read;
}

static uint64_t read_argument(const char *text, uint64_t limit) {
    char *end;
    const uint64_t number = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || number > limit)
        die(text, "the region must be four whole numbers, and lie within the image");
    return number;
}

int main(int argc, char **argv) {
    if (argc != 2 && argc != 6)
        die("usage", "colour_histogram FILE.ppm [LEFT TOP WIDTH HEIGHT]");
    size_t size;
    unsigned char *bytes = read_file(argv[1], &size);
    const image picture = read_ppm(argv[1], bytes, size);
    const uint64_t left = argc == 6 ? read_argument(argv[2], picture.width - 1) : 0;
    const uint64_t top = argc == 6 ? read_argument(argv[3], picture.height - 1) : 0;
    const uint64_t width = argc == 6 ? read_argument(argv[4], picture.width - left) : picture.width;
    const uint64_t height = argc == 6 ? read_argument(argv[5], picture.height - top) : picture.height;

    wt_handle *wt = open_gpu();
    const uint64_t pixel_size = CHANNELS * picture.sample_size, stride = picture.width * pixel_size;
    const char *pixels = to_gpu(picture.pixels, picture.height * stride);
    uint64_t counts[CHANNELS][BINS];
    void *out = to_gpu(NULL, sizeof counts);
    check(wt, wt_histogram(wt, &(wt_histogram_args){.type = picture.sample_size == 2 ? WT_U16 : WT_U8,
                                                    .in = pixels + top * stride + left * pixel_size,
                                                    .count = width * height,
                                                    .out = out,
                                                    .out_type = WT_U64,
                                                    .bins = BINS,
                                                    .lower = wt_int(0),
                                                    .upper = wt_uint(picture.greatest_level + 1),
                                                    .channels = CHANNELS,
                                                    .row_length = width,
                                                    .row_stride = width ? stride : 0}));
    from_gpu(counts, out, sizeof counts);

    printf("%6s %10s %10s %10s\n", "from", "red", "green", "blue");
    for (uint64_t bin = 0; bin < BINS; bin++)
        printf("%6" PRIu64 " %10" PRIu64 " %10" PRIu64 " %10" PRIu64 "\n",
               (bin * (picture.greatest_level + 1) + BINS - 1) / BINS, counts[0][bin], counts[1][bin], counts[2][bin]);
    wt_destroy(wt);
    free(bytes);
    return close_output();
}
