/* Chooses cases, and groups them by problem. */
#include "tune/search/targets.h"

#include "runtime/base/error.h"
#include "tune/cli/memory.h"
#include "tune/cli/progress.h"

#include <fnmatch.h>
#include <string.h>

enum { SAMPLE_COUNT = 1 << 20, DATA_SEED = 1 };

static const size_set DEFAULT_SIZES = 1 << 10 | 1 << 14 | 1 << 17 | 1 << 20 | 1 << 22 | 1 << 24 | 1 << 26 | 1 << 28;

static const char *const BURSTS[] = {" data=bursts keep=5", " data=bursts keep=50"};

wt_problem target_problem(const target *subject) {
    wt_problem problem = record_problem(&subject->key);
    for (int k = 0; k < WT_TEXT_COUNT; k++)
        problem.code[k] = subject->code[k];
    return problem;
}

const workload *target_workload(const target *subject) {
    return workload_named(subject->key.family);
}

/* Whether it has a program's own code. */
static bool has_code(const target *subject) {
    for (int k = 0; k < WT_TEXT_COUNT && !subject->code_is_cases; k++)
        if (subject->code[k])
            return true;
    return false;
}

/* A struct's alignment is part of its problem, so code is never moved off it. */
wt_status target_job(const target *subject, int case_index, unsigned shape, uint64_t count, job **made) {
    const wt_problem problem = target_problem(subject);
    if (has_code(subject) && !target_workload(subject)->recording)
        return job_create_observed(target_workload(subject), &problem, count, DATA_SEED, made);
    const int bursty = case_index - subject->case_count;
    char spec[2 * SPEC_SIZE];
    snprintf(spec, sizeof spec, "%s%s%s%s", subject->specs[bursty < 0 ? case_index : 0],
             bursty < 0 ? "" : BURSTS[bursty], shape & SHAPE_OFFSET ? " offset=1" : "",
             shape & SHAPE_AWKWARD ? " awkward=1" : "");
    return job_create(target_workload(subject), spec, count, DATA_SEED, made);
}

int target_bursty_cases(const target *subject) {
    job *work;
    if (has_code(subject) || target_job(subject, subject->case_count, false, SAMPLE_COUNT, &work) == WT_BAD_ARGUMENT)
        return 0;
    job_destroy(work);
    return sizeof BURSTS / sizeof *BURSTS;
}

void target_take_code(target *into, const wt_problem *problem) {
    for (int k = 0; k < WT_TEXT_COUNT; k++)
        if (problem->code[k] && !into->code[k])
            into->code[k] = needed(strdup(problem->code[k]));
}

target *targets_add(target_list *list, record_key key) {
    list->items = make_room(list->items, (size_t)list->count, sizeof *list->items);
    key.size_class = 0;
    list->items[list->count] = (target){.key = key};
    return &list->items[list->count++];
}

void target_release(target *subject) {
    for (int k = 0; k < WT_TEXT_COUNT; k++)
        free(subject->code[k]);
    *subject = (target){0};
}

void targets_release(target_list *list) {
    for (int k = 0; k < list->count; k++)
        target_release(&list->items[k]);
    free(list->items);
}

/* What is learnt of a case by defining its job. */
typedef struct described_case {
    char spec[SPEC_SIZE];
    record_key key;
    wt_type type;
    size_set sizes;
} described_case;

/* It destroys the job. */
static wt_status describe_job(const selection *wanted, job *work, const char *spec, described_case *found) {
    wt_problem problem;
    uint64_t input_items = 0;
    wt_status status = job_problem(work, &problem);
    if (status == WT_OK) {
        *found = (described_case){.key = record_key_of(&problem), .type = work->arrays[0].type};
        found->key.size_class = 0;
        snprintf(found->spec, sizeof found->spec, "%s", spec);
        const bool is_wanted = !wanted->types || wanted->types >> found->type & 1;
        if (wanted->input.path && is_wanted)
            status = input_count(&wanted->input, work, &input_items);
        found->sizes = input_items            ? size_bit(wt_size_class(input_items))
                       : work->own_size_class ? size_bit(work->own_size_class)
                                              : DEFAULT_SIZES;
    }
    job_destroy(work);
    return status;
}

static wt_status describe(const selection *wanted, const workload *family, const char *spec, described_case *found) {
    job *work;
    WT_TRY(job_create(family, spec, SAMPLE_COUNT, DATA_SEED, &work));
    return describe_job(wanted, work, spec, found);
}

static target *add_case(target_list *list, const described_case *found, const char *name, size_set sizes) {
    target *into = list->items;
    while (into < list->items + list->count &&
           (strcmp(into->key.family, found->key.family) != 0 || strcmp(into->key.problem, found->key.problem) != 0))
        into++;
    if (into == list->items + list->count)
        into = targets_add(list, found->key);
    into->sizes |= sizes ? sizes : found->sizes;
    for (int k = 0; k < into->case_count; k++)
        if (strcmp(into->specs[k], found->spec) == 0)
            return into;
    if (into->case_count == TARGET_MAX_CASES)
        return into;
    memcpy(into->specs[into->case_count++], found->spec, SPEC_SIZE);
    const size_t used = strlen(into->names);
    snprintf(into->names + used, sizeof into->names - used, "%s%s", used ? "," : "", name);
    return into;
}

/* Likewise for a case that a spec describes, with any code that its job makes. */
static void add_spec_case(target_list *list, const described_case *found, const char *name, size_set sizes) {
    target *into = add_case(list, found, name, sizes);
    job *work;
    wt_problem problem;
    if (!strstr(found->key.problem, "code=h") ||
        describe_spec(target_workload(into), found->spec, SAMPLE_COUNT, &work, &problem) != WT_OK)
        return;
    target_take_code(into, &problem);
    into->code_is_cases = true;
    job_destroy(work);
}

static bool case_is_wanted(const selection *wanted, const workload_case *each) {
    if (each->role == CASE_UNTUNED || (each->role == CASE_SCORED_ONLY && !wanted->case_count))
        return false;
    for (int k = 0; k < wanted->case_count; k++)
        if (fnmatch(wanted->cases[k], each->name, FNM_CASEFOLD) == 0)
            return true;
    return !wanted->case_count;
}

/* Copies a spec with another item type. Cases that differed only in their types come out as one text. */
static void retype(const char *spec, const char *type, bool keep_output_type, char retyped[SPEC_SIZE]) {
    size_t used = (size_t)snprintf(retyped, SPEC_SIZE, "type=%s", type);
    while (*spec && used < SPEC_SIZE) {
        const size_t length = strcspn(spec, " ");
        if (strncmp(spec, "type=", 5) != 0 && (keep_output_type || strncmp(spec, "out=", 4) != 0))
            used += (size_t)snprintf(retyped + used, SPEC_SIZE - used, " %.*s", (int)length, spec);
        spec += length + strspn(spec + length, " ");
    }
}

/* Gives a case another type. Its output is of that type too if the call allows it, and otherwise as it was. */
static void add_derived(const selection *wanted, const workload *family, const workload_case *original, wt_type type,
                        target_list *list) {
    char spec[SPEC_SIZE], name[WT_RECORD_SIZE];
    snprintf(name, sizeof name, "%s_as_%s", original->name, wt_type_of(type)->name);
    for (int attempt = 0; attempt < 2; attempt++) {
        described_case found;
        retype(original->spec, wt_type_of(type)->name, attempt > 0, spec);
        if (describe(wanted, family, spec, &found) == WT_OK) {
            add_spec_case(list, &found, name, wanted->sizes);
            return;
        }
    }
}

static void add_family(const selection *wanted, const workload *family, target_list *list) {
    uint32_t missing_types = wanted->types;
    for (const workload_case *each = family->cases; each->name; each++) {
        described_case found = {0};
        if (!case_is_wanted(wanted, each))
            continue;
        if (describe(wanted, family, each->spec, &found) != WT_OK)
            progress_warn("passing over %s: %s", each->name, wt_message());
        else if (!wanted->types || wanted->types >> found.type & 1)
            add_spec_case(list, &found, each->name, wanted->sizes);
        missing_types &= ~(1U << found.type);
    }
    for (; missing_types; missing_types &= missing_types - 1)
        for (const workload_case *each = family->cases; each->name; each++)
            if (case_is_wanted(wanted, each))
                add_derived(wanted, family, each, __builtin_ctz(missing_types), list);
}

static wt_status add_spec(const selection *wanted, target_list *list) {
    if (!wanted->families.names[0] || wanted->families.names[1])
        return wt_fail(WT_BAD_ARGUMENT, "--spec needs one family, as in: tune reduce --spec 'op=max type=f64'");
    for (uint32_t types = wanted->types ? wanted->types : 1; types; types &= types - 1) {
        const wt_type_info *type = wt_type_of(__builtin_ctz(types));
        char spec[SPEC_SIZE];
        described_case found;
        if (snprintf(spec, sizeof spec, "%s%s%s", type ? "type=" : "", type ? type->name : "", wanted->spec) >=
            SPEC_SIZE)
            return wt_fail(WT_BAD_ARGUMENT, "--spec is too long: it has room for about %d characters", SPEC_SIZE);
        WT_TRY(describe(wanted, workload_named(wanted->families.names[0]), spec, &found));
        if (type && found.type != __builtin_ctz(types))
            return wt_fail(WT_BAD_ARGUMENT, "--spec names another type than %s", type->name);
        add_spec_case(list, &found, "", wanted->sizes);
    }
    return WT_OK;
}

static bool family_is_wanted(const selection *wanted, int family) {
    return has_family(&wanted->families, workloads[family]->name);
}

static wt_status check_pattern(const selection *wanted, const char *pattern) {
    wt_set_message("no case matches '%.64s'; there are", pattern);
    for (int family = 0; workloads[family]; family++) {
        for (const workload_case *each = workloads[family]->cases; family_is_wanted(wanted, family) && each->name;
             each++) {
            if (each->role == CASE_UNTUNED)
                continue;
            if (fnmatch(pattern, each->name, FNM_CASEFOLD) == 0)
                return WT_OK;
            wt_set_message("%s %s", wt_message(), each->name);
        }
    }
    return WT_BAD_ARGUMENT;
}

/* The code lies in the recording, which outlasts the job. */
static wt_status add_recorded(const workload *recorded, target_list *list) {
    job *work;
    wt_problem problem;
    described_case found;
    WT_TRY(describe_spec(recorded, "", SAMPLE_COUNT, &work, &problem));
    WT_TRY(describe_job(&(selection){0}, work, "", &found));
    target_take_code(add_case(list, &found, recorded->cases->name, 0), &problem);
    return WT_OK;
}

wt_status targets_of_cases(const selection *wanted, target_list *list) {
    if (wanted->recorded)
        return add_recorded(wanted->recorded, list);
    if (*wanted->spec)
        return add_spec(wanted, list);
    for (int k = 0; k < wanted->case_count; k++)
        WT_TRY(check_pattern(wanted, wanted->cases[k]));
    for (int family = 0; workloads[family]; family++)
        if (family_is_wanted(wanted, family))
            add_family(wanted, workloads[family], list);
    return list->count ? WT_OK : wt_fail(WT_BAD_ARGUMENT, "no case fits: %s", wt_message());
}

/* A problem's text is a spec, and the job of that spec must have that very problem. */
static wt_status describe_observed(const selection *wanted, const wt_problem *problem, described_case *found) {
    job *work;
    WT_TRY(job_create_observed(workload_named(problem->family), problem, SAMPLE_COUNT, DATA_SEED, &work));
    WT_TRY(describe_job(wanted, work, problem->text, found));
    return strcmp(found->key.problem, problem->text) == 0 ? WT_OK
                                                          : wt_fail(WT_BAD_ARGUMENT, "no workload makes that call");
}

/* Returns false for a problem that no run could tune. The user's data may be what does not fit, or memory may be short.
 */
static bool add_observed(const selection *wanted, const observed_record *observed, target_list *list) {
    const wt_problem problem = observed_problem(observed);
    if (!workload_named(problem.family) && strstr(problem.text, "edition=")) {
        progress_warn("to tune %s %s, name its folder: tune ./FOLDER --observed", problem.family, problem.text);
        return true;
    }
    described_case found;
    const wt_status status = describe_observed(wanted, &problem, &found);
    if (status != WT_OK)
        progress_warn("cannot tune %s %s: %s", problem.family, problem.text, wt_message());
    else if (!wanted->types || wanted->types >> found.type & 1)
        target_take_code(add_case(list, &found, "", size_bit(problem.size_class)), &problem);
    return status != WT_BAD_ARGUMENT || wanted->input.path;
}

wt_status targets_of_observed(const selection *wanted, records *database, const wt_device *device, target_list *list) {
    observed_record *observed;
    size_t count;
    WT_TRY(records_observed(database, device, &observed, &count));
    wt_status status = records_begin(database);
    for (const observed_record *each = observed; each < observed + count && status == WT_OK; each++) {
        const record_key *key = &each->key;
        if (has_family(&wanted->families, key->family) &&
            (!wanted->sizes || wanted->sizes & size_bit(key->size_class)) && !add_observed(wanted, each, list))
            status =
                records_clear_observed(database, device, &(record_filter){key->family, key->problem, key->size_class});
    }
    records_free_observed(observed, count);
    return records_end(database, status);
}

void targets_keep_shard(target_list *list, int shard, int shards, bool by_hash) {
    int kept = 0;
    for (int k = 0; k < list->count; k++) {
        const char *problem = list->items[k].key.problem;
        const uint64_t place = by_hash ? wt_hash_bytes(problem, strlen(problem)).low : (uint64_t)k;
        if ((int)(place % (uint64_t)shards) == shard - 1)
            list->items[kept++] = list->items[k];
        else
            target_release(&list->items[k]);
    }
    list->count = kept;
}
