#include "runtime/base/once.h"

#include "runtime/base/error.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

typedef struct wt_once_entry {
    wt_hash key;
    _Atomic(void *) value;
    struct wt_once_entry *next;
    pthread_mutex_t making;
} entry;

static entry *find(entry *first, wt_hash key) {
    while (first && !wt_hash_equal(first->key, key))
        first = first->next;
    return first;
}

static entry *insert(_Atomic(entry *) *bucket, wt_hash key) {
    static pthread_mutex_t inserting = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&inserting);
    entry *found = find(*bucket, key);
    if (!found) {
        found = malloc(sizeof *found);
        if (found) {
            *found = (entry){.key = key, .next = *bucket, .making = PTHREAD_MUTEX_INITIALIZER};
            *bucket = found;
        }
    }
    pthread_mutex_unlock(&inserting);
    return found;
}

wt_status wt_once(wt_once_table *table, wt_hash key, wt_once_maker *make, void *context, void **found) {
    _Atomic(entry *) *bucket = &table->buckets[key.low % WT_ONCE_BUCKETS];
    entry *place = find(*bucket, key) ?: insert(bucket, key);
    if (!place)
        return wt_out_of_memory();
    *found = place->value;
    if (*found)
        return WT_OK;

    pthread_mutex_lock(&place->making);
    *found = place->value;
    const wt_status status = *found ? WT_OK : make(context, found);
    if (status == WT_OK)
        place->value = *found;
    pthread_mutex_unlock(&place->making);
    return status;
}
