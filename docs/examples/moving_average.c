/* Smooths a file's bytes with the linear recurrence y = 0.9 y + 0.1 x, from y = 0, and prints every y.
 *
 * Each step is a map y -> m y + c. Composing such maps is associative, so a loop that looks sequential is one scan. */
#include "example.h"

typedef struct step {
    double m, c;
} step;

int main(int argc, char **argv) {
    if (argc != 2)
        die("usage", "moving_average FILE");
    size_t size;
    unsigned char *bytes = read_file(argv[1], &size);
    step *steps = calloc(size + 1, sizeof *steps);
    if (!steps)
        die(argv[1], "out of memory");

    wt_handle *wt = open_gpu();
    void *out = to_gpu(NULL, size * sizeof *steps);
    const double weight = 0.1;
    const wt_code recurrence = {.declarations = "struct step { double m, c; }; struct params { double weight; };",
                                .out_struct = "step",
                                .out_size = sizeof(step),
                                .map = "step{1 - p.weight, p.weight * x}",
                                .op = "{a.m * b.m, a.c * b.m + b.c}",
                                .identity = "{1, 0}",
                                .params = &weight,
                                .params_size = sizeof weight};
    check(wt, wt_scan(wt, &(wt_scan_args){.type = WT_U8,
                                          .in = to_gpu(bytes, size),
                                          .count = size,
                                          .out = out,
                                          .op = WT_CUSTOM,
                                          .out_type = WT_STRUCT,
                                          .code = recurrence}));
    from_gpu(steps, out, size * sizeof *steps);

    /* Result k is the first k + 1 steps as one, and it takes y = 0 to its c. */
    for (size_t k = 0; k < size; k++)
        printf("%.6f\n", steps[k].c);
    wt_destroy(wt);
    free(steps);
    free(bytes);
    return close_output();
}
