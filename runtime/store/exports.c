/* Finds and reads the exports that calls take policies from. */
#include "runtime/store/exports.h"

#include "runtime/store/files.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void visit_file(const char *path, wt_export_visitor *visit, void *context) {
    char *text = NULL;
    wt_read_export(open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK), path, &text);
    visit(context, path, text);
    free(text);
}

static int is_json(const struct dirent *entry) {
    return fnmatch("*.json", entry->d_name, FNM_CASEFOLD | FNM_PERIOD) == 0;
}

void wt_visit_path_exports(const wt_store *store, wt_export_visitor *visit, void *context) {
    char place[PATH_MAX];
    for (const char *rest = store->policy_path; wt_next_path(&rest, place);) {
        struct dirent **entries = NULL;
        const int count = scandir(place, &entries, is_json, versionsort);
        /* Most machines have no share folder, which is not worth a line in the log. */
        if (count < 0 && strcmp(place, WT_SHARE_FOLDER) != 0)
            visit_file(place, visit, context);
        for (int k = 0; k < count; k++) {
            char path[PATH_MAX + NAME_MAX + 1];
            snprintf(path, sizeof path, "%s/%s", place, entries[k]->d_name);
            visit_file(path, visit, context);
            free(entries[k]);
        }
        free((void *)entries);
    }
}

bool wt_is_shipped_export(const wt_embedded_file *file) {
    return strncmp(file->path, "results/", strlen("results/")) == 0;
}
