/* A job's arrays on the device, and the check of what a call left in them. An output lies between guards. An input ends
 * where its allocation does, so that a memory checker sees a read past it. */
#include "runtime/calls/internal.h"
#include "runtime/cuda/driver.h"
#include "tune/workloads/items.h"
#include "tune/workloads/job_private.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    GUARD_BYTES = 256,
    PIECE_BYTES = 1 << 20,      /* arrays move between the host and the device in pieces of about this size */
    LARGE_BYTES = 48 << 20,     /* and from this size, on so many threads */
    KEPT_PIECE_BYTES = 4 << 20, /* with job_keep_locked_memory, pieces have up to this size */
    MOVING_THREADS = 8,
    CHECKED_INPUT_BYTES = 1 << 18 /* inputs up to this size are checked for stray writes too */
};

static size_t guard_of(const job_array *array) {
    return array->role & JOB_OUTPUT ? GUARD_BYTES : 0;
}

/* Often none, and often the last step before a vector ends, which needs the most room. */
static size_t scattered_steps(uint64_t random, size_t step) {
    return random % 4 == 0 ? 0 : random % 4 == 1 && step ? 15 / step : (random >> 8) % 40;
}

size_t job_lead(const job *self, int slot) {
    const job_array *array = &self->arrays[slot];
    const size_t step = array->alignment ?: array->item_size;
    const uint64_t scatter = self->own->scatter;
    const size_t steps =
        scatter ? scattered_steps(job_random(scatter, (uint64_t)slot), step) : self->own->offset * (size_t)(slot + 1);
    return guard_of(array) + array->skew + steps * step;
}

static size_t extent(const job *self, int slot) {
    return job_lead(self, slot) + job_bytes(&self->arrays[slot]) + guard_of(&self->arrays[slot]);
}

static size_t stride(const job *self, int slot) {
    return roundup(extent(self, slot), 256);
}

uint64_t job_footprint(const job *self) {
    uint64_t bytes = 0;
    for (int slot = 0; slot < JOB_MAX_ARRAYS; slot++)
        bytes += stride(self, slot);
    return bytes;
}

size_t job_copies(const job *self) {
    return self->own->copies;
}

void job_device_arrays(const job *self, size_t copy, void *device[JOB_MAX_ARRAYS]) {
    for (int slot = 0; slot < JOB_MAX_ARRAYS; slot++) {
        char *allocation = self->own->allocations[slot];
        device[slot] = allocation ? allocation + copy * stride(self, slot) + job_lead(self, slot) : NULL;
    }
}

const void *job_guarded_array(const job *self, int slot, size_t *bytes) {
    *bytes = self->own->allocations[slot] ? extent(self, slot) : 0;
    return self->own->allocations[slot];
}

wt_status job_call(const job *self, wt_handle *handle, size_t copy) {
    void *device[JOB_MAX_ARRAYS];
    job_device_arrays(self, copy, device);
    return self->family->call(self, handle, device);
}

void job_free_device(job *self) {
    for (int slot = 0; slot < JOB_MAX_ARRAYS; slot++) {
        if (self->own->allocations[slot])
            wt_cuda.MemFree(wt_address(self->own->allocations[slot]));
        self->own->allocations[slot] = NULL;
    }
    self->own->copies = 0;
}

/* Some items of an array on their way to or from the device, and host memory that has room for them. */
typedef struct piece {
    const job *owner;
    const job_array *array;
    CUdeviceptr items; /* the array's first */
    uint64_t first, count;
    char *room;
} piece;

typedef wt_status piece_work(piece);

static wt_status work_on_piece(piece_work *work, piece whole, uint64_t first) {
    whole.first = first;
    whole.count = MIN(whole.count, whole.array->length - first);
    return work(whole);
}

static char *kept_locked;

wt_status job_keep_locked_memory(void) {
    return kept_locked ? WT_OK
                       : WT_CUDA(MemHostAlloc, (void **)&kept_locked, (size_t)MOVING_THREADS * KEPT_PIECE_BYTES, 0);
}

/* Gives the first item of the first piece that fails, or the array's length. Page-locked memory is slow to allocate,
 * and several times as quick to copy from and to. */
static wt_status work_in_parallel(piece_work *work, piece whole, uint64_t *failed) {
    const size_t size = whole.array->item_size;
    char *locked = size <= KEPT_PIECE_BYTES ? kept_locked : NULL;
    if (locked)
        whole.count = MIN(KEPT_PIECE_BYTES / size, howmany(whole.array->length, MOVING_THREADS));
    const size_t bytes = whole.count * size;
    CUcontext context;
    WT_TRY(WT_CUDA(CtxGetCurrent, &context));
    if (!locked)
        WT_TRY(WT_CUDA(MemHostAlloc, (void **)&locked, MOVING_THREADS * bytes, 0));
    uint64_t least = whole.array->length;
#pragma omp parallel num_threads(MIN(MOVING_THREADS, omp_get_max_threads())) firstprivate(whole) reduction(min : least)
    {
        const bool entered = wt_cuda.CtxPushCurrent(context) == CUDA_SUCCESS;
        whole.room = locked + (size_t)omp_get_thread_num() * bytes;
#pragma omp for schedule(dynamic)
        for (uint64_t first = 0; first < whole.array->length; first += whole.count)
            if (first < least && (!entered || work_on_piece(work, whole, first) != WT_OK))
                least = first;
        if (entered)
            wt_cuda.CtxPopCurrent(&(CUcontext){NULL});
    }
    *failed = least;
    return locked == kept_locked ? WT_OK : WT_CUDA(MemFreeHost, locked);
}

/* A piece that failed on another thread is done again on this one, which then has its message. */
static wt_status work_on_pieces(piece_work *work, const job *self, const job_array *array, CUdeviceptr items) {
    piece whole = {self, array, items, .count = MIN(array->length, howmany(PIECE_BYTES, array->item_size))};
    uint64_t first = 0;
    if (job_bytes(array) >= (kept_locked ? 2 * KEPT_PIECE_BYTES : LARGE_BYTES))
        WT_TRY(work_in_parallel(work, whole, &first));
    whole.room = malloc(whole.count * array->item_size + 1);
    wt_status status = whole.room ? WT_OK : wt_out_of_memory();
    for (; first < array->length && status == WT_OK; first += whole.count)
        status = work_on_piece(work, whole, first);
    free(whole.room);
    return status;
}

static wt_status upload_piece(piece part) {
    const size_t start = part.first * part.array->item_size, bytes = part.count * part.array->item_size;
    return WT_CUDA(MemcpyHtoD, part.items + start, memcpy(part.room, (char *)part.array->data + start, bytes), bytes);
}

/* Puts copy 0 of an array as it is before a call. */
static wt_status restore(const job *self, int slot) {
    const job_array *array = &self->arrays[slot];
    const CUdeviceptr start = wt_address(self->own->allocations[slot]);
    if (extent(self, slot))
        WT_TRY(WT_CUDA(MemsetD8Async, start, job_poison(self), extent(self, slot), NULL));
    return array->role & JOB_INPUT ? work_on_pieces(upload_piece, self, array, start + job_lead(self, slot)) : WT_OK;
}

static wt_status upload_array(job *self, int slot, size_t copies) {
    const size_t step = stride(self, slot), bytes = (copies - 1) * step + extent(self, slot);
    CUdeviceptr start;
    WT_TRY(WT_CUDA(MemAlloc, &start, bytes ?: 1));
    self->own->allocations[slot] = wt_pointer(start);
    WT_TRY(restore(self, slot));
    for (size_t done = step; done < bytes; done *= 2)
        WT_TRY(WT_CUDA(MemcpyDtoDAsync, start + done, start, MIN(done, bytes - done), NULL));
    return WT_OK;
}

wt_status job_upload(job *self, size_t copies) {
    WT_TRY(wt_open_driver());
    WT_TRY(job_fill(self));
    job_free_device(self);
    for (int slot = 0; slot < JOB_MAX_ARRAYS; slot++)
        if (self->arrays[slot].name)
            WT_TRY(upload_array(self, slot, copies));
    self->own->copies = copies;
    return WT_CUDA(CtxSynchronize);
}

wt_status job_reset(job *self) {
    WT_TRY(WT_CUDA(CtxSynchronize));
    for (int slot = 0; slot < JOB_MAX_ARRAYS; slot++)
        if (self->arrays[slot].role & JOB_OUTPUT)
            WT_TRY(restore(self, slot));
    return WT_CUDA(CtxSynchronize);
}

static bool items_agree(const job_array *array, const void *found, const void *wanted) {
    const wt_type_info *type = wt_type_of(array->type);
    if (memcmp(found, wanted, array->item_size) == 0)
        return true;
    if (type->kind != WT_FLOAT || array->item_size != type->size)
        return false;
    const double a = load_real(type, found), b = load_real(type, wanted);
    return (isnan(a) && isnan(b)) ||
           (array->tolerance > 0 && isfinite(b) && fabs(a - b) <= array->tolerance * fmax(fabs(b), array->magnitude));
}

static const char *show_item(const job_array *array, const void *item, char text[64]) {
    const wt_type_info *type = wt_type_of(array->type);
    if (type->kind == WT_FLOAT)
        snprintf(text, 64, "%.17g", load_real(type, item));
    else if (type->kind != WT_OPAQUE)
        snprintf(text, 64, "%.0Lf", (long double)load_integer(type, item));
    else
        for (size_t byte = 0; byte < MIN(array->item_size, 24); byte++)
            snprintf(text + 2 * byte, 3, "%02x", ((const unsigned char *)item)[byte]);
    return text;
}

/* How many items from the start plainly agree. Every candidate's floats are compared, and items_agree is slow. */
static uint64_t count_close_floats(const job_array *array, const float *found, const float *wanted, uint64_t count) {
    uint64_t k = 0;
    for (; k < count && array->type == WT_F32 && array->item_size == sizeof *found && array->tolerance > 0; k++) {
        const double size = fabsf(wanted[k]), error = fabs((double)found[k] - wanted[k]);
        if (isinf(size) || !(error <= array->tolerance * MAX(size, array->magnitude)))
            break;
    }
    return k;
}

/* Holds the items [first, first + count) that were found to the reference, or to what was there before the call. */
static wt_status compare_items(const job *self, const job_array *array, uint64_t first, uint64_t count,
                               const char *found) {
    const uint64_t written = array->role & JOB_OUTPUT ? array->written : 0;
    if (first < written && isinf(array->tolerance))
        return WT_OK;
    const char *source = first < written ? array->expected : array->data;
    const size_t size = array->item_size;
    if (source ? memcmp(found, source + first * size, count * size) == 0
               : *(const unsigned char *)found == job_poison(self) && memcmp(found, found + 1, count * size - 1) == 0)
        return WT_OK;
    if (first >= written)
        return wt_fail(JOB_WRONG, "%s was written beyond its first %" PRIu64 " items", array->name, written);

    assert(source); /* what is written has a reference */
    for (uint64_t k = count_close_floats(array, (const float *)found, (const float *)(source + first * size), count);
         k < count; k++)
        if (!items_agree(array, found + k * size, source + (first + k) * size)) {
            char a[64], b[64];
            return wt_fail(JOB_WRONG, "%s[%" PRIu64 "] is %s, and should be %s", array->name, first + k,
                           show_item(array, found + k * size, a), show_item(array, source + (first + k) * size, b));
        }
    return WT_OK;
}

static wt_status verify_piece(piece part) {
    const size_t size = part.array->item_size;
    const uint64_t written = MIN(part.count, part.array->written - MIN(part.first, part.array->written));
    WT_TRY(WT_CUDA(MemcpyDtoH, part.room, part.items + part.first * size, part.count * size));
    if (written)
        WT_TRY(compare_items(part.owner, part.array, part.first, written, part.room));
    if (written == part.count)
        return WT_OK;
    return compare_items(part.owner, part.array, part.first + written, part.count - written,
                         part.room + written * size);
}

static wt_status verify_guard(const job *self, const job_array *array, CUdeviceptr guard, const char *side) {
    unsigned char found[GUARD_BYTES];
    WT_TRY(WT_CUDA(MemcpyDtoH, found, guard, sizeof found));
    for (size_t byte = 0; byte < sizeof found; byte++)
        if (found[byte] != job_poison(self))
            return wt_fail(JOB_WRONG, "memory just %s %s was written", side, array->name);
    return WT_OK;
}

wt_status job_verify(job *self) {
    WT_TRY(job_expect(self));
    WT_TRY(WT_CUDA(CtxSynchronize));
    void *device[JOB_MAX_ARRAYS];
    job_device_arrays(self, 0, device);
    for (int slot = 0; slot < JOB_MAX_ARRAYS; slot++) {
        const job_array *array = &self->arrays[slot];
        const CUdeviceptr items = wt_address(device[slot]);
        if (array->role & JOB_OUTPUT) {
            WT_TRY(verify_guard(self, array, items - GUARD_BYTES, "before"));
            WT_TRY(verify_guard(self, array, items + job_bytes(array), "after"));
        }
        /* A user's struct may hold floats, which no tolerance can be given for. */
        const bool is_known = !job_has_code(self) || (self->own->expected && array->type != WT_STRUCT);
        if (array->role & JOB_OUTPUT ? is_known : array->name && job_bytes(array) <= CHECKED_INPUT_BYTES)
            WT_TRY(work_on_pieces(verify_piece, self, array, items));
    }
    return WT_OK;
}

wt_status job_run(job *self, wt_handle *handle) {
    WT_TRY(job_reset(self));
    wt_poison_buffers(handle, true);
    const wt_status status = job_call(self, handle, 0);
    wt_poison_buffers(handle, false);
    return status == WT_OK ? WT_CUDA(CtxSynchronize) : status;
}
