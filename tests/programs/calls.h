/* One use of each public call, with its right answer. It needs the public header alone, and is C11 and C++. */
#pragma once

#include <warptune.h>

#include <string.h>

/* The first ONE_LAUNCH_CALLS are one launch under every policy. */
enum { CALL_COUNT = 16, ONE_LAUNCH_CALLS = 10, ITEMS = 40000, RUN = 8, BINS = 10 };

/* The items are 0 to 9, each RUN times, over and over. */
typedef struct call_arrays {
    int32_t in[ITEMS], out[ITEMS];
    uint64_t count;
} call_arrays;

static inline void fill_arrays(call_arrays *arrays) {
    memset(arrays, 0xff, sizeof *arrays);
    for (int k = 0; k < ITEMS; k++)
        arrays->in[k] = k / RUN % BINS;
}

#define START_EMPTY(name)                                                                                              \
    name##_args args;                                                                                                  \
    memset(&args, 0, sizeof args);                                                                                     \
    args.prepare = prepare
#define START_BITS(name) START_EMPTY(name), args.in = arrays->in, args.count = ITEMS
#define START(name)                                                                                                    \
    START_BITS(name);                                                                                                  \
    args.type = WT_I32, args.out = arrays->out

static inline wt_status make_call(int which, wt_handle *handle, call_arrays *arrays, bool prepare) {
    switch (which) {
    case 0: {
        START(wt_reduce), args.op = WT_SUM;
        return wt_reduce(handle, &args);
    }
    case 1: {
        START(wt_scan), args.op = WT_SUM;
        return wt_scan(handle, &args);
    }
    case 2: {
        START(wt_select), args.compare = WT_GREATER, args.value = wt_int(7), args.out_count = &arrays->count;
        return wt_select(handle, &args);
    }
    case 3: {
        START(wt_partition), args.compare = WT_LESS, args.value = wt_int(7), args.out_count = &arrays->count;
        return wt_partition(handle, &args);
    }
    case 4: {
        START(wt_unique), args.out_count = &arrays->count;
        return wt_unique(handle, &args);
    }
    case 5: {
        START(wt_histogram), args.out_type = WT_U32, args.bins = BINS;
        args.lower = wt_real(-0.5), args.upper = wt_real(BINS - 0.5);
        return wt_histogram(handle, &args);
    }
    case 6: {
        START_BITS(wt_count_bits), args.out = &arrays->count;
        return wt_count_bits(handle, &args);
    }
    case 7: {
        START_BITS(wt_bit_indices), args.out = arrays->out, args.out_type = WT_U32, args.out_count = &arrays->count;
        return wt_bit_indices(handle, &args);
    }
    case 8: {
        START(wt_reduce_segments), args.op = WT_SUM, args.segments.length = RUN;
        return wt_reduce_segments(handle, &args);
    }
    case 9: {
        START(wt_scan_segments), args.op = WT_SUM, args.segments.length = RUN;
        return wt_scan_segments(handle, &args);
    }
    case 10: {
        START(wt_sort), args.count = 800;
        return wt_sort(handle, &args);
    }
    case 11: {
        START(wt_top_k), args.count = 80, args.k = 9;
        return wt_top_k(handle, &args);
    }
    case 12: {
        const int64_t rank = 400;
        START(wt_kth), args.count = 800, args.ranks = &rank, args.rank_count = 1;
        return wt_kth(handle, &args);
    }
    case 13: {
        START(wt_gather), args.in_count = ITEMS, args.indices = arrays->in, args.index_type = WT_I32;
        return wt_gather(handle, &args);
    }
    case 14: {
        const wt_items list[] = {{arrays->in, 20}, {arrays->in + 64, 16}};
        START_EMPTY(wt_reduce_arrays), args.type = WT_I32, args.op = WT_SUM, args.out = arrays->out;
        args.arrays = list, args.array_count = 2;
        return wt_reduce_arrays(handle, &args);
    }
    default: {
        wt_column column;
        memset(&column, 0, sizeof column);
        column.name = "digit", column.type = WT_I32, column.in = arrays->in;
        const wt_aggregation sum = {WT_SUM, "digit", WT_I32, arrays->out, NULL, NULL};
        START_EMPTY(wt_aggregate), args.count = ITEMS, args.columns = &column, args.column_count = 1;
        args.group = "digit % 2", args.groups = 2, args.aggregations = &sum, args.aggregation_count = 1;
        return wt_aggregate(handle, &args);
    }
    }
}

/* The first ITEMS bits are those of 15 whole periods, with 120 ones each, and of 50 more items, with 60. */
static inline bool is_answered(int which, const call_arrays *arrays) {
    static const struct {
        int place;
        int32_t item;
        uint64_t count;
    } answers[CALL_COUNT] = {{0, 180000, UINT64_MAX}, {ITEMS - 1, 180000, UINT64_MAX},
                             {7999, 9, 8000},         {ITEMS - 1, 7, 28000},
                             {4999, 9, 5000},         {9, 4000, UINT64_MAX},
                             {0, -1, 1860},           {0, RUN * 32, 1860},
                             {4999, 72, UINT64_MAX},  {ITEMS - 2, 63, UINT64_MAX},
                             {160, 2, UINT64_MAX},    {8, 8, UINT64_MAX},
                             {0, 5, UINT64_MAX},      {64, 1, UINT64_MAX},
                             {1, 136, UINT64_MAX},    {1, 100000, UINT64_MAX}};
    return arrays->out[answers[which].place] == answers[which].item && arrays->count == answers[which].count;
}
