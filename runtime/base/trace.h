/* NVTX ranges, in the domain "warptune", for Nsight. With no tool listening, a range costs two tests of a pointer. */
#pragma once

#include <stddef.h>

/* NULL unless a tool listens. */
extern void *wt_trace_domain;

/* Looks for a tool, once. A thread may mark ranges after it has this behind it, as whoever holds a handle has. */
void wt_open_trace(void);

void wt_push_range(const char *name) __attribute__((cold));
void wt_pop_range(void) __attribute__((cold));

static inline void wt_begin_range(const char *name) {
    if (wt_trace_domain)
        wt_push_range(name);
}

static inline void wt_end_range(void) {
    if (wt_trace_domain)
        wt_pop_range();
}
