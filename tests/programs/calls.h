/* One use of each public call, with its right answer. It needs the public header alone, and is C11 and C++. */
#pragma once

#include <warptune.h>

#include <string.h>

enum { CALL_COUNT = 10, ITEMS = 40000, RUN = 8, BINS = 10 };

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

#define START_BITS(name)                                                                                               \
    name##_args args;                                                                                                  \
    memset(&args, 0, sizeof args);                                                                                     \
    args.in = arrays->in, args.count = ITEMS, args.prepare = prepare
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
    default: {
        START(wt_scan_segments), args.op = WT_SUM, args.segments.length = RUN;
        return wt_scan_segments(handle, &args);
    }
    }
}

/* The first ITEMS bits are those of 15 whole periods, with 120 ones each, and of 50 more items, with 60. */
static inline bool is_answered(int which, const call_arrays *arrays) {
    static const struct {
        int place;
        int32_t item;
        uint64_t count;
    } answers[CALL_COUNT] = {
        {0, 180000, UINT64_MAX}, {ITEMS - 1, 180000, UINT64_MAX}, {7999, 9, 8000}, {ITEMS - 1, 7, 28000},
        {4999, 9, 5000},         {9, 4000, UINT64_MAX},           {0, -1, 1860},   {0, RUN * 32, 1860},
        {4999, 72, UINT64_MAX},  {ITEMS - 2, 63, UINT64_MAX}};
    return arrays->out[answers[which].place] == answers[which].item && arrays->count == answers[which].count;
}
