/* A contender: warptune or CUB, set up to run on every copy of one job's data. */
#pragma once

#include "tune/bench/fingerprints.h"
#include "tune/bench/point.h"

#include <array>

class contender {
  public:
    /* The job must be uploaded, and must outlive the contender. */
    contender(job *uploaded, const wt_options &);
    contender(job *uploaded, baseline, CUstream);
    contender(const contender &) = delete;
    contender &operator=(const contender &) = delete;
    ~contender();

    /* Runs it once and holds the result to the reference. Returns why it differs, if the baseline says that it may. A
     * result whose fingerprint is among the `proven` ones need not be fetched again. */
    const char *verify(fingerprints *proven = nullptr);

    /* The wall time of one more call, in microseconds. */
    double time_once();

    timed subject();

    owned_handle handle; /* null for CUB */

  private:
    explicit contender(job *uploaded);
    wt_status call(size_t copy);

    job *work;
    std::vector<std::array<void *, JOB_MAX_ARRAYS>> copies; /* looked up once, so that no timed call pays for it */
    baseline cub;
    baseline_args args{};
};
