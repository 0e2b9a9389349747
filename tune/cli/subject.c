/* Turns a command's options into families, a device or a problem. */
#include "tune/cli/subject.h"

#include "runtime/store/files.h"
#include "tune/cli/parse.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

/* A folder is code, so a bare name never runs one. */
static bool is_path(const char *name) {
    return strchr(name, '/') || strcmp(name, ".") == 0 || strcmp(name, "..") == 0 || strcmp(name, "family.lua") == 0;
}

static wt_status parse_family(const char *name, const workload **family) {
    char path[PATH_MAX];
    wt_expand_home(name, path);
    if (is_path(name))
        return workload_open_folder(path, family);
    *family = workload_named(name);
    if (*family)
        return WT_OK;
    wt_set_message("there is no family '%s'; the families are", name);
    for (const workload *const *each = workloads; *each; each++)
        wt_set_message("%s%s %s", wt_message(), each == workloads ? "" : ",", (*each)->name);
    if (access(name, F_OK) == 0)
        wt_set_message("%s. For the folder, write ./%s", wt_message(), name);
    return WT_BAD_ARGUMENT;
}

static wt_status add_family(void *context, const char *name) {
    const workload *family;
    WT_TRY(parse_family(name, &family));
    const char **place = ((family_list *)context)->names;
    while (*place && *place != family->name)
        place++;
    *place = family->name;
    return WT_OK;
}

wt_status add_families(family_list *list, const char *argument) {
    return is_path(argument) ? add_family(list, argument) : parse_list(argument, add_family, list);
}

bool has_family(const family_list *list, const char *name) {
    for (const char *const *each = list->names; *each; each++)
        if (strcmp(*each, name) == 0)
            return true;
    return !list->names[0];
}

wt_status find_device(const shared_options *shared, wt_device *device) {
    if (shared->arch)
        return wt_device_of_arch(shared->arch, device);
    const wt_status status = use_gpu(shared->gpu);
    if (status == WT_NO_DRIVER || status == WT_NO_DEVICE)
        return wt_fail(status, "%s\nWithout a GPU, name an architecture, as in --arch sm_90.", wt_message());
    return status == WT_OK ? wt_current_device(device) : status;
}

/* A type or a count as a workload reads it. Other values are left for the workload to judge. */
static const char *plain_value(const char *value, char digits[COUNT_TEXT_SIZE]) {
    wt_type type;
    uint64_t count;
    if (parse_type(value, &type) == WT_OK)
        return wt_type_of(type)->name;
    if (parse_count(value, &count) != WT_OK)
        return value;
    snprintf(digits, COUNT_TEXT_SIZE, "%" PRIu64, count);
    return digits;
}

static wt_status add_word(char *fields, const char *name, const char *value) {
    const size_t used = strlen(fields), room = MAX_SPEC_SIZE - used;
    if ((size_t)snprintf(fields + used, room, " %s=%s", name, value) >= room)
        return wt_fail(WT_BAD_ARGUMENT, "the fields may have %d characters in all", MAX_SPEC_SIZE - 1);
    for (char *next = fields + used; *next; next++)
        *next = (char)tolower((unsigned char)*next);
    return WT_OK;
}

static wt_status add_field(void *fields, const char *field) {
    const char *equals = strchr(field, '=');
    if (!equals || equals == field || !equals[1])
        return wt_fail(WT_BAD_ARGUMENT, "'%s' is not FIELD=VALUE", field);
    char name[MAX_VALUE_LENGTH], digits[COUNT_TEXT_SIZE];
    snprintf(name, sizeof name, "%.*s", (int)(equals - field), field);
    return add_word(fields, name, plain_value(equals + 1, digits));
}

wt_status add_fields(char fields[MAX_SPEC_SIZE], const char *argument) {
    return parse_list(argument, add_field, fields);
}

static wt_status add_type(call_options *options, const char *name, const char *text) {
    wt_type type;
    WT_TRY(parse_type(text, &type));
    return add_word(options->fields, name, wt_type_of(type)->name);
}

enum { KEY_OP = 0x6000, KEY_OUT_TYPE, KEY_CASE, KEY_SET };

static const struct argp_option call_option_list[] = {
    {"type", 't', "TYPE", 0, "The items' type, such as i32", 0},
    {"count", 'n', "N", 0, "How many items: 4096, 1M or 2^24 (default: 2^24, or what a folder's case has)", 0},
    {"op", KEY_OP, "OP", 0, "The operator, such as sum", 0},
    {"out-type", KEY_OUT_TYPE, "TYPE", 0, "The output's type", 0},
    {"case", KEY_CASE, "NAME", 0, "Start from this case of the benchmark", 0},
    {"set", KEY_SET, "FIELD=VALUE", 0, "Any other field of the call, such as bins=4096", 0},
    {0},
};

static error_t parse_call(int key, char *arg, struct argp_state *state) {
    call_options *options = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        *options = (call_options){.count = 1 << 24};
        return 0;
    case 't':
        check_option(state, "--type", add_type(options, "type", arg));
        return 0;
    case 'n':
        check_option(state, "--count", parse_count(arg, &options->count));
        options->has_count = true;
        return 0;
    case KEY_OP:
        check_option(state, "--op", add_word(options->fields, "op", arg));
        return 0;
    case KEY_OUT_TYPE:
        check_option(state, "--out-type", add_type(options, "out", arg));
        return 0;
    case KEY_CASE:
        options->case_name = arg;
        return 0;
    case KEY_SET:
        check_option(state, "--set", add_fields(options->fields, arg));
        return 0;
    case ARGP_KEY_ARG:
        if (options->family)
            argp_error(state, "name one family, not '%s' too", arg);
        check_option(state, "FAMILY", parse_family(arg, &options->family));
        return 0;
    case ARGP_KEY_NO_ARGS:
        argp_error(state, "name a family, such as %s", workloads[0]->name);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

const struct argp call_parser = {.options = call_option_list, .parser = parse_call};

wt_status describe_spec(const workload *family, const char *spec, uint64_t count, job **owner, wt_problem *problem) {
    *owner = NULL;
    WT_TRY(job_create(family, spec, count, 0, owner));
    const wt_status status = job_problem(*owner, problem);
    if (status != WT_OK) {
        job_destroy(*owner);
        *owner = NULL;
    }
    return status;
}

static wt_status describe_from(const call_options *options, const char *base, job **owner, wt_problem *problem) {
    char spec[2 * MAX_SPEC_SIZE];
    snprintf(spec, sizeof spec, "%s%s", base, options->fields);
    WT_TRY(describe_spec(options->family, spec, options->count, owner, problem));
    const int own_size_class = (*owner)->own_size_class;
    if (options->has_count || !own_size_class)
        return WT_OK;
    job_destroy(*owner);
    return describe_spec(options->family, spec, 1ULL << own_size_class, owner, problem);
}

static bool has_fields(const char *spec, const char *fields) {
    char padded[MAX_SPEC_SIZE], wanted[MAX_SPEC_SIZE];
    snprintf(padded, sizeof padded, " %s ", spec);
    for (const char *next = fields; *next; next += strlen(wanted) - 1) {
        snprintf(wanted, sizeof wanted, "%.*s ", (int)strcspn(next + 1, " ") + 1, next);
        if (!strstr(padded, wanted))
            return false;
    }
    return true;
}

wt_status describe_call(const call_options *options, job **owner, wt_problem *problem) {
    const workload_case *cases = options->family->cases;
    for (const workload_case *each = cases; each->name; each++)
        if (options->case_name ? strcasecmp(each->name, options->case_name) == 0
                               : has_fields(each->spec, options->fields))
            return describe_from(options, each->spec, owner, problem);
    if (!options->case_name)
        return describe_from(options, "", owner, problem);
    *owner = NULL;
    wt_set_message("%s has no case '%s'; its cases are", options->family->name, options->case_name);
    for (const workload_case *each = cases; each->name; each++)
        wt_set_message("%s%s %s", wt_message(), each == cases ? "" : ",", each->name);
    return WT_BAD_ARGUMENT;
}
