/* `tune compile`: compiles the kernels that calls would need, into the cache or a bundle. */
#include "runtime/store/images.h"
#include "tune/cli/json.h"
#include "tune/cli/parse.h"
#include "tune/cli/pool.h"
#include "tune/cli/replace.h"
#include "tune/compile/build.h"

#include <stdlib.h>
#include <string.h>

typedef struct compile_options {
    build_settings build;
    bool observed;
} compile_options;

enum { KEY_BUNDLE = 0x100, KEY_OBSERVED, KEY_BUDGET };

static error_t parse_option(int key, char *arg, struct argp_state *state) {
    compile_options *options = state->input;
    if (key == KEY_BUNDLE && strchr(arg, ':'))
        argp_error(state, "--bundle: name a folder, with no colon, since WARPTUNE_POLICY_PATH must hold it");
    else if (key == KEY_BUNDLE)
        check_option(state, "--bundle", parse_path(arg, &options->build.bundle));
    else if (key == KEY_OBSERVED)
        options->observed = true;
    else if (key == KEY_BUDGET)
        check_option(state, "--budget", parse_duration(arg, &options->build.budget));
    else if (key == 'j')
        check_option(state, "--jobs", parse_number(arg, 1, POOL_MAX_SIZE, &options->build.jobs));
    else if (key == ARGP_KEY_ARG)
        check_option(state, "FAMILY", add_families(&options->build.families, arg));
    else if (key == ARGP_KEY_END && options->build.bundle && options->build.budget > 0)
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

/* Writes the database's policies into the bundle. */
static wt_status start_bundle(const char *folder, records *database) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/bundle.json", folder);
    WT_TRY(check_replaceable(path, EXPORT_START, "an export"));
    WT_TRY(wt_make_parents(path, 0755));
    struct stat facts;
    if (stat(folder, &facts) == 0 && !wt_is_trusted(&facts))
        return wt_fail(WT_BAD_ARGUMENT, "--bundle: another user can write %s, so calls would take no kernel from it",
                       folder);
    char *text = NULL;
    WT_TRY(records_export_text(database, &(export_options){.policies_only = true}, &text));
    const wt_status status = wt_replace_file(path, 0644, text, strlen(text));
    free(text);
    return status;
}

static wt_status print_outcome(const compile_options *options, const build_tally *tally, const inventory *all, int arch,
                               bool json) {
    const char *bundle = options->build.bundle, *folder = bundle ? bundle : options->build.cache->cache;
    if (all->lacking_code)
        fputs("tune compile: left out tuned problems whose own code no program has run with this database\n", stderr);
    if (json)
        return print_json(NULL,
                          "SELECT json_object('arch', %d, 'folder', %Q, 'problems', %d, 'compiled', %d, 'cached', %d,"
                          " 'failed', %d, 'complete', json(%Q))",
                          arch, folder, tally->problems, tally->compiled, tally->cached, tally->failed,
                          tally->unfinished || tally->failed ? "false" : "true");
    printf("Compiled %lld %s for sm_%d and found %d compiled, for %lld %s.\n",
           COUNTED(tally->compiled, "kernel", "kernels"), arch, tally->cached,
           COUNTED(tally->problems, "problem", "problems"));
    for (size_t k = 0; k < all->device_count; k++)
        if (*all->devices[k].name)
            printf("  with the policies of %s (%d SMs)\n", all->devices[k].name, all->devices[k].sm_count);
    if (tally->unfinished)
        puts("The budget ran out; another run goes on from here.");
    if (options->observed && !all->problem_count)
        puts("No call has been observed yet: run your program first.");
    char whole_path[PATH_MAX];
    if (bundle && !tally->failed && realpath(bundle, whole_path))
        printf("To use the bundle, set WARPTUNE_POLICY_PATH=%s\n", whole_path);
    return WT_OK;
}

static wt_status compile(compile_options options, const wt_store *store, const wt_device *device, bool json) {
    const char *bundle = options.build.bundle;
    /* A bundle's policies are chosen as a program with nothing but the bundle will choose them. */
    const wt_store of_bundle = {.policy_path = (char *)bundle, .shipped = store->shipped};
    options.build.cache = store;
    options.build.policies = bundle ? &of_bundle : store;
    records *database = NULL;
    inventory all = {0};
    build_tally tally = {0};
    wt_status status =
        store->database ? records_open(store->database, RECORDS_READ, &database) : records_load(NULL, 0, &database);
    if (status == WT_OK && bundle)
        status = start_bundle(bundle, database);
    if (status == WT_OK)
        status = take_inventory(database, options.build.policies, device, options.observed, &all);
    if (status == WT_OK)
        status = build_kernels(&options.build, &all, &tally);
    if (status == WT_OK)
        status = print_outcome(&options, &tally, &all, device->arch, json);
    if (status == WT_OK && tally.failed)
        status = wt_fail(WT_COMPILE_FAILED, "%lld %s could not be made", COUNTED(tally.failed, "kernel", "kernels"));
    release_inventory(&all);
    records_close(database);
    return status;
}

static int run(int argc, char **argv) {
    compile_options options = {0};
    shared_options shared;
    parse_command(&parser, OPTION_DATABASE | OPTION_CACHE | OPTION_DEVICE | OPTION_ARCH | OPTION_JSON, argc, argv,
                  &options, &shared);
    options.build.library = shared.library;
    wt_device device;
    wt_store store = {0};
    wt_status status = find_device(&shared, &device);
    if (status == WT_OK)
        status = wt_store_init(&store, &shared.library);
    if (status == WT_OK)
        status = compile(options, &store, &device, shared.json);
    wt_store_release(&store);
    return exit_code(status);
}
COMMAND("compile", "Compile kernels ahead of time, into the cache or a bundle", run);
