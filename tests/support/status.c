#include "tests/support/support.h"

#include <string.h>

void check_status(wt_status found, wt_status wanted, const char *words, const char *call, const char *file, int line) {
    if (found == wanted && strstr(wt_message(), words))
        return;
    print_error("%s\ngave status %d and not %d '%s': %s\n", call, found, wanted, words, found ? wt_message() : "");
    _fail(file, line);
}
