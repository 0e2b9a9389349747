/* `tune export`: prints the database's results as JSON. */
#include "tune/cli/subject.h"
#include "tune/records/records.h"

#include <stdlib.h>
#include <string.h>

typedef struct export_command {
    export_options options;
    family_list families;
} export_command;

static error_t parse_option(int key, char *arg, struct argp_state *state) {
    export_command *wanted = state->input;
    check_once(state, "--gpu", key == 'g' && wanted->options.device);
    if (key == 'p')
        wanted->options.policies_only = true;
    else if (key == 'g')
        wanted->options.device = arg;
    else if (key == ARGP_KEY_ARG)
        check_option(state, "FAMILY", add_families(&wanted->families, arg));
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){{"policies", 'p', NULL, 0, "Leave out the trials, which calls never read", 0},
                                     {"gpu", 'g', "NAME", 0, "Only devices with NAME in their name", 0},
                                     {0}},
    .parser = parse_option,
    .args_doc = "[FAMILY...]",
    .doc = "Print the database's policies and trials as JSON: the same bytes for the same contents, and never anyone's "
           "code.\vExamples:\n"
           "  tune export >results.json\n"
           "  tune export reduce scan --gpu H200 >h200.json\n"
           "  tune export --policies >/usr/local/share/warptune/site.json",
};

static wt_status check_device(records *database, const char *part) {
    device_record *devices = NULL;
    size_t count = 0;
    WT_TRY(records_devices(database, &devices, &count));
    bool found = false;
    for (size_t k = 0; k < count; k++)
        found |= strcasestr(devices[k].device.name, part) != NULL;
    free(devices);
    return found
               ? WT_OK
               : wt_fail(WT_BAD_ARGUMENT, "--gpu: no tuned device has '%s' in its name; `tune list` shows them", part);
}

static wt_status print_export(const char *path, const export_options *options) {
    records *database = NULL;
    char *text = NULL;
    WT_TRY(records_open(path, RECORDS_READ, &database));
    wt_status status = options->device ? check_device(database, options->device) : WT_OK;
    if (status == WT_OK)
        status = records_export_text(database, options, &text);
    records_close(database);
    WT_TRY(status);
    if (!strstr(text, "\"problem\":"))
        fprintf(stderr, "tune export: the export is empty, since %s has no such results\n", path);
    fputs(text, stdout);
    free(text);
    return WT_OK;
}

static int run(int argc, char **argv) {
    export_command wanted = {0};
    shared_options shared;
    parse_command(&parser, OPTION_DATABASE | OPTION_JSON, argc, argv, &wanted, &shared);
    wanted.options.families = wanted.families.names;
    wt_store store = {0};
    wt_status status = wt_store_init(&store, &shared.library);
    if (status == WT_OK)
        status = print_export(store.database, &wanted.options);
    wt_store_release(&store);
    return exit_code(status);
}
COMMAND("export", "Print the results as JSON", run);
