/* The inside of a handle, and the frame of every public call. */
#pragma once

#include "runtime/base/trace.h"
#include "runtime/calls/ranges.h"
#include "runtime/plan/plan.h"
#include "runtime/scratch/scratch.h"

#include <pthread.h>

struct wt_handle {
    _Atomic(CUstream) stream;
    bool streams_outlive_work;
    bool replays; /* see WARPTUNE_GRAPHS in docs/programs.md */
    wt_settings settings;
    wt_problem *described;                      /* see wt_describe_calls */
    _Atomic(const wt_plan *) last_plan;         /* held */
    _Atomic size_t buffer_bytes;                /* of the last call */
    _Atomic(struct wt_tuning_request *) tuning; /* see wt_tune_next_call */
    bool poisons_buffers, makes_graphs;

    pthread_mutex_t lock; /* for what follows */
    wt_scratch scratch;
    char message[WT_MESSAGE_SIZE];
};

/* Copies a caller's struct of `given_size` bytes into ours. Fields that the caller's header lacked become zero, and
 * fields that this library lacks must be zero. */
wt_status wt_read_struct(void *ours, size_t size, const void *given, size_t given_size);

/* Puts the call's name before this thread's message, and keeps that with the handle, which may be NULL. */
wt_status wt_report(wt_handle *handle, const char *call, wt_status status) __attribute__((cold));

/* Defines the exported NAME_sized, around `wt_status body(wt_handle *, const NAME_args *)`. */
#define WT_DEFINE_ENTRY(name, body)                                                                                    \
    __attribute__((flatten)) wt_status name##_sized(wt_handle *handle, const name##_args *args, size_t size) {         \
        name##_args resized;                                                                                           \
        wt_status status = handle ? WT_OK : wt_fail(WT_BAD_ARGUMENT, "the handle is NULL");                            \
        if (status == WT_OK && WT_RARELY(!args || size != sizeof resized)) {                                           \
            status = wt_read_struct(&resized, sizeof resized, args, size);                                             \
            args = &resized;                                                                                           \
        }                                                                                                              \
        if (status == WT_OK) {                                                                                         \
            wt_begin_range(#name);                                                                                     \
            status = body(handle, args);                                                                               \
            wt_end_range();                                                                                            \
        }                                                                                                              \
        return status == WT_OK ? WT_OK : wt_report(handle, #name, status);                                             \
    }

/* Likewise for a call with a `count`, whose body is then run at many counts for `prepare_from`. */
#define WT_DEFINE_CALL(name, body)                                                                                     \
    WT_SELDOM static wt_status name##_once(wt_handle *handle, const void *args) {                                      \
        return body(handle, args);                                                                                     \
    }                                                                                                                  \
    WT_SELDOM static wt_status name##_in_range(wt_handle *handle, const name##_args *given) {                          \
        name##_args args = *given;                                                                                     \
        return wt_prepare_counts(handle, name##_once, &args, args.prepare_from, &args.count, WT_SEGMENTS_OF(&args),    \
                                 WT_INNER_OF(&args));                                                                  \
    }                                                                                                                  \
    static wt_status name##_any(wt_handle *handle, const name##_args *args) {                                          \
        return WT_RARELY(args->prepare && args->prepare_from) ? name##_in_range(handle, args) : body(handle, args);    \
    }                                                                                                                  \
    WT_DEFINE_ENTRY(name, name##_any)
