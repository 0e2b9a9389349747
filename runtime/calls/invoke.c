/* wt_load_family and wt_invoke: the call of any family, from the arguments that it declares. */
#include "runtime/calls/call.h"
#include "runtime/plan/family.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Each array is by the place of an argument in its family. */
typedef struct invocation {
    const wt_family *family;
    const wt_argument *given[WT_MAX_ARGUMENTS];
    wt_type types[WT_MAX_ARGUMENTS];
    uint64_t words[WT_MAX_ARGUMENTS]; /* what kernels are passed */
    wt_call call;
} invocation;

WT_SELDOM static wt_status refuse_name(const wt_family *family, const char *name) {
    wt_set_message("%s has no argument '%.64s'; it has", family->name, name);
    for (size_t place = 0; place < family->argument_count; place++)
        wt_set_message("%s%s %s", wt_message(), place ? "," : "", family->arguments[place].name);
    return WT_BAD_ARGUMENT;
}

/* Each search starts where the last ended, so arguments in their family's order cost one comparison each. */
static wt_status match_names(invocation *self, const wt_argument *arguments, size_t count) {
    const size_t places = self->family->argument_count;
    memset((void *)self->given, 0, places * sizeof *self->given);
    for (size_t k = 0, place = 0; k < count; k++, place++) {
        if (!arguments[k].name)
            return wt_refuse("arguments[%zu] has no name", k);
        for (size_t tried = 0;; place++) {
            place = place == places ? 0 : place;
            if (strcmp(arguments[k].name, self->family->arguments[place].name) == 0)
                break;
            if (++tried == places)
                return refuse_name(self->family, arguments[k].name);
        }
        if (self->given[place])
            return wt_refuse("%s is given twice", arguments[k].name);
        self->given[place] = &arguments[k];
    }
    return WT_OK;
}

static const char *type_name(wt_type type) {
    return wt_type_of(type) ? wt_type_of(type)->name : "no type";
}

/* The first argument that says its type settles a choice, and all others must agree. */
static wt_status settle_types(invocation *self) {
    const wt_declared *declared = self->family->arguments;
    const size_t places = self->family->argument_count;
    for (size_t place = 0; place < places; place++) {
        const uint32_t types = declared[place].types;
        self->types[place] = types && !(types & (types - 1)) ? __builtin_ctz(types) : declared[place].type;
    }
    for (size_t place = 0; place < places; place++) {
        const wt_type type = self->given[place] ? self->given[place]->type : 0;
        const size_t owner = declared[place].type || declared[place].types ? place : declared[place].type_place;
        if (type && self->types[owner] && type != self->types[owner])
            return wt_refuse("%s is %s, and must be %s", declared[place].name, type_name(type),
                             type_name(self->types[owner]));
        if (type && !self->types[owner] && !(wt_type_of(type) && declared[owner].types >> type & 1))
            return wt_refuse("%s is %s, which %s does not take", declared[place].name, type_name(type),
                             self->family->name);
        self->types[owner] = type ?: self->types[owner];
    }
    for (size_t place = 0; place < places; place++) {
        if (!self->types[place] && !declared[place].types)
            self->types[place] = self->types[declared[place].type_place];
        if (!self->types[place])
            return wt_refuse("the type of %s is not known: give an array with wt_typed_array", declared[place].name);
    }
    return WT_OK;
}

static wt_element element_at(const invocation *self, size_t place) {
    const wt_type_info *info = &wt_types[self->types[place]];
    return (wt_element){info, info->size};
}

static wt_status take_value(invocation *self, size_t place) {
    const wt_declared *declared = &self->family->arguments[place];
    const wt_argument *given = self->given[place];
    if (!given && isnan(declared->otherwise))
        return wt_refuse("%s is missing", declared->name);
    if (WT_RARELY(given && given->length && !given->type) && !self->call.prepare)
        return wt_refuse("%s is a range, which only wt_prepare_invoke takes", declared->name);
    const wt_scalar value = given ? given->value : wt_real(declared->otherwise);
    if (!value.kind || value.kind == WT_SCALAR_DEVICE)
        return wt_refuse("%s must be a value on the host: give it with wt_value", declared->name);
    scalar_args taken;
    taken.words[0] = 0;
    WT_TRY(wt_take_scalar(&self->call, declared->name, &value, element_at(self, place), &taken));
    self->words[place] = taken.words[0];
    if (declared->role == WT_ROLE_SCALAR)
        return WT_OK;

    const int64_t number = (int64_t)wt_load_integer(element_at(self, place).info, &self->words[place]);
    if (number < declared->least || number > declared->most)
        return wt_refuse("%s must be from %" PRId64 " to %" PRId64, declared->name, declared->least, declared->most);
    if (declared->multiple > 1 && number % declared->multiple)
        return wt_refuse("%s is %" PRId64 ", and must be a multiple of %" PRId64, declared->name, number,
                         declared->multiple);
    self->call.launch.values[declared->slot] = number;
    return WT_OK;
}

static wt_status take_array(invocation *self, size_t place) {
    static const unsigned uses[] = {
        [WT_ROLE_INPUT] = WT_READ, [WT_ROLE_OUTPUT] = WT_WRITTEN, [WT_ROLE_UPDATED] = WT_WRITTEN | WT_ALSO_READ};
    const wt_declared *declared = &self->family->arguments[place];
    const wt_argument *given = self->given[place];
    const int64_t length = wt_operand_value(declared->length, self->call.launch.values);
    if (!given)
        return wt_refuse("%s is missing", declared->name);
    if (given->value.kind)
        return wt_refuse("%s is an array: give it with wt_array", declared->name);
    if ((uint64_t)length > WT_MAX_COUNT)
        return wt_refuse("the sizes give %s %" PRId64 " items, and it may have 0 to 2^44", declared->name, length);
    if (given->type && given->length < (uint64_t)length)
        return wt_refuse("%s has %" PRIu64 " items, and needs %" PRId64, declared->name, given->length, length);
    if (declared->align && (uintptr_t)given->array % declared->align)
        return wt_refuse("%s (%p) is not aligned to %zu bytes", declared->name, given->array, declared->align);
    self->words[place] = (uintptr_t)given->array;
    return wt_take_array(&self->call, declared->name, given->array, (uint64_t)length, element_at(self, place),
                         uses[declared->role] | WT_AS_ARGUMENT(place));
}

/* The size class stands for the first size, and each other size is rounded up to a power of two. A pinned policy does
 * not depend on them. */
static void add_fields(invocation *self, bool with_sizes) {
    wt_signature *signature = &self->call.signature;
    bool is_first_size = true;
    wt_add_word(signature, "edition", self->family->edition);
    for (size_t place = 0; place < self->family->argument_count; place++) {
        const wt_declared *declared = &self->family->arguments[place];
        const int64_t number = self->call.launch.values[declared->slot];
        if (declared->role == WT_ROLE_TYPE)
            wt_add_word(signature, declared->name, wt_types[self->types[place]].name);
        else if (declared->role == WT_ROLE_CONSTANT)
            wt_add_field(signature, (struct wt_field){declared->name, NULL, number});
        else if (declared->role == WT_ROLE_SIZE && with_sizes && !is_first_size)
            wt_add_number(signature, declared->name, (int64_t)wt_ceil_power((uint64_t)number));
        is_first_size &= declared->role != WT_ROLE_SIZE;
    }
}

static wt_status invoke(wt_handle *handle, const wt_family *family, const wt_argument *arguments, size_t count,
                        bool prepare) {
    if (!handle || !family || (count && !arguments))
        return wt_refuse("%s is NULL", !handle ? "the handle" : !family ? "family" : "arguments");
    invocation self;
    self.family = family;
    wt_launch *launch = &self.call.launch;
    wt_start_call(&self.call, family->name, 0, prepare);
    WT_TRY(match_names(&self, arguments, count));
    WT_TRY(settle_types(&self));
    for (size_t place = 0; place < family->argument_count; place++) {
        launch->arguments[place] = &self.words[place];
        self.words[place] = 0;
        if (!wt_is_array(&family->arguments[place]) && family->arguments[place].role != WT_ROLE_TYPE)
            WT_TRY(take_value(&self, place));
    }
    launch->argument_count = family->argument_count;
    if (!wt_work_out(family->operations, family->operation_count, launch->values))
        return wt_refuse("at these sizes a length is too large, or divides by 0");
    for (size_t place = 0; place < family->argument_count; place++)
        if (wt_is_array(&family->arguments[place]))
            WT_TRY(take_array(&self, place));
    self.call.signature.hashed.size_class = wt_size_class((uint64_t)wt_operand_value(family->items, launch->values));
    add_fields(&self, !*handle->settings.forced || handle->described);
    return wt_run_call(handle, &self.call);
}

typedef struct ranged_invocation {
    const wt_family *family;
    size_t count;
    wt_argument arguments[WT_MAX_ARGUMENTS];
} ranged_invocation;

static wt_status prepare_once(wt_handle *handle, const void *args) {
    const ranged_invocation *self = args;
    return invoke(handle, self->family, self->arguments, self->count, true);
}

/* After the call at the greatest sizes, which has checked the arguments. */
WT_SELDOM static wt_status prepare_ranges(wt_handle *handle, const wt_family *family, const wt_argument *arguments,
                                          size_t count) {
    ranged_invocation self = {.family = family, .count = count};
    wt_size_range ranges[WT_MAX_RANGES];
    size_t range_count = 0;
    for (size_t k = 0; k < count; k++) {
        wt_argument *argument = &self.arguments[k];
        *argument = arguments[k];
        if (!argument->length || argument->type || argument->value.kind != WT_SCALAR_UINT)
            continue;
        const wt_declared *declared = family->arguments;
        while (strcmp(declared->name, argument->name) != 0)
            declared++;
        if (declared->role != WT_ROLE_SIZE)
            return wt_refuse("%s is no size, and so cannot be a range", declared->name);
        if (range_count == WT_MAX_RANGES)
            return wt_refuse("%s is one range more than the limit of %d", declared->name, WT_MAX_RANGES);
        const uint64_t step = declared->multiple > 1 ? (uint64_t)declared->multiple : 1;
        ranges[range_count++] = (wt_size_range){declared->name, &argument->value.as.natural, argument->length, step};
    }
    return range_count ? wt_prepare_ranges(handle, prepare_once, &self, ranges, range_count) : WT_OK;
}

static wt_status invoke_as(const char *name, wt_handle *handle, const wt_family *family, const wt_argument *arguments,
                           size_t count, bool prepare) {
    wt_begin_range(name);
    wt_status status = invoke(handle, family, arguments, count, prepare);
    if (prepare && status == WT_OK)
        status = prepare_ranges(handle, family, arguments, count);
    wt_end_range();
    return status == WT_OK ? WT_OK : wt_report(handle, name, status);
}

wt_status wt_invoke(wt_handle *handle, const wt_family *family, const wt_argument *arguments, size_t count) {
    return invoke_as("wt_invoke", handle, family, arguments, count, false);
}

wt_status wt_prepare_invoke(wt_handle *handle, const wt_family *family, const wt_argument *arguments, size_t count) {
    return invoke_as("wt_prepare_invoke", handle, family, arguments, count, true);
}

wt_status wt_load_family(wt_handle *handle, const char *folder, wt_family **family) {
    const wt_status status = !handle || !family ? wt_refuse("%s is NULL", handle ? "family" : "the handle")
                                                : wt_open_family(folder, (const wt_family **)family);
    return status == WT_OK ? WT_OK : wt_report(handle, "wt_load_family", status);
}
