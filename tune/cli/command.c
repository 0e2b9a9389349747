/* Finds the command to run, parses the options that commands share, and turns statuses into exit codes. */
#include "tune/cli/command.h"

#include "runtime/store/files.h"
#include "tune/cli/parse.h"

#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

extern const command *const first_command[] __asm__("__start_commands") __attribute__((weak));
extern const command *const end_of_commands[] __asm__("__stop_commands") __attribute__((weak));

const command *command_named(const char *name) {
    for (const command *const *each = first_command; each < end_of_commands; each++)
        if (strcasecmp((*each)->name, name) == 0)
            return *each;
    return NULL;
}

char *list_commands(void) {
    char *text = NULL;
    size_t size;
    FILE *list = open_memstream(&text, &size);
    if (!list)
        return NULL;
    for (const command *const *each = first_command; each < end_of_commands; each++)
        if ((*each)->summary)
            fprintf(list, "  tune %-9s %s\n", (*each)->name, (*each)->summary);
    fclose(list);
    return text;
}

int run_command(int argc, char **argv) {
    static char name[64];
    const command *chosen = argc > 1 && *argv[1] ? command_named(argv[1]) : NULL;
    if (chosen) {
        argc--;
        argv++;
    } else if (!(chosen = command_named(""))) {
        return exit_code(wt_fail(WT_BAD_ARGUMENT, "name a command"));
    }
    snprintf(name, sizeof name, "tune%s%s", *chosen->name ? " " : "", chosen->name);
    argv[0] = program_invocation_short_name = name;
    /* A write past `ulimit -f` then fails with a cause that can be named. */
    signal(SIGXFSZ, SIG_IGN);
    const int code = chosen->run(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout))
        return exit_code(wt_fail(WT_INTERNAL_ERROR, "cannot write the output: %s", wt_write_failure(errno)));
    return code;
}

int exit_code(wt_status status) {
    if (status == WT_OK)
        return EXIT_SUCCESS;
    fprintf(stderr, "%s: %s\n", program_invocation_short_name, wt_message());
    switch (status) {
    case WT_BAD_ARGUMENT:
        return EXIT_BAD_INPUT;
    case WT_NO_DRIVER:
    case WT_NO_DEVICE:
    case WT_NO_COMPILER:
        return EXIT_NO_GPU;
    case WT_STORE_ERROR:
        return EXIT_STORE;
    default:
        return EXIT_FAILED;
    }
}

void check_option(struct argp_state *state, const char *option, wt_status status) {
    if (status != WT_OK)
        argp_error(state, "%s: %s", option, wt_message());
}

void check_once(struct argp_state *state, const char *option, bool given_before) {
    if (given_before)
        argp_error(state, "%s is given twice, and takes one value: run the command once for each", option);
}

enum { SHARED_KEYS = 0x7000, SHARED_COUNT = 6, KEY_SMS = SHARED_KEYS + 0x100 + OPTION_DEVICE };

static const struct argp_option shared_list[SHARED_COUNT] = {
    {"database", SHARED_KEYS + OPTION_DATABASE, "FILE", 0,
     "The tuning database (default: WARPTUNE_DB, or in the XDG data folder)", 0},
    {"cache", SHARED_KEYS + OPTION_CACHE, "FOLDER", 0,
     "The kernel cache (default: WARPTUNE_CACHE, or in the XDG cache folder)", 0},
    {"device", SHARED_KEYS + OPTION_DEVICE, "N", 0, "Which GPU, counting from 0", 0},
    {"sms", KEY_SMS, "N", 0, "Use a share of the GPU with so many SMs (a green context)", 0},
    {"arch", SHARED_KEYS + OPTION_ARCH, "sm_NN", 0, "An architecture, in place of a GPU", 0},
    {"json", SHARED_KEYS + OPTION_JSON, NULL, 0, "Print the result as JSON", 0},
};

static error_t parse_shared(int key, char *arg, struct argp_state *state) {
    shared_options *shared = state->input;
    switch (key) {
    case SHARED_KEYS + OPTION_DATABASE:
        check_option(state, "--database", parse_path(arg, &shared->library.database));
        return 0;
    case SHARED_KEYS + OPTION_CACHE:
        check_option(state, "--cache", parse_path(arg, &shared->library.cache));
        return 0;
    case SHARED_KEYS + OPTION_DEVICE:
        check_option(state, "--device", parse_number(arg, 0, INT_MAX, &shared->gpu.ordinal));
        return 0;
    case KEY_SMS:
        check_option(state, "--sms", parse_number(arg, 1, INT_MAX, &shared->gpu.sms));
        return 0;
    case SHARED_KEYS + OPTION_ARCH:
        check_once(state, "--arch", shared->arch);
        check_option(state, "--arch", parse_arch(arg, &shared->arch));
        return 0;
    case ARGP_KEY_END:
        if (shared->arch && shared->gpu.sms)
            argp_error(state, "--sms takes a share of a real GPU, so it does not go with --arch");
        return 0;
    case 'h':
        argp_state_help(state, stdout, ARGP_HELP_STD_HELP);
        return 0;
    case SHARED_KEYS + OPTION_JSON:
        shared->json = true;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

/* Hands each of the two child parsers its input. */
static error_t share_inputs(int key, char *arg, struct argp_state *state) {
    (void)arg;
    if (key != ARGP_KEY_INIT)
        return ARGP_ERR_UNKNOWN;
    void **inputs = (void **)state->input;
    state->child_inputs[0] = inputs[0];
    state->child_inputs[1] = inputs[1];
    return 0;
}

/* A shell expands `--out ~/report`, but not `--out=~/report`, which is how the help writes options. */
static void expand_homes(int argc, char **argv) {
    for (int k = 1; k < argc; k++) {
        const int name_length = (int)strcspn(argv[k], "=") + 1;
        if (fnmatch("--+([a-z])=~/*", argv[k], FNM_EXTMATCH) != 0)
            continue;
        char path[PATH_MAX], *word;
        wt_expand_home(argv[k] + name_length, path);
        if (asprintf(&word, "%.*s%s", name_length, argv[k], path) > 0)
            argv[k] = word;
    }
}

/* Whether a word is an option, or the start of one, that takes the next word as its value. */
static bool takes_next_word(const struct argp *parser, const char *word) { // NOLINT(misc-no-recursion): a small tree
    for (const struct argp_option *each = parser->options; each && (each->key || each->doc); each++) {
        const bool named = word[1] == '-' ? each->name && strstr(each->name, word + 2) == each->name
                                          : word[1] && word[1] == each->key && !word[2];
        if (named && each->arg && !(each->flags & OPTION_ARG_OPTIONAL))
            return true;
    }
    for (const struct argp_child *child = parser->children; child && child->argp; child++)
        if (takes_next_word(child->argp, word))
            return true;
    return false;
}

/* argp would take `--database --help` for a database of that name, and go on to tune. */
static wt_status check_values(const struct argp *parser, int argc, char **argv) {
    for (int k = 1; k + 1 < argc && strcmp(argv[k], "--") != 0; k++)
        if (*argv[k] == '-' && fnmatch("-[-?a-zA-Z]*", argv[k + 1], 0) == 0 && takes_next_word(parser, argv[k]))
            return wt_fail(
                WT_BAD_ARGUMENT,
                "%s needs a value, and %.64s is an option; join a value that starts with - to a long option by =",
                argv[k], argv[k + 1]);
    return WT_OK;
}

void parse_command(const struct argp *parser, unsigned wanted, int argc, char **argv, void *input,
                   shared_options *shared) {
    struct argp_option options[SHARED_COUNT + 2] = {{.key = 'h', .flags = OPTION_HIDDEN}};
    for (int from = 0, to = 1; from < SHARED_COUNT; from++)
        if (wanted & (unsigned)(shared_list[from].key - SHARED_KEYS))
            options[to++] = shared_list[from];
    const struct argp shared_parser = {.options = options, .parser = parse_shared};
    const struct argp_child children[] = {{.argp = parser}, {.argp = &shared_parser, .group = 9}, {0}};
    const struct argp whole = {.parser = share_inputs, .children = children};
    void *inputs[] = {input, shared};
    *shared = (shared_options){0};
    argp_program_version = "tune (warptune) " WT_VERSION;
    argp_err_exit_status = EXIT_BAD_INPUT;
    if (check_values(&whole, argc, argv) != WT_OK)
        exit(exit_code(WT_BAD_ARGUMENT));
    expand_homes(argc, argv);
    const error_t error = argp_parse(&whole, argc, argv, 0, NULL, (void *)inputs);
    if (error)
        exit(exit_code(wt_fail(WT_BAD_ARGUMENT, "%s", strerror(error))));
}
