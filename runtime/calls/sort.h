/* The sort, for calls that end in one. */
#pragma once

#include "warptune.h"

/* As wt_sort, but a step of another call: see `inner` and `may_wait` in call.h. */
wt_status wt_sort_inside(wt_handle *handle, const wt_sort_args *args, bool may_wait);
