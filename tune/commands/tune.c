/* `tune [FAMILY...]`: the options of the search. */
#include "tune/cli/command.h"
#include "tune/cli/parse.h"
#include "tune/cli/pool.h"
#include "tune/search/run.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_SHARDS = 100000, DEFAULT_TIMEOUT = 5 };
enum {
    KEY_SPEC = 0x100,
    KEY_CALL,
    KEY_OBSERVED,
    KEY_SHARD,
    KEY_EXHAUSTIVE,
    KEY_POLICIES,
    KEY_FRESH,
    KEY_PORTABLE,
    KEY_SEED,
    KEY_TIMEOUT
};

static const struct argp_option options[] = {
    {NULL, 0, NULL, 0, "What to tune (default: every case of every family):", 1},
    {"type", 't', "TYPES", 0, "Item types, such as i32 or u8,f16", 0},
    {"case", 'c', "NAMES", 0, "Cases by name; * and ? match as in the shell", 0},
    {"spec", KEY_SPEC, "FIELDS", 0, "A case of your own, such as 'op=max type=f64'", 0},
    {"sizes", 's', "COUNTS", 0, "Item counts, such as 4096,1M,2^24 or 1M..16M (default: eight from 2^10 to 2^28)", 0},
    {"input", 'i', "FILE", 0, "Time on your own data: a .npy file, or a raw one with --type", 0},
    {"observed", KEY_OBSERVED, NULL, 0, "The problems that your programs had no tuned policy for", 0},
    {"call", KEY_CALL, "FILE", OPTION_HIDDEN, "A call that wt_tune_next_call recorded", 0},
    {"shard", KEY_SHARD, "I/N", 0, "The Ith of N parts of the problems, counting from 1", 0},
    {NULL, 0, NULL, 0, "How to search:", 2},
    {"budget", 'b', "TIME", 0, "How long to take, such as 30s (default: 15s a problem, under 5m in all)", 0},
    {"exhaustive", KEY_EXHAUSTIVE, NULL, 0, "Go on until every policy is tried, or --budget is spent", 0},
    {"policies", KEY_POLICIES, "PATTERN", 0, "Try only the new policies that match, such as '*threads=256*'", 0},
    {"fresh", KEY_FRESH, NULL, 0, "Measure again what earlier runs measured", 0},
    {"portable", KEY_PORTABLE, NULL, 0, "Keep kernels to the instructions of sm_75; give --database too", 0},
    {"seed", KEY_SEED, "N", 0, "Seeds the search's random choices", 0},
    {"timeout", KEY_TIMEOUT, "TIME", 0, "When a candidate is taken never to end (default: 5s)", 0},
    {"jobs", 'j', "N", 0, "Compiling processes (default: all the cores but two)", 0},
    {"verbose", 'v', NULL, 0, "Also show the runners-up, each variant's best, the default, the floor and every failure",
     0},
    {0}};

static wt_status add_type(void *context, const char *name) {
    wt_type type;
    WT_TRY(parse_type(name, &type));
    ((selection *)context)->types |= 1U << type;
    return WT_OK;
}

static wt_status add_case(void *context, const char *pattern) {
    selection *wanted = context;
    if (wanted->case_count == MAX_PATTERNS)
        return wt_fail(WT_BAD_ARGUMENT, "there are more than %d names; use a pattern", MAX_PATTERNS);
    snprintf(wanted->cases[wanted->case_count++], WT_RECORD_SIZE, "%s", pattern);
    return WT_OK;
}

static wt_status parse_shard(const char *text, run_settings *settings) {
    const char *slash = strchr(text, '/');
    char part[MAX_VALUE_LENGTH + 1];
    snprintf(part, sizeof part, "%.*s", slash ? (int)(slash - text) : 0, text);
    if (!slash || parse_number(slash + 1, 1, MAX_SHARDS, &settings->shards) != WT_OK ||
        parse_number(part, 1, settings->shards, &settings->shard) != WT_OK)
        return wt_fail(WT_BAD_ARGUMENT, "'%.64s' is not I/N with I from 1 to N, such as 2/8", text);
    return WT_OK;
}

static void check_together(struct argp_state *state, run_settings *settings) {
    selection *wanted = &settings->wanted;
    if (settings->observed + (*wanted->spec != 0) + (wanted->case_count != 0) > 1)
        argp_error(state, "give only one of --case, --spec and --observed");
    if (wanted->input.path)
        check_option(state, "--input", input_settle_type(&wanted->input, &wanted->types));
}

static error_t parse_selection(int key, char *arg, struct argp_state *state) {
    run_settings *settings = state->input;
    selection *wanted = &settings->wanted;
    switch (key) {
    case ARGP_KEY_ARG:
        if (*arg && command_named(arg))
            argp_error(state, "a command comes first, as in `tune %s ...`", arg);
        if (add_families(&wanted->families, arg) != WT_OK)
            argp_error(state, "%s%s", wt_message(),
                       state->arg_num || access(arg, F_OK) == 0 || strchr(arg, '/') ? ""
                                                                                    : ". Nor is there such a command");
        return 0;
    case 't':
        check_option(state, "--type", parse_list(arg, add_type, wanted));
        return 0;
    case 'c':
        check_option(state, "--case", parse_list(arg, add_case, wanted));
        return 0;
    case 's':
        check_option(state, "--sizes", parse_sizes(arg, &wanted->sizes));
        return 0;
    case 'i':
        check_once(state, "--input", wanted->input.path);
        check_option(state, "--input", input_describe(arg, &wanted->input));
        return 0;
    case KEY_SHARD:
        check_option(state, "--shard", parse_shard(arg, settings));
        return 0;
    case KEY_SPEC:
        check_once(state, "--spec", *wanted->spec);
        check_option(state, "--spec", add_fields(wanted->spec, arg));
        return 0;
    case KEY_CALL:
        check_option(state, "--call", workload_open_recording(arg, &wanted->recorded));
        return 0;
    case KEY_OBSERVED:
        settings->observed = true;
        return 0;
    case ARGP_KEY_END:
        check_together(state, settings);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static error_t parse_option(int key, char *arg, struct argp_state *state) {
    run_settings *settings = state->input;
    switch (key) {
    case 'b':
        check_option(state, "--budget", parse_duration(arg, &settings->budget));
        return 0;
    case KEY_TIMEOUT:
        check_option(state, "--timeout", parse_duration(arg, &settings->timeout));
        return 0;
    case KEY_SEED:
        check_option(state, "--seed", parse_count(arg, &settings->seed));
        return 0;
    case 'j':
        check_option(state, "--jobs", parse_number(arg, 1, POOL_MAX_SIZE, &settings->jobs));
        return 0;
    case KEY_POLICIES:
        check_once(state, "--policies", settings->policies);
        settings->policies = arg;
        return 0;
    case KEY_EXHAUSTIVE:
        settings->exhaustive = true;
        return 0;
    case KEY_FRESH:
        settings->fresh = true;
        return 0;
    case KEY_PORTABLE:
        wt_limit_instructions(PORTABLE_ARCH);
        settings->portable = true;
        return 0;
    case 'v':
        settings->verbose = true;
        return 0;
    default:
        return parse_selection(key, arg, state);
    }
}

/* Puts the other commands ahead of the examples. */
static char *add_commands(int key, const char *text, void *input) {
    (void)input;
    if (key != ARGP_KEY_HELP_POST_DOC)
        return (char *)text;
    char *commands = list_commands(), *whole;
    if (!commands || asprintf(&whole, "Other commands, each with its own --help:\n%s\n%s", commands, text) < 0)
        whole = (char *)text;
    free(commands);
    return whole;
}

static const struct argp parser = {
    .options = options,
    .parser = parse_option,
    .args_doc = "[FAMILY|./FOLDER...]",
    .help_filter = add_commands,
    .doc = "Find the fastest kernels for this GPU, and store them for every program that uses warptune.\v"
           "Examples:\n"
           "  tune                                  everything, within five minutes\n"
           "  tune reduce --type f32 --budget 30s   one family and type\n"
           "  tune scan --sizes 4096,2^24           two sizes\n"
           "  tune histogram --input frame.npy      on your own data\n"
           "  tune ./blur --budget 30s              your own kernel: see `tune new`\n"
           "  tune --observed                       what your programs have called\n\n"
           "Exit codes: 0 done, 1 failed, 2 bad option or input, 3 no GPU, driver or NVRTC, 4 the database cannot be "
           "used, 5 a report found a regression, 130 interrupted."};

static int run(int argc, char **argv) {
    run_settings settings = {.shard = 1, .shards = 1, .timeout = DEFAULT_TIMEOUT};
    shared_options shared;
    parse_command(&parser, OPTION_DATABASE | OPTION_CACHE | OPTION_DEVICE | OPTION_JSON, argc, argv, &settings,
                  &shared);
    if (settings.portable && !shared.library.database)
        return exit_code(
            wt_fail(WT_BAD_ARGUMENT, "--portable needs --database, so that your programs do not get its winners"));
    settings.library = shared.library;
    settings.gpu = shared.gpu;
    settings.json = shared.json;
    const wt_status status = run_tuner(&settings);
    const int code = exit_code(status);
    return status == RUN_INTERRUPTED ? EXIT_INTERRUPTED : code;
}
COMMAND("", NULL, run);
