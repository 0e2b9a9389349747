/* Fetching a large result takes far longer than making it, and most contenders make the very same one. So the device
 * hashes all of a job's arrays, guards included, and only a result with a new hash is held to the reference. */
#pragma once

#include "tune/bench/library.h"

extern "C" {
#include "tune/measure/probe.h"
}

#include <optional>
#include <set>

class fingerprints {
  public:
    explicit fingerprints(const wt_store *);
    fingerprints(const fingerprints &) = delete;
    fingerprints &operator=(const fingerprints &) = delete;
    ~fingerprints();

    /* Waits for the device. Gives none for a job whose outputs are small enough to fetch. */
    std::optional<uint64_t> take(const job *);

    std::set<uint64_t> right; /* of one job */

  private:
    probe kernel{};
    CUdeviceptr sum = 0;
};
