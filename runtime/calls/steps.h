/* Runs a call's plan: takes its scratch and its buffers, and launches its steps. */
#pragma once

#include "runtime/calls/call.h"

/* `context` has been entered for `stream`. */
wt_status wt_run_plan(wt_handle *handle, const wt_context *context, CUstream stream, const wt_plan *plan,
                      wt_call *call);
