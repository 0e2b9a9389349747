/* The rig: a GPU with its timer and its floor, on which points are checked and timed. */
#pragma once

#include "tune/bench/fingerprints.h"
#include "tune/bench/prefetch.h"

class rig {
  public:
    explicit rig(const shared_options &shared);

    /* Fills the kernel cache for all that is wanted of the points, on every core. */
    void compile(const point_list &points);

    /* Whether the stored policies leave the job's call with the default one. */
    bool gets_default(const job *) const;

    /* Checks and times the point's wanted cells, unless that is done. What fails is left in its `errors`. */
    void measure(point &);

    wt_device device{};
    wt_options options; /* for handles that are to be timed */
    owned<timer, timer_close> clock;
    owned<floor_probe, floor_destroy> floor;
    std::unique_ptr<fingerprints> proven;
    prefetcher jobs;

  private:
    wt_store store{};
    owned<wt_store, wt_store_release> store_owner;
};
