/* Memory for a command's own small tables. If there is none the command ends, which loses nothing that is stored. */
#pragma once

#include <error.h>
#include <stdlib.h>

static inline void *needed(void *memory) {
    if (!memory) {
        error(0, 0, "out of memory");
        exit(EXIT_FAILURE);
    }
    return memory;
}

static inline void *zeroed(size_t count, size_t size) {
    return needed(calloc(count ? count : 1, size));
}

/* For an array that grows by one item at a time from NULL: makes room for item `count`. */
static inline void *make_room(void *items, size_t count, size_t size) {
    return count & (count - 1) ? items : needed(reallocarray(items, count ? 2 * count : 1, size));
}
