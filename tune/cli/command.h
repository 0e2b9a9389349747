/* The frame of a command. A command is one file in tune/commands/:
 *
 *     static int run(int argc, char **argv) {
 *         list_options options = {0};
 *         shared_options shared;
 *         parse_command(&parser, OPTION_DATABASE | OPTION_JSON, argc, argv, &options, &shared);
 *         return exit_code(list(&options, &shared));
 *     }
 *     COMMAND("list", "Show devices, tuned problems and stored policies", run);
 *
 * Its argp `doc` says what it does, and after "\v" gives "Examples:". */
#pragma once

#include "runtime/base/error.h"

#include "tune/measure/gpu.h"

#include <argp.h>

typedef struct command {
    const char *name;    /* "" for the one that runs when no other is named */
    const char *summary; /* one line for `tune --help`; NULL for a command that only `tune` itself starts */
    int (*run)(int argc, char **argv);
} command;

/* The linker gathers these, so there is no list to keep. One to a file. */
#define COMMAND(name, summary, run)                                                                                    \
    static const command *const command_entry __attribute__((used, section("commands"))) = &(const command) {          \
        name, summary, run                                                                                             \
    }

/* In any letter case; NULL if there is none. */
const command *command_named(const char *name);

/* Runs the command that argv[1] names. */
int run_command(int argc, char **argv);

/* The commands and their summaries, for --help. The caller frees it. */
char *list_commands(void);

enum {
    EXIT_FAILED = 1,       /* anything that has no code of its own */
    EXIT_BAD_INPUT = 2,    /* an option, an argument or an input file */
    EXIT_NO_GPU = 3,       /* no driver, no device or no NVRTC */
    EXIT_STORE = 4,        /* the database cannot be used */
    EXIT_REGRESSION = 5,   /* a comparison found a result that got worse */
    EXIT_INTERRUPTED = 130 /* by a signal; what was measured is kept */
};

/* Prints wt_message() for a failure, and gives the status's exit code. */
int exit_code(wt_status status);

/* The options that several commands have. Their argp keys are 0x7000 and up. */
enum { OPTION_DATABASE = 1, OPTION_CACHE = 2, OPTION_DEVICE = 4, OPTION_ARCH = 8, OPTION_JSON = 16 };

typedef struct shared_options {
    wt_options library; /* `database` and `cache`, for wt_create and wt_store_init */
    gpu_choice gpu;     /* --device and --sms, which OPTION_DEVICE stands for */
    int arch;           /* 90 for sm_90; 0 if not given */
    bool json;
} shared_options;

/* Parses the command's own options into `input`, and the `wanted` shared ones into `*shared`. It exits after --help
 * and --version, and with EXIT_BAD_INPUT after a mistake. */
void parse_command(const struct argp *parser, unsigned wanted, int argc, char **argv, void *input,
                   shared_options *shared);

/* In an argp parser: `check_option(state, "--count", parse_count(arg, &count))` exits with the message on failure. */
void check_option(struct argp_state *state, const char *option, wt_status status);

/* Likewise, for an option whose second value would silently take the place of its first. */
void check_once(struct argp_state *state, const char *option, bool given_before);
