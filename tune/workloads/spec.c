/* What a family's `define` calls: it reads the job's spec, and declares its arrays. */
#include "runtime/base/error.h"
#include "tune/workloads/job_private.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

wt_status job_parse_spec(job *self, const char *spec) {
    struct job_private *own = self->own;
    if (asprintf(&own->spec, "%s %s", self->family->base_spec ?: "", spec) < 0) {
        own->spec = NULL;
        return wt_out_of_memory();
    }
    char *rest = NULL;
    for (char *word = strtok_r(own->spec, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        char *equals = strchr(word, '=');
        if (!equals || equals == word || !equals[1])
            return wt_fail(WT_BAD_ARGUMENT, "'%s' is not FIELD=VALUE", word);
        if (own->field_count == JOB_MAX_FIELDS)
            return wt_fail(WT_BAD_ARGUMENT, "a case may have %d fields at most", JOB_MAX_FIELDS);
        *equals = '\0';
        own->fields[own->field_count++] = (struct job_field){word, equals + 1, false};
    }
    return WT_OK;
}

wt_status job_finish_spec(const job *self) {
    WT_TRY(self->own->spec_status);
    for (size_t k = 0; k < self->own->field_count; k++)
        if (!self->own->fields[k].read)
            return wt_fail(WT_BAD_ARGUMENT, "this %s case has no field '%s'", self->family->name,
                           self->own->fields[k].name);
    return WT_OK;
}

static void refuse(job *self, const char *name, const char *value, const char *wanted) {
    if (self->own->spec_status == WT_OK)
        self->own->spec_status = wt_fail(WT_BAD_ARGUMENT, "%s is '%s', which is not %s", name, value, wanted);
}

const char *job_word(job *self, const char *name, const char *otherwise) {
    for (size_t k = 0; k < self->own->field_count; k++) {
        struct job_field *field = &self->own->fields[k];
        if (strcasecmp(field->name, name) == 0) {
            field->read = true;
            otherwise = field->value;
        }
    }
    return otherwise;
}

int64_t job_number(job *self, const char *name, int64_t otherwise) {
    const char *word = job_word(self, name, NULL);
    if (!word)
        return otherwise;
    char *end;
    errno = 0;
    const int64_t number = strtoll(word, &end, 10);
    if (!*end && !errno)
        return number;
    refuse(self, name, word, "a whole number");
    return otherwise;
}

wt_type job_type(job *self, const char *name, wt_type otherwise) {
    const char *word = job_word(self, name, NULL);
    const wt_type type = word ? wt_type_named(word) : otherwise;
    if (word && !type)
        refuse(self, name, word, "one of i8, u8, i16, u16, i32, u32, i64, u64, f16, bf16, f32 and f64");
    return type ?: otherwise;
}

int job_choice(job *self, const char *name, const char *const *words) {
    const char *word = job_word(self, name, words[0]);
    char wanted[WT_RECORD_SIZE] = "one of:";
    for (int k = 0; words[k]; k++) {
        if (strcasecmp(word, words[k]) == 0)
            return k;
        strncat(wanted, " ", sizeof wanted - strlen(wanted) - 1);
        strncat(wanted, words[k], sizeof wanted - strlen(wanted) - 1);
    }
    refuse(self, name, word, wanted);
    return 0;
}

job_array *job_declare(job *self, int slot, const char *name, job_role role, wt_type type, uint64_t length) {
    self->arrays[slot] = (job_array){name, role, type, wt_type_of(type)->size, .length = length, .written = length};
    return &self->arrays[slot];
}

job_array *job_declare_elements(job *self, int slot, const char *name, job_role role, wt_element element,
                                uint64_t length) {
    job_array *array = job_declare(self, slot, name, role, (wt_type)(element.info - wt_types), length);
    array->item_size = element.size;
    return array;
}

int job_work_in_place(job *self, int out, int in) {
    self->arrays[in] = self->arrays[out];
    self->arrays[in].role = JOB_IN_PLACE;
    self->arrays[out] = (job_array){0};
    return in;
}

bool job_has_code(const job *self) {
    for (size_t k = 0; k < WT_TEXT_COUNT; k++)
        if (self->code[k])
            return true;
    return false;
}

double job_usual_tolerance(wt_type type) {
    return type == WT_F64 ? 1e-10 : type == WT_F32 ? 1e-4 : type == WT_F16 ? 4e-3 : type == WT_BF16 ? 3e-2 : 0;
}
