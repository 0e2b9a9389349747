/* Preloaded beside ASan, which every child process inherits. It keeps leak reports to the programs that we built. */
#include <limits.h>
#include <sanitizer/lsan_interface.h>
#include <stdlib.h>
#include <string.h>

static int is_foreign;

__attribute__((constructor)) static void look_at_program(void) {
    char program[PATH_MAX];
    const char *build = getenv("STANDIN_BUILD");
    is_foreign = !build || !realpath("/proc/self/exe", program) || strncmp(program, build, strlen(build)) != 0;
}

int __lsan_is_turned_off(void) { // NOLINT(bugprone-reserved-identifier): the sanitizer names it
    return is_foreign;
}
