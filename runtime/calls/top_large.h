/* A top-k that no block can sort, which wt_sort helps with. */
#pragma once

#include "described/top/take.h"

/* In place of wt_run, once the call's arrays are taken. */
wt_status wt_run_large_top(wt_handle *, const wt_top_k_args *, const top_shape *, wt_call *, top_args *kernel);
