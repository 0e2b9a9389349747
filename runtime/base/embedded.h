/* The files built into the library: gen/, templates/ and the shipped policies. scripts/embed.lua writes the table.
 * Each Lua file and template is there compiled, under its path and ".luac", since compiling it would be most of a first
 * call's time. */
#pragma once

#include <string.h>

typedef struct wt_embedded_file {
    const char *path; /* as in the source tree, such as "results/NAME/policies.json" */
    const char *text; /* followed by a NUL */
    size_t size;
} wt_embedded_file;

/* Sorted by path, and ended by an entry whose path is NULL. */
extern const wt_embedded_file wt_embedded_files[];

/* NULL if there is no such file. */
static inline const wt_embedded_file *wt_embedded_named(const char *path) {
    for (const wt_embedded_file *file = wt_embedded_files; file->path; file++)
        if (strcmp(file->path, path) == 0)
            return file;
    return NULL;
}
