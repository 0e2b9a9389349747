/* What the calls that keep some of their items share: select, partition, unique and bit_indices. */
#pragma once

#include "described/select/take.h"

/* The bytes of an element of `out`, an optional output of one u32 or u64 per kept item, none above `greatest`. */
wt_status wt_take_width(const wt_call *call, const char *name, const void *out, wt_type out_type, uint64_t greatest,
                        int64_t *bytes);

/* Refuses the parts of `code` that these calls have no use for, and checks that a struct suits the outputs' addresses,
 * which `outputs` has or-ed together. */
wt_status wt_take_moved_items(wt_call *call, const wt_code *code, uintptr_t outputs);

/* Starts a call of wt_select or wt_partition, with its test and its items. `input` has its type, validity and reader.
 */
wt_status wt_start_selection(wt_call *call, const char *family, const wt_partition_args *args, wt_input *input,
                             select_args *kernel, select_shape *shape);

/* Takes the rest, once the shape has `rejects` and `in_place`. Without `moves_in`, the caller takes `in` and its
 * outputs. */
wt_status wt_end_selection(wt_call *call, const wt_partition_args *args, bool moves_in, select_args *kernel,
                           const select_shape *shape);

/* table.c: either call, with further columns or three parts. `input` holds the validity alone. */
wt_status wt_keep_rows(wt_handle *handle, wt_partition_args args, wt_input input, bool partitions);
