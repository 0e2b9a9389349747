/* The two ways of timing a call, shared by `tune` and the benchmark. docs/benchmark.md gives the method.
 *
 * A timer belongs to the context that was current when it was made, and to one thread at a time. */
#pragma once

#include "runtime/cuda/driver.h"
#include "runtime/store/store.h"

typedef enum { TIMER_COLD, TIMER_STREAM, TIMER_MODE_COUNT } timer_mode;

/* "cold" and "stream". */
extern const char *const timer_mode_names[TIMER_MODE_COUNT];

/* Queues one call on `stream`, working on copy `copy` of its data, and does not wait. */
typedef wt_status timed_call(void *context, CUstream stream, size_t copy);

/* Something to time. Make its call once beforehand: loading a kernel or growing scratch would spoil a sample. */
typedef struct timed {
    timed_call *call;
    void *context;
    size_t copies;                        /* see timer_copies; `cold` uses copy 0 alone */
    void (*before_sample)(void *context); /* may be NULL; it is not timed */
} timed;

typedef struct timer timer;

/* The timer's own kernels are cached in `store`, which may be NULL. */
wt_status timer_open(const wt_store *store, timer **made);
void timer_close(timer *);

/* The stream that every call is given, for wt_options. It is an ordinary one, as a program would create, and does
 * not wait for the default stream. It outlives its work. */
CUstream timer_stream(const timer *);

/* How many copies of its data a call needs in `stream` mode, so that it never finds its input in L2. */
size_t timer_copies(const timer *, uint64_t footprint);

/* Takes `samples` samples of each subject, in turns, and waits for them. Subject s's go to microseconds[s * samples]
 * onwards. The first failed call ends the measurement with its status. */
wt_status timer_measure(timer *, timer_mode, const timed *subjects, size_t subject_count, size_t samples,
                        double *microseconds);

/* A steady clock. */
double timer_now_microseconds(void);
