#include "runtime/calls/handle.h"

#include "runtime/calls/internal.h"
#include "runtime/scratch/buffers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { MAX_STRUCT_BYTES = 4096 };

WT_SELDOM wt_status wt_read_struct(void *ours, size_t size, const void *given, size_t given_size) {
    if (!given)
        return wt_fail(WT_BAD_ARGUMENT, "the struct of arguments is NULL");
    if (given_size == 0 || given_size > MAX_STRUCT_BYTES || given_size % sizeof(void *))
        return wt_fail(WT_BAD_ARGUMENT, "size is %zu, which is not the size of the struct of arguments", given_size);
    for (size_t byte = size; byte < given_size; byte++)
        if (((const char *)given)[byte])
            return wt_fail(WT_BAD_ARGUMENT, "the struct sets a field that is newer than this library, " WT_VERSION);
    memset(ours, 0, size);
    memcpy(ours, given, MIN(size, given_size));
    return WT_OK;
}

WT_SELDOM wt_status wt_report(wt_handle *handle, const char *call, wt_status status) {
    wt_set_message("%s: %s", call, wt_message());
    if (handle) {
        pthread_mutex_lock(&handle->lock);
        snprintf(handle->message, sizeof handle->message, "%s", wt_message());
        pthread_mutex_unlock(&handle->lock);
    }
    return status;
}

static wt_status create(wt_handle **made, const wt_options *given, size_t size) {
    if (!made)
        return wt_fail(WT_BAD_ARGUMENT, "handle is NULL");
    *made = NULL;
    wt_options options = {0};
    if (given)
        WT_TRY(wt_read_struct(&options, sizeof options, given, size));
    if (!options.allocator.allocate != !options.allocator.release)
        return wt_fail(WT_BAD_ARGUMENT, "allocator needs both allocate and release");

    wt_handle *handle = malloc(sizeof *handle);
    if (!handle)
        return wt_out_of_memory();
    *handle = (wt_handle){.stream = options.stream,
                          .replays = strcmp(getenv("WARPTUNE_GRAPHS") ?: "", "0") != 0,
                          .streams_outlive_work = options.streams_outlive_work,
                          .settings.untuned = options.untuned,
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .scratch = {.allocator = options.allocator, .lender = options.allocator}};
    const wt_status status = wt_store_init(&handle->settings.store, &options);
    if (status != WT_OK) {
        free(handle);
        return status;
    }
    wt_hash_settings(&handle->settings);
    wt_open_trace();
    *made = handle;
    return WT_OK;
}

wt_status wt_create_sized(wt_handle **handle, const wt_options *options, size_t size) {
    const wt_status status = create(handle, options, size);
    return status == WT_OK ? WT_OK : wt_report(NULL, "wt_create", status);
}

void wt_destroy(wt_handle *handle) {
    if (!handle)
        return;
    wt_release_plan(handle->last_plan);
    wt_release_scratch(&handle->scratch);
    wt_release_pools(&handle->scratch);
    free(handle->tuning);
    wt_store_release(&handle->settings.store);
    pthread_mutex_destroy(&handle->lock);
    free(handle);
}

wt_status wt_set_stream(wt_handle *handle, void *stream) {
    if (!handle)
        return wt_report(NULL, "wt_set_stream", wt_fail(WT_BAD_ARGUMENT, "the handle is NULL"));
    handle->stream = stream;
    return WT_OK;
}

/* The thread gets a copy, which another thread's failure on the same handle cannot change under it. */
const char *wt_error(wt_handle *handle) {
    if (handle) {
        pthread_mutex_lock(&handle->lock);
        wt_set_message("%s", handle->message);
        pthread_mutex_unlock(&handle->lock);
    }
    return wt_message();
}

const char *wt_policy(wt_handle *handle) {
    if (!handle)
        return "";
    const wt_plan *plan = handle->last_plan;
    return plan ? plan->description : "";
}

const char *wt_version(void) {
    return WT_VERSION;
}

size_t wt_buffer_bytes(wt_handle *handle) {
    return handle ? handle->buffer_bytes : 0;
}

static wt_status pin(wt_handle *handle, const char *policy) {
    const size_t length = strcspn(policy, "("); /* wt_policy's text goes on to say where it came from */
    if (!handle)
        return wt_fail(WT_BAD_ARGUMENT, "the handle is NULL");
    if (length >= sizeof handle->settings.forced)
        return wt_fail(WT_BAD_ARGUMENT, "a policy has %d characters at most", WT_RECORD_SIZE - 1);
    memmove(handle->settings.forced, policy, length);
    handle->settings.forced[length - (length && policy[length - 1] == ' ')] = '\0';
    wt_hash_settings(&handle->settings);
    return WT_OK;
}

wt_status wt_pin_policy(wt_handle *handle, const char *policy) {
    const wt_status status = pin(handle, policy ?: "");
    return status == WT_OK ? WT_OK : wt_report(handle, "wt_pin_policy", status);
}

const char *wt_pinned_policy(wt_handle *handle) {
    return handle->settings.forced;
}

void wt_poison_buffers(wt_handle *handle, bool poison) {
    handle->poisons_buffers = poison;
}

void wt_make_graphs(wt_handle *handle, bool makes) {
    handle->makes_graphs = makes;
}

void wt_describe_calls(wt_handle *handle, wt_problem *problem) {
    handle->described = problem;
}

size_t wt_scratch_bytes(wt_handle *handle) {
    return wt_scratch_size(&handle->scratch);
}
