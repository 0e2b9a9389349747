#include "tests/programs/allocations.h"

#include <dirent.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

long failed_allocations;
static long countdown;
static bool starves_lua;

void fail_allocation(long nth, bool in_lua) {
    countdown = nth;
    starves_lua = in_lua;
    failed_allocations = 0;
}

static bool must_fail(bool resizes) {
    const bool due = resizes == starves_lua && countdown > 0 && --countdown == 0;
    if (due) {
        failed_allocations++;
        countdown = starves_lua;
        errno = ENOMEM;
    }
    return due;
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker names them
#define WRAP(type, name, resizes, parameters, arguments)                                                               \
    __typeof__(name) __real_##name;                                                                                    \
    type __wrap_##name parameters {                                                                                    \
        return must_fail(resizes) ? NULL : __real_##name arguments;                                                    \
    }
WRAP(void *, malloc, false, (size_t size), (size))
WRAP(void *, calloc, false, (size_t count, size_t size), (count, size))
WRAP(void *, realloc, true, (void *memory, size_t size), (memory, size))
WRAP(void *, reallocarray, false, (void *memory, size_t count, size_t size), (memory, count, size))
WRAP(char *, strdup, false, (const char *text), (text))
WRAP(DIR *, opendir, false, (const char *path), (path))

int __wrap_asprintf(char **text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int length = must_fail(false) ? -1 : vasprintf(text, format, arguments);
    va_end(arguments);
    return length;
}
// NOLINTEND(bugprone-reserved-identifier)
