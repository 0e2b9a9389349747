/* Folders of compiled kernels: the cache, and bundles. Each kernel is a file that appears whole or not at all, so
 * neither readers nor writers ever wait for each other. */
#pragma once

#include "runtime/store/files.h"
#include "runtime/store/store.h"

/* The first digit of its hash puts a kernel on one of the shelves, and a write trims that shelf alone. */
enum { WT_CACHE_MIB = 1024, WT_CACHE_SHELVES = 16 };

void wt_image_path(const char *folder, wt_hash hash, char path[PATH_MAX]);

/* `shared` makes it readable by every user, as a bundle's kernels are. */
wt_status wt_write_image(const char *folder, bool shared, wt_hash hash, const wt_image *image);

/* Whether no one but this user and root can write a file or folder. */
bool wt_is_trusted(const struct stat *facts);
