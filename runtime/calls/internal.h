/* What `tune` and the tests may do with a handle beyond the public interface. Not for a handle that threads share. */
#pragma once

#include "runtime/plan/generator.h"

/* Later calls use `policy` at every size, or fail if it is outside their space. NULL ends that. */
void wt_force_policy(wt_handle *handle, const char *policy);

/* Later calls check their arguments, write their problem to `*problem` and return, with no need of a GPU. NULL ends
 * that. */
void wt_describe_calls(wt_handle *handle, wt_problem *problem);

/* The device memory that the handle holds. */
size_t wt_scratch_bytes(wt_handle *handle);
