/* Prints how many newlines a file has, as `wc -l` does, and then the offset at which each line starts. */
#include "example.h"

int main(int argc, char **argv) {
    if (argc != 2)
        die("usage", "line_starts FILE");
    size_t size;
    unsigned char *text = read_file(argv[1], &size);

    wt_handle *wt = open_gpu();
    uint64_t lines, *found = to_gpu(NULL, sizeof lines);
    void *newlines = to_gpu(NULL, (size + 7) / 8);

    /* First a bit for each byte, and the count, so that the offsets need no more room than they fill. */
    check(wt, wt_select(wt, &(wt_select_args){.type = WT_U8,
                                              .in = to_gpu(text, size),
                                              .count = size,
                                              .out_count = found,
                                              .out_mask = newlines,
                                              .compare = WT_EQUAL,
                                              .value = wt_int('\n')}));
    from_gpu(&lines, found, sizeof lines);

    uint64_t *ends = calloc(lines + 1, sizeof *ends), *offsets = to_gpu(NULL, lines * sizeof *ends);
    if (!ends)
        die(argv[1], "out of memory");
    check(wt, wt_bit_indices(wt, &(wt_bit_indices_args){newlines, size, offsets, WT_U64, .out_count = found}));
    from_gpu(ends, offsets, lines * sizeof *ends);

    printf("%" PRIu64 " lines\n", lines);
    for (uint64_t k = 0, start = 0; start < size && k <= lines; start = ends[k++] + 1)
        printf("%" PRIu64 "\n", start);
    wt_destroy(wt);
    free(ends);
    free(text);
    return close_output();
}
