/* Prints the sum of a file's bytes, and where its largest byte first stands.
 * With WARPTUNE_LOG=1 it also shows the policies that the two calls get. */
#include "example.h"

int main(int argc, char **argv) {
    if (argc != 2)
        die("usage", "byte_stats FILE");
    size_t size;
    unsigned char *bytes = read_file(argv[1], &size);

    wt_handle *wt = open_gpu();
    const void *in = to_gpu(bytes, size);
    struct answers {
        uint64_t sum, position;
        uint8_t largest;
    } found, *out = to_gpu(NULL, sizeof found);

    check(wt, wt_reduce(
                  wt, &(wt_reduce_args){
                          .type = WT_U8, .in = in, .count = size, .out = &out->sum, .op = WT_SUM, .out_type = WT_U64}));
    check(wt, wt_reduce(wt, &(wt_reduce_args){.type = WT_U8,
                                              .in = in,
                                              .count = size,
                                              .out = &out->largest,
                                              .op = WT_ARGMAX,
                                              .out_index = &out->position}));
    from_gpu(&found, out, sizeof found);

    printf("%zu bytes, sum %" PRIu64 "\n", size, found.sum);
    if (size)
        printf("largest byte %d, first at %" PRIu64 "\n", found.largest, found.position);
    wt_destroy(wt);
    free(bytes);
    return close_output();
}
