/* Reads, writes and trims folders of compiled kernels. A file is an image followed by its seal. */
#include "runtime/store/images.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { SHELF_BYTES = WT_CACHE_MIB / WT_CACHE_SHELVES << 20, SECONDS_A_DAY = 86400 };

/* Covers the kernel's hash too, so that a sound file under another kernel's name is refused. */
static wt_hash seal_of(wt_hash hash, const void *bytes, size_t size) {
    const wt_hash both[2] = {hash, wt_hash_bytes(bytes, size)};
    return wt_hash_bytes(both, sizeof both);
}

void wt_image_path(const char *folder, wt_hash hash, char path[PATH_MAX]) {
    char name[WT_HASH_TEXT_SIZE];
    wt_hash_text(hash, name);
    snprintf(path, PATH_MAX, "%s/kernels/%c/%s.cubin", folder, name[0], name);
}

bool wt_is_trusted(const struct stat *facts) {
    return (facts->st_uid == geteuid() || facts->st_uid == 0) && !(facts->st_mode & (S_IWGRP | S_IWOTH));
}

static bool read_sealed(int file, off_t length, wt_hash hash, wt_image *image) {
    if (length <= (off_t)sizeof(wt_hash) || length > SHELF_BYTES)
        return false;
    const size_t size = (size_t)length - sizeof(wt_hash);
    char *bytes = malloc((size_t)length);
    if (bytes && read(file, bytes, (size_t)length) == length) {
        const wt_hash seal = seal_of(hash, bytes, size);
        if (memcmp(bytes + size, &seal, sizeof seal) == 0) {
            *image = (wt_image){bytes, size};
            return true;
        }
    }
    free(bytes);
    return false;
}

/* With `mark_use` the file's date says, to the day, when it was last wanted. */
static bool read_image(const char *folder, bool mark_use, wt_hash hash, wt_image *image) {
    char path[PATH_MAX];
    wt_image_path(folder, hash, path);
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return false;
    struct stat facts;
    const bool trusted = fstat(file, &facts) == 0 && wt_is_trusted(&facts);
    const bool found = trusted && read_sealed(file, facts.st_size, hash, image);
    if (!found)
        wt_log("passed over %s: %s", path, trusted ? "it is damaged" : "another user can write it");
    else if (mark_use && time(NULL) - facts.st_mtime > SECONDS_A_DAY)
        futimens(file, NULL);
    close(file);
    return found;
}

const char *wt_find_image(const wt_store *store, wt_hash hash, wt_image *image) {
    if (store->cache && read_image(store->cache, !store->read_only, hash, image))
        return "the cache";
    char folder[PATH_MAX];
    for (const char *rest = store->policy_path; wt_next_path(&rest, folder);) {
        struct stat facts;
        if (stat(folder, &facts) != 0 || !S_ISDIR(facts.st_mode))
            continue;
        if (!wt_is_trusted(&facts))
            wt_log("took no kernel from %s: another user can write it", folder);
        else if (read_image(folder, false, hash, image))
            return "a bundle";
    }
    return NULL;
}

wt_status wt_write_image(const char *folder, bool shared, wt_hash hash, const wt_image *image) {
    char path[PATH_MAX];
    wt_image_path(folder, hash, path);
    WT_TRY(wt_make_parents(path, shared ? 0755 : 0700));
    const wt_hash seal = seal_of(hash, image->bytes, image->size);
    char *sealed = malloc(image->size + sizeof seal);
    if (!sealed)
        return wt_fail(WT_OUT_OF_MEMORY, "out of host memory for %s", path);
    memcpy(mempcpy(sealed, image->bytes, image->size), &seal, sizeof seal);
    const wt_status status = wt_replace_file(path, shared ? 0644 : 0600, sealed, image->size + sizeof seal);
    free(sealed);
    return status;
}

/* Deletes the kernel that was used longest ago if the shelf is too full, and says whether it did. Drafts that a killed
 * writer left count as kernels. */
static bool trim_oldest(DIR *shelf) {
    const int folder = dirfd(shelf);
    if (folder < 0)
        return false;
    char oldest[NAME_MAX + 1] = "";
    time_t oldest_date = 0;
    off_t total = 0;
    rewinddir(shelf);
    for (const struct dirent *entry; (entry = readdir(shelf));) {
        struct stat facts;
        if (fnmatch("*.cubin*", entry->d_name, 0) != 0 || fstatat(folder, entry->d_name, &facts, 0) != 0)
            continue;
        total += facts.st_size;
        if (!*oldest || facts.st_mtime < oldest_date) {
            oldest_date = facts.st_mtime;
            snprintf(oldest, sizeof oldest, "%s", entry->d_name);
        }
    }
    return total > SHELF_BYTES && unlinkat(folder, oldest, 0) == 0;
}

void wt_keep_image(const wt_store *store, wt_hash hash, const wt_image *image) {
    if (!store->cache || store->read_only)
        return;
    if (wt_write_image(store->cache, false, hash, image) != WT_OK) {
        wt_log("the kernel is not cached: %s", wt_message());
        return;
    }
    char path[PATH_MAX];
    wt_image_path(store->cache, hash, path);
    DIR *shelf = opendir(dirname(path));
    if (!shelf)
        return;
    while (trim_oldest(shelf))
        continue;
    closedir(shelf);
}
