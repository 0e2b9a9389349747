/* The exports that calls take policies from: those on the policy path, and those built into the library. */
#pragma once

#include "runtime/store/store.h"

/* `text` lasts for the visit alone. It is NULL for a file that cannot be read, and wt_message() then says why. */
typedef void wt_export_visitor(void *context, const char *path, const char *text);

/* Visits the files of the policy path in its order, and a folder's JSON files by name. */
void wt_visit_path_exports(const wt_store *store, wt_export_visitor *visit, void *context);

bool wt_is_shipped_export(const wt_embedded_file *file);
