/* `tune explain`: says which policy a call would get, where that came from, and what speaks for it. */
#include "runtime/plan/choice.h"
#include "tune/cli/json.h"
#include "tune/cli/progress.h"
#include "tune/cli/subject.h"
#include "tune/records/records.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PASSED_OVER = 5, MAX_RIVALS = 5, TEXT_SIZE = 1024 };

typedef struct explanation {
    wt_device device;
    wt_problem problem;
    wt_choice choice;
    char default_policy[WT_RECORD_SIZE];
    char hash[WT_HASH_TEXT_SIZE];
    wt_geometry geometry;
    char *steps;
    const char *compiled_in; /* NULL if a call would have to compile it */
    struct {
        char policy[WT_RECORD_SIZE], origin[TEXT_SIZE], why[TEXT_SIZE];
    } passed_over[MAX_PASSED_OVER];
    int passed_over_count;
    record_key tuned_for;   /* its size class is 0 for the default rule */
    policy_record measured; /* its cold time is 0 if this device has no record of the choice */
    trial_record *trials;   /* those that worked and are not stale come first, the fastest at the front */
    size_t trial_count, usable, stale;
} explanation;

static error_t share_input(int key, char *arg, struct argp_state *state) {
    (void)arg;
    if (key != ARGP_KEY_INIT)
        return ARGP_ERR_UNKNOWN;
    state->child_inputs[0] = state->input;
    return 0;
}

static const struct argp parser = {
    .parser = share_input,
    .args_doc = "FAMILY",
    .children = (const struct argp_child[]){{.argp = &call_parser}, {0}},
    .doc = "Say which policy a call would get, where it came from and why. With --arch it needs no GPU.\vExamples:\n"
           "  tune explain reduce --type u8 --count 1M\n"
           "  tune explain reduce --type f32 --op argmax --count 2^28 --json\n"
           "  tune explain histogram --type f32 --set bins=4096 --arch sm_90",
};

/* Follows wt_choose, and keeps the reasons that a call only logs. */
static bool follow_choice(void *context, const wt_stored_policy *stored) {
    explanation *all = context;
    const wt_problem to_fit = wt_problem_to_fit(stored, all->problem);
    if (wt_check_policy(&to_fit, &all->device, stored->policy) == WT_OK) {
        all->tuned_for = record_key_of(&all->problem);
        all->tuned_for.size_class = stored->size_class;
        snprintf(all->tuned_for.problem, sizeof all->tuned_for.problem, "%s", stored->problem);
        return true;
    }
    if (all->passed_over_count < MAX_PASSED_OVER) {
        const int k = all->passed_over_count++;
        snprintf(all->passed_over[k].policy, WT_RECORD_SIZE, "%s", stored->policy);
        snprintf(all->passed_over[k].origin, TEXT_SIZE, "%s, at 2^%d items", stored->origin, stored->size_class);
        snprintf(all->passed_over[k].why, TEXT_SIZE, "%s", wt_message());
    }
    return false;
}

static wt_status find_choice(const wt_store *store, explanation *all) {
    WT_TRY(wt_choose(store, &all->device, &all->problem, NULL, NULL, &all->choice));
    WT_TRY(wt_default_policy(&all->problem, &all->device, all->default_policy));
    wt_visit_policies(store, &all->device, &all->problem, follow_choice, all);
    wt_kernel kernel;
    WT_TRY(wt_generate(&all->problem, &all->device, all->choice.policy, &kernel));
    free(kernel.source);
    wt_hash_text(kernel.hash, all->hash);
    all->geometry = kernel.geometry;
    wt_image image = {0};
    all->compiled_in = wt_find_image(store, kernel.hash, &image);
    free(image.bytes);
    return wt_show_steps(&all->problem, &all->device, all->choice.policy, &all->steps);
}

static bool is_usable(const trial_record *trial) {
    return trial->outcome == TRIAL_OK && !trial->stale && trial->cold_us > 0;
}

static int fastest_first(const void *left, const void *right) {
    const trial_record *a = left, *b = right;
    if (is_usable(a) != is_usable(b))
        return is_usable(a) ? -1 : 1;
    return (a->cold_us > b->cold_us) - (a->cold_us < b->cold_us);
}

static wt_status find_evidence(records *source, explanation *all) {
    const record_key key = all->tuned_for.size_class ? all->tuned_for : record_key_of(&all->problem);
    const record_filter filter = {key.family, key.problem, key.size_class};
    policy_record *stored = NULL;
    size_t count = 0;
    WT_TRY(records_policies(source, &all->device, &filter, &stored, &count));
    if (count && strcmp(stored->policy, all->choice.policy) == 0)
        all->measured = *stored;
    free(stored);
    if (all->trial_count)
        return WT_OK;
    WT_TRY(records_trials(source, &all->device, &filter, &all->trials, &all->trial_count));
    if (all->trial_count)
        qsort(all->trials, all->trial_count, sizeof *all->trials, fastest_first);
    for (size_t k = 0; k < all->trial_count; k++) {
        all->usable += is_usable(&all->trials[k]);
        all->stale += all->trials[k].stale;
    }
    return WT_OK;
}

/* A call does without a database or an export that it cannot read, so those are warnings. */
static wt_status gather_evidence(const wt_store *store, explanation *all) {
    records *source = NULL;
    if (records_open(store->database, RECORDS_READ, &source) != WT_OK || find_evidence(source, all) != WT_OK)
        progress_warn("calls do without a database: %s", wt_message());
    records_close(source);
    WT_TRY(records_load(NULL, 0, &source));
    records_add_exports(source, store);
    const wt_status status = all->choice.tuned_here && !all->measured.cold_us ? find_evidence(source, all) : WT_OK;
    records_close(source);
    return status;
}

static void print_evidence(const explanation *all) {
    const policy_record *measured = &all->measured;
    if (measured->cold_us > 0) {
        printf("measured     %.2f us cold at 2^%d items", measured->cold_us, measured->key.size_class);
        if (measured->default_cold_us > 0)
            printf("; the default took %.2f", measured->default_cold_us);
        if (measured->floor_cold_us > 0)
            printf("; the floor is %.2f", measured->floor_cold_us);
        putchar('\n');
    }
    if (all->trial_count)
        printf("trials       %zu, of which %zu are stale and %zu failed\n", all->trial_count, all->stale,
               all->trial_count - all->usable - all->stale);
    for (size_t k = 0; k < all->usable && k < MAX_RIVALS; k++)
        printf("%-12s %.2f us  %s\n", k ? "" : "fastest", all->trials[k].cold_us, all->trials[k].policy);
    for (int k = 0; k < all->passed_over_count; k++)
        printf("passed over  %s\n             from %s\n             since %s\n", all->passed_over[k].policy,
               all->passed_over[k].origin, all->passed_over[k].why);
}

/* Only a program has its own code, so the command line cannot name such a problem. */
static void print_advice(const explanation *all) {
    if (all->choice.tuned_here)
        return;
    const wt_family *folder = wt_family_of(&all->problem);
    fputs("\nThis problem is not tuned on this device near this size. To tune it", stdout);
    if (!folder && strstr(all->problem.text, "code="))
        puts(", call wt_tune_next_call in your program, just before the call. For most\n"
             "calls without params, it is enough to run your program and then\n  tune --observed");
    else if (folder)
        printf(":\n  tune '%s/' --spec '%s' --sizes 2^%d\n", folder->folder, all->problem.text,
               all->problem.size_class);
    else
        printf(":\n  tune %s --spec '%s' --sizes 2^%d\n", all->problem.family, all->problem.text,
               all->problem.size_class);
}

static void print_text(const explanation *all) {
    printf("device       %s (sm_%d, %d SMs)\n", *all->device.name ? all->device.name : "a typical one",
           all->device.arch, all->device.sm_count);
    printf("problem      %s %s\n", all->problem.family, all->problem.text);
    printf("size class   2^%d items\n", all->problem.size_class);
    printf("policy       %s\n", all->choice.policy);
    printf("from         %s\n", all->choice.reason);
    if (all->tuned_for.size_class)
        printf("default      %s\n", all->default_policy);
    for (const char *step = all->steps; *step; step = strchr(step, '\n') + 1)
        printf("%-12s %.*s\n", step == all->steps ? "launch" : "", (int)strcspn(step, "\n"), step);
    printf("kernel       %s, %s%s\n", all->hash, all->compiled_in ? "in " : "which the first call will compile",
           all->compiled_in ? all->compiled_in : "");
    print_evidence(all);
    print_advice(all);
}

/* Both give the arguments of a call of SQLite's json_array. */
static char *list_passed_over(const explanation *all) {
    sqlite3_str *list = sqlite3_str_new(NULL);
    for (int k = 0; k < all->passed_over_count; k++)
        sqlite3_str_appendf(list, "%sjson_object('policy', %Q, 'from', %Q, 'why', %Q)", k ? "," : "",
                            all->passed_over[k].policy, all->passed_over[k].origin, all->passed_over[k].why);
    return sqlite3_str_finish(list);
}

static char *list_rivals(const explanation *all) {
    sqlite3_str *list = sqlite3_str_new(NULL);
    for (size_t k = 0; k < all->usable && k < MAX_RIVALS; k++)
        sqlite3_str_appendf(list, "%sjson_object('policy', %Q, 'cold_us', %.4f)", k ? "," : "", all->trials[k].policy,
                            all->trials[k].cold_us);
    return sqlite3_str_finish(list);
}

static wt_status print_as_json(const explanation *all) {
    return print_json(
        NULL,
        "SELECT json_object('device', json_object('name', nullif(%Q, ''), 'arch', %d, 'sm_count', %d), 'family', %Q,"
        " 'problem', %Q, 'size_class', %d, 'policy', %Q, 'from', %Q, 'tuned_here', json(%Q), 'default_policy', %Q,"
        " 'threads', %lld, 'tile_items', %lld, 'kernel', %Q, 'compiled_in', %Q, 'cold_us', nullif(%.4f, 0),"
        " 'default_cold_us', nullif(%.4f, 0), 'floor_cold_us', nullif(%.4f, 0), 'trials', %d, 'stale_trials', %d,"
        " 'failed_trials', %d, 'fastest', json_array(%z), 'passed_over', json_array(%z))",
        all->device.name, all->device.arch, all->device.sm_count, all->problem.family, all->problem.text,
        all->problem.size_class, all->choice.policy, all->choice.reason, all->choice.tuned_here ? "true" : "false",
        all->default_policy, (long long)all->geometry.threads, (long long)all->geometry.tile_items, all->hash,
        all->compiled_in, all->measured.cold_us, all->measured.default_cold_us, all->measured.floor_cold_us,
        (int)all->trial_count, (int)all->stale, (int)(all->trial_count - all->usable - all->stale), list_rivals(all),
        list_passed_over(all));
}

static wt_status explain(const shared_options *shared, explanation *all) {
    WT_TRY(find_device(shared, &all->device));
    wt_store store;
    WT_TRY(wt_store_init(&store, &shared->library));
    wt_status status = find_choice(&store, all);
    if (status == WT_OK)
        status = gather_evidence(&store, all);
    wt_store_release(&store);
    WT_TRY(status);
    if (shared->json)
        return print_as_json(all);
    print_text(all);
    return WT_OK;
}

static int run(int argc, char **argv) {
    call_options options;
    shared_options shared;
    parse_command(&parser, OPTION_DATABASE | OPTION_CACHE | OPTION_DEVICE | OPTION_ARCH | OPTION_JSON, argc, argv,
                  &options, &shared);
    explanation all = {0};
    job *owner = NULL;
    wt_status status = describe_call(&options, &owner, &all.problem);
    if (status == WT_OK) {
        status = explain(&shared, &all);
        job_destroy(owner);
    }
    free(all.steps);
    free(all.trials);
    return exit_code(status);
}
COMMAND("explain", "Say which policy a call would get, and why", run);
