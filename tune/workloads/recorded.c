/* The workload of one call that a program recorded. Every job of it is that call, whatever its count. */
#include "runtime/calls/recording.h"
#include "tune/workloads/job_private.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct recorded_workload {
    workload base;
    const wt_recording *file;
    char words[WT_RECORD_SIZE]; /* the problem, cut into the fields' names and values */
    wt_signature signature;
} recorded_workload;

static const workload_case cases[] = {{"own_call", "", CASE_SCORED}, {0}};

static const recorded_workload *workload_of(const job *self) {
    return (const recorded_workload *)self->family;
}

/* Structs, and what is no whole number of items, are compared byte for byte. */
static wt_status define(job *self) {
    const wt_recording *file = workload_of(self)->file;
    self->own_size_class = file->size_class;
    self->own->offset = 0;
    for (size_t slot = 0; slot < file->array_count; slot++) {
        const wt_recorded_array *recorded = &file->arrays[slot];
        const size_t size = wt_type_of(recorded->type)->size;
        const wt_type type = size && (recorded->bytes | recorded->address) % size == 0 ? recorded->type : WT_U8;
        const job_role role = (recorded->read ? JOB_INPUT : 0) | (recorded->written ? JOB_OUTPUT : 0);
        job_array *array =
            job_declare(self, (int)slot, recorded->name, role, type, recorded->bytes / wt_type_of(type)->size);
        array->skew = recorded->address % 256;
        array->tolerance = isnan(recorded->tolerance) ? job_usual_tolerance(type) : recorded->tolerance;
    }
    return WT_OK;
}

static void fill(job *self) {
    const wt_recording *file = workload_of(self)->file;
    for (size_t slot = 0; slot < file->array_count; slot++)
        if (file->arrays[slot].read)
            memcpy(self->arrays[slot].data, (const char *)file + file->arrays[slot].file_offset,
                   file->arrays[slot].bytes);
}

static uint64_t move(wt_recorded_place place, void *const *device) {
    return place.offset + (place.array ? (uintptr_t)device[place.array - 1] : 0);
}

static wt_status call(const job *self, wt_handle *handle, void *const *device) {
    const wt_recording *file = workload_of(self)->file;
    uint64_t words[WT_RECORDED_WORDS];
    wt_call again;
    wt_start_call(&again, file->family, 0, false);
    again.signature = workload_of(self)->signature;
    memcpy(again.launch.values, file->values, sizeof file->values);
    for (size_t k = 0; k < file->word_count; k++)
        words[k] = move(file->words[k], device);
    again.launch.argument_count = file->argument_count;
    for (size_t k = 0; k < file->argument_count; k++)
        again.launch.arguments[k] = &words[file->first_words[k]];
    for (const struct wt_recorded_span *span = file->spans; span < file->spans + file->span_count; span++) {
        const uint64_t start = move(span->start, device);
        again.spans[again.span_count++] =
            (wt_span){"an array", start, start + span->bytes, wt_type_of(WT_U8), span->use};
    }
    return wt_run_call(handle, &again);
}

static void read_signature(recorded_workload *self) {
    const wt_recording *file = self->file;
    wt_start_signature(&self->signature, file->family, 1ULL << file->size_class);
    memcpy(self->words, file->problem, sizeof self->words);
    char *rest = self->words;
    for (char *value; (value = strsep(&rest, " ")) && strchr(value, '=');) {
        const char *name = strsep(&value, "=");
        if (strcmp(name, "code") == 0)
            self->signature.has_code = true;
        else
            wt_add_word(&self->signature, name, value);
    }
    for (size_t k = 0; k < WT_TEXT_COUNT; k++)
        self->signature.code[k] = file->code[k] ? (const char *)file + file->code[k] : NULL;
}

/* It stays mapped for the process's life. */
static wt_status map_file(const char *path, const wt_recording **mapped) {
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return wt_refuse("cannot read %s: %m", path);
    struct stat facts;
    const bool is_long_enough = fstat(file, &facts) == 0 && facts.st_size >= (off_t)sizeof **mapped;
    *mapped = is_long_enough ? mmap(NULL, (size_t)facts.st_size, PROT_READ, MAP_SHARED, file, 0) : MAP_FAILED;
    close(file);
    if (*mapped == MAP_FAILED || strcmp((*mapped)->mark, WT_RECORDING_MARK) != 0 ||
        (*mapped)->file_bytes != (uint64_t)facts.st_size || (*mapped)->array_count > JOB_MAX_ARRAYS)
        return wt_refuse(
            "%s is no call that warptune " WT_VERSION " recorded: the library and `tune` must be of one release", path);
    return WT_OK;
}

wt_status recorded_workload_create(const char *path, workload **made) {
    const wt_recording *file;
    const wt_family *family = NULL;
    WT_TRY(map_file(path, &file));
    if (*file->folder)
        WT_TRY(wt_open_family(file->folder, &family));
    if (family && !strstr(file->problem, family->edition))
        return wt_refuse("the files of %s have changed since the program loaded them", file->folder);
    recorded_workload *self = calloc(1, sizeof *self);
    if (!self)
        return wt_out_of_memory();
    self->base = (workload){
        .name = file->family, .cases = cases, .define = define, .fill = fill, .call = call, .recording = path};
    self->file = file;
    read_signature(self);
    *made = &self->base;
    return WT_OK;
}
