/* Runs TPC-H's queries 1 and 6 on a generated lineitem table, each as one call, and times them.
 *
 * usage: tpch [ROWS [CSV]]
 *
 * There are 60 million rows by default, as at scale factor 10. With CSV the table is also written to that file. */
#include "example.h"

#include <time.h>

enum { FLAGS = 3, STATUSES = 2, GROUPS = FLAGS * STATUSES };
static const char flag_letters[] = "ANR", status_letters[] = "FO";

/* Days count from 1970, and the two letters are dictionary codes, as in Arrow. */
typedef struct lineitem {
    size_t rows;
    int32_t *shipdate;
    double *quantity, *extendedprice, *discount, *tax;
    uint8_t *returnflag, *linestatus;
} lineitem;

static uint32_t draw(uint32_t least, uint32_t most) {
    static uint64_t state = 1;
    state = state * 6364136223846793005 + 1442695040888963407;
    return least + (uint32_t)((state >> 32) * (most - least + 1) >> 32);
}

static void *make_column(size_t rows, size_t size) {
    void *column = calloc(rows + 1, size);
    if (!column)
        die("the table", "out of memory");
    return column;
}

/* The columns have the ranges that the TPC-H specification gives them. */
static lineitem generate(size_t rows) {
    enum { FIRST_ORDER = 8035, LAST_ORDER = 10440, TODAY = 9298 };
    const lineitem table = {rows,
                            make_column(rows, 4),
                            make_column(rows, 8),
                            make_column(rows, 8),
                            make_column(rows, 8),
                            make_column(rows, 8),
                            make_column(rows, 1),
                            make_column(rows, 1)};
    for (size_t row = 0; row < rows; row++) {
        const uint32_t ordered = draw(FIRST_ORDER, LAST_ORDER), shipped = ordered + draw(1, 121);
        table.shipdate[row] = (int32_t)shipped;
        table.quantity[row] = draw(1, 50);
        table.extendedprice[row] = table.quantity[row] * draw(90000, 209900) / 100;
        table.discount[row] = draw(0, 10) / 100.0;
        table.tax[row] = draw(0, 8) / 100.0;
        table.returnflag[row] = (uint8_t)(shipped + draw(1, 30) > TODAY ? 1 : 2 * draw(0, 1));
        table.linestatus[row] = shipped > TODAY;
    }
    return table;
}

static void write_csv(const lineitem *table, const char *path) {
    FILE *file = fopen(path, "w");
    if (!file)
        die(path, strerror(errno));
    fputs("l_shipdate,l_quantity,l_extendedprice,l_discount,l_tax,l_returnflag,l_linestatus\n", file);
    for (size_t row = 0; row < table->rows; row++) {
        char day[16];
        strftime(day, sizeof day, "%Y-%m-%d", gmtime(&(time_t){86400L * table->shipdate[row]}));
        fprintf(file, "%s,%.2f,%.2f,%.2f,%.2f,%c,%c\n", day, table->quantity[row], table->extendedprice[row],
                table->discount[row], table->tax[row], flag_letters[table->returnflag[row]],
                status_letters[table->linestatus[row]]);
    }
    if (ferror(file) || fclose(file) != 0)
        die(path, strerror(errno));
}

static wt_column upload(const char *name, wt_type type, void *column, size_t bytes) {
    const wt_column uploaded = {.name = name, .type = type, .in = to_gpu(column, bytes)};
    free(column);
    return uploaded;
}

/* The first call compiles or loads the kernel, so it is the second that is timed. */
static void run(wt_handle *wt, const char *name, const wt_aggregate_args *query) {
    CUevent start, end;
    float milliseconds;
    check_cuda(cuEventCreate(&start, 0));
    check_cuda(cuEventCreate(&end, 0));
    check(wt, wt_aggregate(wt, query));
    check_cuda(cuEventRecord(start, NULL));
    check(wt, wt_aggregate(wt, query));
    check_cuda(cuEventRecord(end, NULL));
    check_cuda(cuEventSynchronize(end));
    check_cuda(cuEventElapsedTime(&milliseconds, start, end));
    check_cuda(cuEventDestroy(start));
    check_cuda(cuEventDestroy(end));
    fprintf(stderr, "%s took %.3f ms on %" PRIu64 " rows\n", name, milliseconds, query->count);
}

static void pricing_summary(wt_handle *wt, wt_aggregate_args query) {
    struct summary {
        double quantity[GROUPS], price[GROUPS], discounted[GROUPS], charged[GROUPS], discount[GROUPS];
        uint64_t rows[GROUPS];
    } sums, *out = to_gpu(NULL, sizeof sums);
    const wt_aggregation aggregations[] = {
        {.op = WT_SUM, .value = "l_quantity", .type = WT_F64, .out = out->quantity},
        {.op = WT_SUM, .value = "l_extendedprice", .type = WT_F64, .out = out->price},
        {.op = WT_SUM, .value = "l_extendedprice * (1 - l_discount)", .type = WT_F64, .out = out->discounted},
        {.op = WT_SUM,
         .value = "l_extendedprice * (1 - l_discount) * (1 + l_tax)",
         .type = WT_F64,
         .out = out->charged},
        {.op = WT_SUM, .value = "l_discount", .type = WT_F64, .out = out->discount},
        {.op = WT_COUNT, .type = WT_U64, .out = out->rows},
    };
    query.where = "l_shipdate <= 10471"; /* 1998-09-02 */
    query.group = "l_returnflag * 2 + l_linestatus";
    query.groups = GROUPS;
    query.aggregations = aggregations;
    query.aggregation_count = sizeof aggregations / sizeof *aggregations;
    run(wt, "Q1", &query);

    from_gpu(&sums, out, sizeof sums);
    for (int group = 0; group < GROUPS; group++) {
        const double rows = (double)sums.rows[group];
        if (sums.rows[group])
            printf("Q1 %c %c %.2f %.2f %.4f %.6f %.10f %.10f %.12f %" PRIu64 "\n", flag_letters[group / STATUSES],
                   status_letters[group % STATUSES], sums.quantity[group], sums.price[group], sums.discounted[group],
                   sums.charged[group], sums.quantity[group] / rows, sums.price[group] / rows,
                   sums.discount[group] / rows, sums.rows[group]);
    }
}

/* The query's constants are params, so other values of them need no other kernel. */
static void revenue_change(wt_handle *wt, wt_aggregate_args query) {
    const struct {
        int32_t first_day, end_day;
        double least_discount, most_discount, quantity;
    } params = {8766, 9131, 0.05, 0.07, 24}; /* the year 1994 */
    double revenue, *out = to_gpu(NULL, sizeof revenue);
    const wt_aggregation sum = {.op = WT_SUM, .value = "l_extendedprice * l_discount", .type = WT_F64, .out = out};
    query.where = "l_shipdate >= p.first_day && l_shipdate < p.end_day && l_discount >= p.least_discount && "
                  "l_discount <= p.most_discount && l_quantity < p.quantity";
    query.aggregations = &sum;
    query.aggregation_count = 1;
    query.code.declarations =
        "struct params { int first_day, end_day; double least_discount, most_discount, quantity; };";
    query.code.params = &params;
    query.code.params_size = sizeof params;
    run(wt, "Q6", &query);

    from_gpu(&revenue, out, sizeof revenue);
    printf("Q6 %.4f\n", revenue);
}

int main(int argc, char **argv) {
    char *rest = "";
    const size_t rows = argc > 1 ? strtoull(argv[1], &rest, 10) : 60000000;
    if (argc > 3 || *rest || rest == argv[1] || rows > 1ULL << 40)
        die("usage", "tpch [ROWS [CSV]], where ROWS is a whole number");
    wt_handle *wt = open_gpu();
    const lineitem table = generate(rows);
    if (argc > 2)
        write_csv(&table, argv[2]);
    const wt_column columns[] = {
        upload("l_shipdate", WT_I32, table.shipdate, 4 * rows),
        upload("l_quantity", WT_F64, table.quantity, 8 * rows),
        upload("l_extendedprice", WT_F64, table.extendedprice, 8 * rows),
        upload("l_discount", WT_F64, table.discount, 8 * rows),
        upload("l_tax", WT_F64, table.tax, 8 * rows),
        upload("l_returnflag", WT_U8, table.returnflag, rows),
        upload("l_linestatus", WT_U8, table.linestatus, rows),
    };
    const wt_aggregate_args all = {.columns = columns, .column_count = sizeof columns / sizeof *columns, .count = rows};
    pricing_summary(wt, all);
    revenue_change(wt, all);
    wt_destroy(wt);
    return close_output();
}
