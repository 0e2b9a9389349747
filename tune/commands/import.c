/* `tune import`: merges exports into the database. */
#include "tune/cli/command.h"
#include "tune/cli/json.h"
#include "tune/cli/parse.h"
#include "tune/records/records.h"

typedef struct import_options {
    const char *const *files;
    size_t file_count;
    bool check;
} import_options;

static error_t parse_option(int key, char *arg, struct argp_state *state) {
    (void)arg;
    import_options *options = state->input;
    if (key == 'c') {
        options->check = true;
    } else if (key == ARGP_KEY_ARGS) {
        options->files = (const char *const *)state->argv + state->next;
        options->file_count = (size_t)(state->argc - state->next);
    } else if (key == ARGP_KEY_NO_ARGS) {
        argp_error(state, "name the files to import, or - for the standard input");
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const struct argp parser = {
    .options = (const struct argp_option[]){{"check", 'c', NULL, 0, "Check the files, and change nothing", 0}, {0}},
    .parser = parse_option,
    .args_doc = "FILE...",
    .doc = "Merge what `tune export` wrote into the database: all of the files, or none if one is bad. Of two policies "
           "for one problem, size and device, the one tuned later stays. A file may have up to 64 MiB.\vExamples:\n"
           "  tune import results.json\n"
           "  tune import shard-*.json\n"
           "  ssh gpu-node tune export | tune import -",
};

static wt_status print_counts(const import_counts *counts, bool checked, bool json) {
    const long long policies = counts->policies, trials = counts->trials;
    const long long new_policies = checked ? 0 : counts->new_policies, new_trials = checked ? 0 : counts->new_trials;
    if (json)
        return print_json(
            NULL, "SELECT json_object('policies', %lld, 'trials', %lld, 'new_policies', %lld, 'new_trials', %lld)",
            policies, trials, new_policies, new_trials);
    if (checked)
        printf("Checked %lld %s and %lld %s.\n", COUNTED(policies, "policy", "policies"),
               COUNTED(trials, "trial", "trials"));
    else
        printf("Took %lld of %lld %s and %lld of %lld %s%s.\n", new_policies, COUNTED(policies, "policy", "policies"),
               new_trials, COUNTED(trials, "trial", "trials"),
               new_policies + new_trials < policies + trials ? "; the database has the others, or better ones" : "");
    return WT_OK;
}

static int run(int argc, char **argv) {
    import_options options = {0};
    shared_options shared;
    parse_command(&parser, OPTION_DATABASE | OPTION_JSON, argc, argv, &options, &shared);
    records *database = NULL;
    import_counts counts = {0};
    wt_status status = options.check ? records_load(NULL, 0, &database)
                                     : records_open_named(&shared.library, RECORDS_WRITE, &database);
    if (status == WT_OK && (status = records_import(database, options.files, options.file_count, &counts)) != WT_OK)
        wt_set_message("nothing was imported: %s", wt_message());
    if (status == WT_OK)
        status = print_counts(&counts, options.check, shared.json);
    records_close(database);
    return exit_code(status);
}
COMMAND("import", "Merge exported results into the database", run);
