/* What the planner needs of the store. Nothing here can fail a call: what cannot be read or written is logged and
 * passed over, after a short wait at most. Any thread may call these. */
#pragma once

#include "runtime/base/embedded.h"
#include "runtime/cuda/compiler.h"
#include "runtime/cuda/device.h"
#include "runtime/plan/problem.h"

/* Where a handle's files are. */
typedef struct wt_store {
    char *database;                  /* NULL if there is nowhere to keep one */
    char *cache;                     /* a folder; likewise */
    char *policy_path;               /* files and folders of exports and bundles, between colons */
    const wt_embedded_file *shipped; /* the library's own files, among them its exports */
    bool read_only;
} wt_store;

/* Settles the paths from the options, the environment and the XDG folders. It touches no file. */
wt_status wt_store_init(wt_store *store, const wt_options *options);
void wt_store_release(wt_store *store);

/* What a policy must gain over the default, as a fraction, for `tune` to store it and for calls to borrow it. */
#define WT_LEAST_GAIN 0.02

typedef struct wt_stored_policy {
    const char *policy;
    const char *problem; /* what it was tuned for: the problem itself, or one that is alike */
    int size_class;      /* and at which size */
    const char *origin;  /* for people: "the database PATH", "shipped results for NAME" and so on */
    bool tuned_here;     /* it is for this very problem and device, at a size class close by */
} wt_stored_policy;

/* The problem that a stored policy must be fit for. One that won for this very problem, device and size class need not
 * suit the size, since it was measured there, so the problem then has no size class. */
static inline wt_problem wt_problem_to_fit(const wt_stored_policy *stored, wt_problem problem) {
    if (stored->tuned_here && stored->size_class == problem.size_class)
        problem.size_class = 0;
    return problem;
}

/* Returns true to take the policy. Its strings last for the visit alone. */
typedef bool wt_policy_visitor(void *context, const wt_stored_policy *stored);

/* Offers stored policies, the best match first, until one is taken. Returns whether one was. A record for another size
 * class, problem or device lends its policy only if it shows a gain. If not, the default rule's policy is offered in
 * its place, and nothing after that. */
bool wt_visit_policies(const wt_store *store, const wt_device *device, const wt_problem *problem,
                       wt_policy_visitor *visit, void *context);

/* Notes, for `tune --observed`, a problem that had no policy tuned here. It never waits for a lock. Other notes
 * make way, so that the table keeps to these bounds. */
enum { WT_MAX_OBSERVED = 10000, WT_MAX_OBSERVED_BYTES = 16 << 20 };
void wt_note_problem(const wt_store *store, const wt_device *device, const wt_problem *problem);

/* Looks for a compiled kernel in the cache and the bundles. Returns "the cache" or "a bundle", or NULL for a miss. */
const char *wt_find_image(const wt_store *store, wt_hash hash, wt_image *image);
void wt_keep_image(const wt_store *store, wt_hash hash, const wt_image *image);
