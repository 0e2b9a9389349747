/* The results file, whose format docs/benchmark.md gives. */
#pragma once

#include "tune/bench/costs.h"
#include "tune/bench/options.h"

#include <filesystem>

/* "h100" for "NVIDIA H100 80GB HBM3"; "" for a name that is not that of an NVIDIA product. */
std::string folder_of_gpu(const std::string &name);

class results_file {
  public:
    /* A partial run keeps the file's other benchmarks, so it is refused, before anything is timed, if they are of
     * another GPU, CUB, seed or instructions, or cannot be read. */
    results_file(std::filesystem::path file, const wt_device &, const bench_options &);

    /* Gives the file's new text; for that alone, the path may be empty. What failed loses its earlier figure. */
    std::string merge(const point_list &, const std::deque<cost> &);
    void save(const point_list &, const std::deque<cost> &);

    const std::filesystem::path path;

  private:
    /* The first column of the last row. `format` is sqlite3_mprintf's. */
    template <class... Arguments> std::string query(const char *format, Arguments... arguments);
    void load_earlier();
    void add(const point &, timer_mode, implementation);

    owned<sqlite3, sqlite3_close> database;
    std::string context;
    bool drawn;
};
