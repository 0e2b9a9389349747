/* A table of things that the process makes once and keeps. Finding one takes no lock, and making one blocks only the
 * threads that want the same one. */
#pragma once

#include "runtime/base/hash.h"
#include "warptune.h"

enum { WT_ONCE_BUCKETS = 1024 };

/* Zeroed, it is empty. */
typedef struct wt_once_table {
    _Atomic(struct wt_once_entry *) buckets[WT_ONCE_BUCKETS];
} wt_once_table;

typedef wt_status wt_once_maker(void *context, void **made);

/* Gives what `key` names, and calls `make` if there is none yet. After a failure the next caller tries again. */
wt_status wt_once(wt_once_table *table, wt_hash key, wt_once_maker *make, void *context, void **found);
