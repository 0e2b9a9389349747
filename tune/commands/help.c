/* `tune help [COMMAND]`, which is that command's --help. */
#include "tune/cli/command.h"

static int run(int argc, char **argv) {
    char *words[] = {argv[0], argc > 1 ? argv[1] : "--help", "--help", NULL};
    return run_command(3, words);
}
COMMAND("help", NULL, run);
