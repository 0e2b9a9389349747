/* The arguments of the select kernels, which also list the indices of set bits. */
#ifndef WT_SELECT_ARGS_H
#define WT_SELECT_ARGS_H

/* How an item can stand to a value. A comparison is the set of those that it keeps. */
enum { ITEM_BELOW = 1, ITEM_SAME = 2, ITEM_ABOVE = 4, ITEM_UNORDERED = 8 };

typedef struct select_args {
    scratch_args scratch;
    void *out;
    void *out_rejected;
    u64 *out_count;
    void *out_indices;
    void *out_lengths;
    u8 *out_mask;
    const void *values;
    void *out_values;
    const u8 *marks; /* the flags or the mask */
    u32 first_bit;   /* of the mask: 0 to 7 */
    u32 comparison;
    input_args input;
    scalar_args value;
} select_args;

#endif
