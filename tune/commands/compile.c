/* `tune compile`: compiles the kernels that calls would need, into the cache or a bundle. */
#include "runtime/store/images.h"
#include "tune/cli/json.h"
#include "tune/cli/parse.h"
#include "tune/cli/pool.h"
#include "tune/cli/subject.h"
#include "tune/measure/timer.h"
#include "tune/records/inventory.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct compile_options {
    family_list families;
    const char *bundle;
    bool observed;
    double budget;
    int jobs;
} compile_options;

enum { KEY_BUNDLE = 0x100, KEY_OBSERVED, KEY_BUDGET };

static error_t parse_option(int key, char *arg, struct argp_state *state) {
    compile_options *options = state->input;
    if (key == KEY_BUNDLE && (!*arg || strchr(arg, ':')))
        argp_error(state, "--bundle: name a folder, with no colon, since WARPTUNE_POLICY_PATH must hold it");
    else if (key == KEY_BUNDLE)
        options->bundle = arg;
    else if (key == KEY_OBSERVED)
        options->observed = true;
    else if (key == KEY_BUDGET)
        check_option(state, "--budget", parse_duration(arg, &options->budget));
    else if (key == 'j')
        check_option(state, "--jobs", parse_number(arg, 1, POOL_MAX_SIZE, &options->jobs));
    else if (key == ARGP_KEY_ARG)
        check_option(state, "FAMILY", add_families(&options->families, arg));
    else if (key == ARGP_KEY_END && options->bundle && options->budget > 0)
        argp_error(state, "--budget would leave a --bundle with kernels missing");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {"bundle", KEY_BUNDLE, "FOLDER", 0, "Also put the kernels and the policies here, for WARPTUNE_POLICY_PATH",
             0},
            {"observed", KEY_OBSERVED, NULL, 0, "Only the problems that calls have had no tuned policy for", 0},
            {"budget", KEY_BUDGET, "TIME", 0, "Stop after this long, such as 60s; the next run goes on", 0},
            {"jobs", 'j', "N", 0, "How many compilers run at once (default: one for each core)", 0},
            {0}},
    .parser = parse_option,
    .args_doc = "[FAMILY...]",
    .doc = "Compile the stored and the default policies of every known problem, at every size, so that calls need not. "
           "With --arch it needs no GPU.\vExamples:\n"
           "  tune compile\n"
           "  tune compile reduce --arch sm_90 --budget 30s\n"
           "  tune compile --arch sm_90 --bundle app/kernels",
};

typedef struct kernel_job {
    wt_hash hash;
    const wt_problem *problem;
    char policy[WT_RECORD_SIZE];
} kernel_job;

typedef struct build {
    const compile_options *options;
    const wt_store *store;
    wt_store calls; /* the store as calls will see it; it owns nothing */
    compile_pool *pool;
    void *kernels; /* a tree of kernel_job */
    double deadline;
    bool unfinished;
    int compiled, cached, failed, problems;
} build;

static void report_failure(build *self, const wt_problem *problem, const char *policy) {
    fprintf(stderr, "tune compile: %s %s, %s: %s\n", problem->family, problem->text, policy, wt_message());
    self->failed++;
}

/* Frees the image's bytes. */
static wt_status deliver(build *self, wt_hash hash, wt_image image) {
    const wt_status status = self->options->bundle ? wt_write_image(self->options->bundle, true, hash, &image) : WT_OK;
    free(image.bytes);
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "%d kernels\r", self->compiled + self->cached);
    return status;
}

static wt_status collect(build *self) {
    const compiled_kernel done = pool_collect(self->pool);
    const kernel_job *kernel = done.tag;
    if (done.status == WT_COMPILE_FAILED) {
        report_failure(self, kernel->problem, kernel->policy);
        return WT_OK;
    }
    WT_TRY(done.status);
    self->compiled++;
    WT_TRY(deliver(self, kernel->hash, done.image));
    /* A compiler only logs that it could not keep its work, which here is all that was asked for. */
    wt_image kept = {0};
    const bool lost = !self->options->bundle && !wt_find_image(self->store, kernel->hash, &kept);
    free(kept.bytes);
    return lost ? wt_fail(WT_STORE_ERROR, "cannot write the cache %s: name another folder with --cache",
                          self->store->cache ? self->store->cache : "(HOME is not set)")
                : WT_OK;
}

static int by_hash(const void *left, const void *right) {
    return memcmp(left, right, sizeof(wt_hash));
}

static wt_status obtain(build *self, const wt_kernel *kernel, int arch, const wt_problem *problem, const char *policy) {
    if (tfind(&kernel->hash, &self->kernels, by_hash))
        return WT_OK;
    kernel_job *entry = malloc(sizeof *entry);
    if (entry)
        *entry = (kernel_job){kernel->hash, problem, ""};
    if (!entry || !tsearch(entry, &self->kernels, by_hash)) {
        free(entry);
        return wt_out_of_memory();
    }
    snprintf(entry->policy, sizeof entry->policy, "%s", policy);
    wt_image image;
    if (wt_find_image(self->store, kernel->hash, &image)) {
        self->cached++;
        return deliver(self, kernel->hash, image);
    }
    if (!pool_has_room(self->pool))
        WT_TRY(collect(self));
    return pool_submit(self->pool, kernel, arch, entry);
}

/* With no `store`, the default policies. */
static wt_status build_sizes(build *self, const wt_store *store, const wt_device *device, const wt_problem *known) {
    wt_problem problem = *known;
    wt_choice previous = {0};
    for (problem.size_class = WT_LEAST_SIZE_CLASS; problem.size_class <= WT_GREATEST_SIZE_CLASS; problem.size_class++) {
        self->unfinished = self->options->budget > 0 && timer_now_microseconds() > self->deadline;
        if (self->unfinished)
            break;
        wt_choice choice;
        wt_kernel kernel;
        wt_status status = wt_choose(store, device, &problem, NULL, NULL, &choice);
        if (status == WT_OK && strcmp(choice.policy, previous.policy) == 0)
            continue;
        if (status != WT_OK || wt_generate(&problem, device, choice.policy, &kernel) != WT_OK) {
            report_failure(self, known, "which has no kernel");
            break;
        }
        status = obtain(self, &kernel, device->arch, known, choice.policy);
        free(kernel.source);
        WT_TRY(status);
        previous = choice;
    }
    return WT_OK;
}

/* What calls would get comes before the defaults, since a budget may cut the work short. */
static wt_status build_all(build *self, const inventory *all) {
    for (int defaults = 0; defaults < 2; defaults++) {
        for (size_t k = 0; k < all->problem_count && !self->unfinished; k++) {
            const wt_problem *problem = &all->problems[k].problem;
            if (!has_family(&self->options->families, problem->family))
                continue;
            self->problems += !defaults;
            for (size_t device = 0; device < all->device_count; device++)
                WT_TRY(build_sizes(self, defaults ? NULL : &self->calls, &all->devices[device], problem));
        }
    }
    while (pool_pending(self->pool))
        WT_TRY(collect(self));
    return WT_OK;
}

/* Writes the database's policies into the bundle. From then on they are chosen as a program with nothing but the
 * bundle will choose them. */
static wt_status start_bundle(build *self, records *database) {
    const char *folder = self->options->bundle;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/bundle.json", folder);
    WT_TRY(wt_make_parents(path, 0755));
    struct stat facts;
    if (stat(folder, &facts) == 0 && !wt_is_trusted(&facts))
        return wt_fail(WT_BAD_ARGUMENT, "--bundle: another user can write %s, so calls would take no kernel from it",
                       folder);
    char *text = NULL;
    WT_TRY(records_export_text(database, &(export_options){.policies_only = true}, &text));
    const wt_status status = wt_replace_file(path, 0644, text, strlen(text));
    free(text);
    self->calls = (wt_store){.policy_path = (char *)folder, .shipped = self->store->shipped};
    return status;
}

static wt_status print_outcome(const build *self, const inventory *all, int arch, bool json) {
    const char *bundle = self->options->bundle, *folder = bundle ? bundle : self->store->cache;
    if (all->lacking_code)
        fputs("tune compile: left out tuned problems whose own code no program has run with this database\n", stderr);
    if (json)
        return print_json(NULL,
                          "SELECT json_object('arch', %d, 'folder', %Q, 'problems', %d, 'compiled', %d, 'cached', %d,"
                          " 'failed', %d, 'complete', json(%Q))",
                          arch, folder, self->problems, self->compiled, self->cached, self->failed,
                          self->unfinished || self->failed ? "false" : "true");
    printf("Compiled %d kernels for sm_%d and found %d compiled, for %d problems.\n", self->compiled, arch,
           self->cached, self->problems);
    for (size_t k = 0; k < all->device_count; k++)
        if (*all->devices[k].name)
            printf("  with the policies of %s (%d SMs)\n", all->devices[k].name, all->devices[k].sm_count);
    if (self->unfinished)
        puts("The budget ran out; another run goes on from here.");
    if (self->options->observed && !all->problem_count)
        puts("No call has been observed yet: run your program first.");
    if (bundle && !self->failed)
        printf("To use the bundle, set WARPTUNE_POLICY_PATH=%s\n", bundle);
    return WT_OK;
}

static wt_status compile(build *self, const shared_options *shared, const wt_device *device) {
    records *database = NULL;
    inventory all = {0};
    wt_status status = self->store->database ? records_open(self->store->database, RECORDS_READ, &database)
                                             : records_load(NULL, 0, &database);
    if (status == WT_OK && self->options->bundle)
        status = start_bundle(self, database);
    if (status == WT_OK)
        status = take_inventory(database, &self->calls, device, self->options->observed, &all);
    if (status == WT_OK)
        status = pool_create(&shared->library, self->options->jobs, &self->pool);
    if (status == WT_OK)
        status = build_all(self, &all);
    if (status == WT_OK)
        status = print_outcome(self, &all, device->arch, shared->json);
    if (status == WT_OK && self->failed)
        status = wt_fail(WT_COMPILE_FAILED, "%d kernels could not be made", self->failed);
    pool_destroy(self->pool);
    tdestroy(self->kernels, free);
    release_inventory(&all);
    records_close(database);
    return status;
}

static int run(int argc, char **argv) {
    compile_options options = {0};
    shared_options shared;
    parse_command(&parser, OPTION_DATABASE | OPTION_CACHE | OPTION_DEVICE | OPTION_ARCH | OPTION_JSON, argc, argv,
                  &options, &shared);
    const double deadline = timer_now_microseconds() + 1e6 * options.budget;
    wt_device device;
    wt_store store = {0};
    wt_status status = find_device(&shared, &device);
    if (status == WT_OK)
        status = wt_store_init(&store, &shared.library);
    if (status == WT_OK)
        status = compile(&(build){.options = &options, .store = &store, .calls = store, .deadline = deadline}, &shared,
                         &device);
    wt_store_release(&store);
    return exit_code(status);
}
COMMAND("compile", "Compile kernels ahead of time, into the cache or a bundle", run);
