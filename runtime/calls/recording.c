#include "runtime/calls/recording.h"

#include "runtime/base/file_limit.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

/* The allocation that holds an address. Both ends are 0 for a number that is no address on the device. */
static wt_span allocation_at(uint64_t address) {
    CUpointer_attribute attributes[] = {CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    CUdeviceptr start = 0;
    size_t bytes = 0;
    if (wt_cuda.PointerGetAttributes(2, attributes, (void *[]){&start, &bytes}, address) != CUDA_SUCCESS ||
        address - start >= bytes)
        return (wt_span){0};
    return (wt_span){"params", start, start + bytes, wt_type_of(WT_U8), WT_READ};
}

/* All that a call may touch of one of its arrays. */
static wt_span full_extent(const wt_call *call, wt_span span) {
    if (call->rows && span.start == (uintptr_t)call->rows->in && !(span.use & WT_WRITTEN))
        span.end = wt_rows_end(call);
    if (!(span.use & WT_AT_LEAST))
        return span;
    const uint64_t most = (uint64_t)call->launch.items * (span.end - span.start); /* it holds one item */
    uintptr_t end = MIN(span.start + most, allocation_at(span.start).end);
    for (const wt_span *other = call->spans; other < call->spans + call->span_count; other++)
        end = other->start > span.start ? MIN(end, other->start) : end;
    span.end = MAX(span.end, end);
    return span;
}

static void widen(wt_recorded_array *array, const wt_recorded_array *other) {
    const uint64_t end = MAX(array->address + array->bytes, other->address + other->bytes);
    const wt_recorded_array *leading = other->written && !array->written ? other : array;
    const bool is_mixed = array->written && other->written && array->type != other->type;
    memmove(array->name, leading->name, sizeof array->name);
    array->type = is_mixed ? WT_U8 : leading->type;
    array->address = MIN(array->address, other->address);
    array->bytes = end - array->address;
    array->read |= other->read;
    array->written |= other->written;
}

/* Arrays that overlap become one, so that a call in place stays so. */
static void add_span(wt_recording *self, wt_span span, double tolerance) {
    wt_recorded_array added = {.read = !(span.use & WT_WRITTEN) || span.use & WT_ALSO_READ,
                               .written = span.use & WT_WRITTEN,
                               .type = (wt_type)(span.type - wt_types),
                               .tolerance = span.use & WT_NO_RESULT ? INFINITY : tolerance,
                               .address = span.start,
                               .bytes = span.end - span.start};
    snprintf(added.name, sizeof added.name, "%s", span.name);
    for (size_t k = self->array_count; k--;) {
        const wt_recorded_array *other = &self->arrays[k];
        if (other->address < added.address + added.bytes && added.address < other->address + other->bytes) {
            widen(&added, other);
            self->arrays[k] = self->arrays[--self->array_count];
        }
    }
    self->arrays[self->array_count++] = added;
}

static wt_recorded_place place_of(const wt_recording *self, uint64_t address) {
    for (size_t k = 0; k < self->array_count; k++)
        if (address - self->arrays[k].address < self->arrays[k].bytes)
            return (wt_recorded_place){k + 1, address - self->arrays[k].address};
    return (wt_recorded_place){0, address};
}

/* Nothing says how far a pointer in a user's `params` reaches, so it gets a copy of its whole allocation, even if it
 * points into one of the call's arrays. So does any other address that is in none of them. */
static wt_status add_word(wt_recording *self, uint64_t word, bool is_in_params) {
    const wt_recorded_place place = place_of(self, word);
    const wt_span whole = place.array && !is_in_params ? (wt_span){0} : allocation_at(word);
    size_t copy = 0;
    while (copy < self->array_count && (self->arrays[copy].written || self->arrays[copy].address != whole.start ||
                                        self->arrays[copy].bytes != whole.end - whole.start))
        copy++;
    const bool is_new = whole.end && copy == self->array_count;
    if (self->word_count == WT_RECORDED_WORDS || self->array_count + is_new > WT_MAX_ARGUMENTS)
        return wt_refuse("the call has too many arrays to be tuned: the limit is %d", WT_MAX_ARGUMENTS);
    if (is_new)
        self->arrays[self->array_count++] = (wt_recorded_array){
            "params", .read = true, .type = WT_U8, .address = whole.start, .bytes = whole.end - whole.start};
    self->words[self->word_count++] = whole.end ? (wt_recorded_place){copy + 1, word - whole.start} : place;
    return WT_OK;
}

/* Each argument is one word, unless a kernel takes more. */
static size_t argument_words(const wt_schedule *schedule, size_t argument) {
    size_t bytes = sizeof(uint64_t);
    for (const wt_step *step = schedule->steps; step < schedule->steps + schedule->step_count; step++)
        for (const wt_parameter *each = step->parameters; each < step->parameters + step->parameter_count; each++)
            bytes = each->from == WT_FROM_ARGUMENT && each->index == argument ? MAX(bytes, each->bytes) : bytes;
    return howmany(bytes, sizeof(uint64_t));
}

static wt_status add_arguments(wt_recording *self, const wt_call *call, const wt_plan *plan, bool has_params) {
    self->argument_count = call->launch.argument_count;
    for (size_t argument = 0; argument < self->argument_count; argument++) {
        self->first_words[argument] = self->word_count;
        for (size_t k = 0; k < argument_words(plan->schedule, argument); k++) {
            uint64_t word;
            const char *at = (const char *)call->launch.arguments[argument] + k * sizeof word;
            memcpy(&word, at, sizeof word);
            WT_TRY(add_word(self, word, has_params && (uintptr_t)at - (uintptr_t)call->params < WT_MAX_PARAMS_SIZE));
        }
    }
    return WT_OK;
}

static wt_status describe(wt_recording *self, const wt_call *call, const wt_plan *plan) {
    wt_problem problem;
    wt_signature_problem(&call->signature, &problem);
    const wt_family *family = wt_family_of(&problem);
    snprintf(self->mark, sizeof self->mark, "%s", WT_RECORDING_MARK);
    snprintf(self->family, sizeof self->family, "%s", problem.family);
    if (family)
        wt_locate_family(family, self->folder);
    memcpy(self->problem, problem.text, sizeof self->problem);
    memcpy(self->values, call->launch.values, sizeof self->values);
    self->size_class = problem.size_class;
    for (const wt_span *span = call->spans; span < call->spans + call->span_count; span++)
        add_span(self, full_extent(call, *span), family ? family->arguments[wt_span_argument(span)].tolerance : NAN);
    for (const wt_span *span = call->spans; span < call->spans + call->span_count; span++)
        self->spans[self->span_count++] =
            (struct wt_recorded_span){place_of(self, span->start), span->end - span->start, span->use};
    WT_TRY(add_arguments(self, call, plan, !family && strstr(problem.text, "params=")));

    self->file_bytes = sizeof *self;
    for (size_t k = 0; k < WT_TEXT_COUNT; k++) {
        self->code[k] = problem.code[k] ? self->file_bytes : 0;
        self->file_bytes += problem.code[k] ? strlen(problem.code[k]) + 1 : 0;
    }
    for (wt_recorded_array *array = self->arrays; array < self->arrays + self->array_count; array++) {
        array->file_offset = self->file_bytes;
        self->file_bytes += array->read ? array->bytes : 0;
    }
    return WT_OK;
}

static wt_status write_out(const wt_recording *self, const wt_call *call, int file) {
    const wt_write_guard guard = wt_guard_writes();
    char *bytes = ftruncate(file, (off_t)self->file_bytes) == 0
                      ? mmap(NULL, self->file_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                      : MAP_FAILED;
    const int error = errno;
    wt_unguard_writes(guard);
    if (bytes == MAP_FAILED)
        return wt_fail(WT_OUT_OF_MEMORY, "the host has no room for a copy of the call's arrays: %s", strerror(error));
    memcpy(bytes, self, sizeof *self);
    for (size_t k = 0; k < WT_TEXT_COUNT; k++)
        if (self->code[k])
            memcpy(bytes + self->code[k], call->signature.code[k], strlen(call->signature.code[k]) + 1);
    wt_status status = WT_OK;
    for (const wt_recorded_array *array = self->arrays; array < self->arrays + self->array_count; array++)
        if (array->read && status == WT_OK)
            status = WT_CUDA(MemcpyDtoH, bytes + array->file_offset, array->address, array->bytes);
    munmap(bytes, self->file_bytes);
    return status;
}

wt_status wt_record_call(const wt_call *call, const wt_plan *plan, int file) {
    wt_recording *self = calloc(1, sizeof *self);
    wt_status status = self ? describe(self, call, plan) : wt_out_of_memory();
    if (status == WT_OK)
        status = write_out(self, call, file);
    free(self);
    return status;
}
