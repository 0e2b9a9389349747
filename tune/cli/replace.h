/* A command replaces what it wrote before, and no file of the user's. */
#pragma once

#include "runtime/base/error.h"

/* Whether `path` is a plain file that starts with `mark`, after any byte order mark. */
bool has_mark(const char *path, const char *mark);

/* Refuses a file that is there, holds something, and lacks the mark. `kind` is such as "a report". */
wt_status check_replaceable(const char *path, const char *mark, const char *kind);
