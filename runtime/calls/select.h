/* What the calls that keep some of their items share: select, partition, unique and bit_indices. */
#pragma once

#include "described/select/take.h"

/* The bytes of an element of `out`, an optional output of one u32 or u64 per kept item, none above `greatest`. */
wt_status wt_take_width(const wt_call *call, const char *name, const void *out, wt_type out_type, uint64_t greatest,
                        int64_t *bytes);

/* Refuses the parts of `code` that these calls have no use for, and checks that a struct suits the outputs' addresses,
 * which `outputs` has or-ed together. */
wt_status wt_take_moved_items(wt_call *call, const wt_code *code, uintptr_t outputs);
