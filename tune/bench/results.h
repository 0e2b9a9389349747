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

    /* Saves what was just measured, in case the run is stopped. A whole run replaces the file only at its end, and
     * until then writes to one beside it, whose name ends in ".unfinished". */
    template <class Measured> void keep(const Measured &done) {
        add(done);
        save_if_due();
    }
    void finish(const point_list &, const std::deque<cost> &);

    const std::filesystem::path path;

  private:
    /* The first column of the last row. `format` is sqlite3_mprintf's. */
    template <class... Arguments> std::string query(const char *format, Arguments... arguments);
    void load_earlier();
    void add(const point &, timer_mode, implementation);
    void add(const point &);
    void add(const cost &);
    std::string text();
    void save_if_due();
    std::filesystem::path unfinished_path() const;
    static void write(const std::filesystem::path &, const std::string &text);

    owned<sqlite3, sqlite3_close> database;
    std::string context;
    bool drawn, partial;
    double next_save = 0; /* by timer_now_microseconds */
};
