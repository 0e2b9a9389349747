/* A sparse matrix times a vector, as one segmented sum: the rows of a CSR matrix are the segments, and a map multiplies
 * each entry by its column's x. It reads a Matrix Market file, or with no argument builds a graph whose rows have very
 * uneven lengths. With x = 1, 2, 3, ... it prints the product, a row a line, after checking it on the CPU. */
#include "example.h"
#include "matrix_market.h"

#include <math.h>

/* Row r holds r % 4 entries, so that some hold none, but every 1000th row is full. */
static entry_list build_matrix(void) {
    entry_list list = {.rows = 5000, .columns = 5000};
    for (int32_t row = 0; row < list.rows; row++)
        for (int32_t k = 0; k < (row % 1000 ? row % 4 : list.columns); k++)
            add_entry(&list, (entry){row, (row + 7 * k) % list.columns, 1.0 / (1 + k % 8)});
    return list;
}

typedef struct csr {
    int32_t *offsets, *columns;
    double *values;
} csr;

/* A counting sort by row. */
static csr to_csr(const entry_list *list) {
    const csr matrix = {zeroed((size_t)list->rows + 2, sizeof(int32_t)), zeroed(list->count, sizeof(int32_t)),
                        zeroed(list->count, sizeof(double))};
    for (size_t k = 0; k < list->count; k++)
        matrix.offsets[list->entries[k].row + 2]++;
    for (int32_t row = 0; row < list->rows; row++)
        matrix.offsets[row + 2] += matrix.offsets[row + 1];
    for (size_t k = 0; k < list->count; k++) {
        const int32_t place = matrix.offsets[list->entries[k].row + 1]++;
        matrix.columns[place] = list->entries[k].column;
        matrix.values[place] = list->entries[k].value;
    }
    return matrix;
}

static void multiply(const entry_list *list, const double *x, double *y) {
    const size_t rows = (size_t)list->rows, entries = list->count;
    const csr matrix = to_csr(list);
    wt_handle *wt = open_gpu();
    double *product = to_gpu(NULL, rows * sizeof *y);
    const struct {
        const int32_t *columns;
        const double *x;
    } params = {to_gpu(matrix.columns, entries * sizeof(int32_t)), to_gpu(x, (size_t)list->columns * sizeof *x)};

    const wt_reduce_segments_args args = {
        .type = WT_F64,
        .in = to_gpu(matrix.values, entries * sizeof(double)),
        .count = entries,
        .out = product,
        .op = WT_SUM,
        .segments = {.offsets = to_gpu(matrix.offsets, (rows + 1) * sizeof(int32_t)),
                     .offset_type = WT_I32,
                     .count = rows},
        .code = {.declarations = "struct params { const int32_t *columns; const double *x; };",
                 .map = "x * p.x[p.columns[i]]",
                 .params = &params,
                 .params_size = sizeof params},
    };
    check(wt, wt_reduce_segments(wt, &args));

    from_gpu(y, product, rows * sizeof *y);
    wt_destroy(wt);
    free(matrix.offsets);
    free(matrix.columns);
    free(matrix.values);
}

/* The two differ in grouping alone, so by a little of the terms' magnitudes. */
static void check_on_cpu(const entry_list *list, const double *x, const double *y) {
    double *sums = zeroed((size_t)list->rows, sizeof *sums), *magnitudes = zeroed((size_t)list->rows, sizeof *sums);
    for (const entry *one = list->entries; one < list->entries + list->count; one++) {
        sums[one->row] += one->value * x[one->column];
        magnitudes[one->row] += fabs(one->value * x[one->column]);
    }
    for (int32_t row = 0; row < list->rows; row++)
        if (isfinite(magnitudes[row]) && !(fabs(y[row] - sums[row]) <= 1e-9 * magnitudes[row]))
            die("spmv", "the GPU and the CPU disagree");
    free(sums);
    free(magnitudes);
}

int main(int argc, char **argv) {
    if (argc > 2)
        die("usage", "spmv [MATRIX.mtx]");
    const entry_list list = argc == 2 ? read_matrix_market(argv[1]) : build_matrix();
    double *x = zeroed((size_t)list.columns, sizeof *x), *y = zeroed((size_t)list.rows, sizeof *y);
    for (int32_t column = 0; column < list.columns; column++)
        x[column] = column + 1;

    multiply(&list, x, y);
    check_on_cpu(&list, x, y);
    for (int32_t row = 0; row < list.rows; row++)
        printf("%.12g\n", y[row]);
    free(list.entries);
    free(x);
    free(y);
    return close_output();
}
