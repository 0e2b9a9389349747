/* The `tune` program. Its commands are in tune/commands/. */
#include "tune/cli/command.h"

int main(int argc, char **argv) {
    return run_command(argc, argv);
}
