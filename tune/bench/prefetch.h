/* Makes the points' data and expected results. For large points that takes as long as timing them, so the next ones'
 * are made meanwhile, on the spare cores. */
#pragma once

#include "tune/bench/point.h"

#include <future>
#include <map>
#include <mutex>

class prefetcher {
  public:
    /* Lets it work ahead on these, which are to be measured in order and must outlive it. */
    void expect(const point_list &points);

    /* The point's job, filled and with its reference run. If the point is large, work on later ones starts. */
    owned_job take(const point &);

    /* Waits until no core is busy with later points, as timing anything that the host bounds requires. */
    void settle();

  private:
    void start(const point &);

    std::deque<const point *> large; /* those that are yet to be taken */
    std::mutex cores;
    std::map<const point *, std::future<owned_job>> started;
};
