/* What `tune` and the tests may do with a handle beyond the public interface. Not for a handle that threads share. */
#pragma once

#include "runtime/plan/generator.h"

/* What wt_pin_policy was last given, or "". */
const char *wt_pinned_policy(wt_handle *handle);

/* Whether later calls fill their buffers with 0xff first, so that what an earlier call left there hides no fault. */
void wt_poison_buffers(wt_handle *handle, bool poison);

/* Whether later calls make their graphs, as the first of a plan does. A pinned policy has one plan for all sizes. */
void wt_make_graphs(wt_handle *handle, bool makes);

/* Later calls check their arguments, write their problem to `*problem` and return, with no need of a GPU. NULL ends
 * that. */
void wt_describe_calls(wt_handle *handle, wt_problem *problem);

/* The device memory that the handle holds. */
size_t wt_scratch_bytes(wt_handle *handle);
