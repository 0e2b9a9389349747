/* Knows a command's own files by how they start. */
#include "tune/cli/replace.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

bool has_mark(const char *path, const char *mark) {
    struct stat facts;
    FILE *file = stat(path, &facts) == 0 && S_ISREG(facts.st_mode) ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    char start[256] = "";
    const bool found = fread(start, 1, MIN(strlen(mark) + 3, sizeof start - 1), file) && strstr(start, mark);
    fclose(file);
    return found;
}

wt_status check_replaceable(const char *path, const char *mark, const char *kind) {
    struct stat facts;
    if (stat(path, &facts) != 0)
        return errno == ENOENT ? WT_OK : wt_fail(WT_BAD_ARGUMENT, "cannot write %s: %m", path);
    if ((S_ISREG(facts.st_mode) && facts.st_size == 0) || has_mark(path, mark))
        return WT_OK;
    return wt_fail(WT_BAD_ARGUMENT, "%s is there already, and is not %s: move it, or write elsewhere", path, kind);
}
