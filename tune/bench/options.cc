/* Parses the benchmark's own options, after Google Benchmark has taken its. */
#include "tune/bench/options.h"

#include <benchmark/benchmark.h>

#include <algorithm>

namespace {

enum { SIZES = 256, RESULTS, VERBOSE, DRAWS, SEED, LARGEST, FAMILY, PORTABLE };
constexpr int MOST_DRAWS = 100000;

const argp_option option_list[] = {
    {"sizes", SIZES, "LIST", 0, "Counts of items, in place of the matrix's eight", 0},
    {"results", RESULTS, "FILE", 0, "Where the JSON goes (default: results/GPU/bench.json, or draws.json)", 0},
    {"verbose", VERBOSE, nullptr, 0, "Print Google Benchmark's line for every benchmark, in place of the rows", 0},
    {"draws", DRAWS, "N", 0, "Time so many drawn cases, in place of the matrix", 0},
    {"seed", SEED, "N", 0, "Which cases are drawn (default: 1)", 0},
    {"largest", LARGEST, "COUNT", 0, "The most items in a draw", 0},
    {"family", FAMILY, "NAME", 0, "Draw from this family alone, into draws-NAME.json", 0},
    {"portable", PORTABLE, nullptr, 0, "Keep warptune's kernels to the instructions of sm_75; give --results too", 0},
    {}};

wt_status add_count(void *counts, const char *text) {
    uint64_t count = 0;
    WT_TRY(parse_count(text, &count));
    static_cast<std::vector<uint64_t> *>(counts)->push_back(count);
    return WT_OK;
}

error_t parse_option(int key, char *text, argp_state *state) {
    bench_options &options = *static_cast<bench_options *>(state->input);
    switch (key) {
    case SIZES:
        check_option(state, "--sizes", parse_list(text, add_count, &options.counts));
        return 0;
    case RESULTS:
        check_option(state, "--results", *text ? WT_OK : wt_fail(WT_BAD_ARGUMENT, "the file's name is empty"));
        options.results = text;
        return 0;
    case VERBOSE:
        options.verbose = true;
        return 0;
    case DRAWS:
        check_option(state, "--draws", parse_number(text, 1, MOST_DRAWS, &options.draws));
        return 0;
    case SEED:
        check_option(state, "--seed", parse_number(text, 0, INT_MAX, &options.seed));
        return 0;
    case LARGEST:
        check_option(state, "--largest", parse_count(text, &options.largest));
        return 0;
    case FAMILY:
        options.family = workload_named(text);
        check_option(state, "--family",
                     options.family ? WT_OK : wt_fail(WT_BAD_ARGUMENT, "there is no family '%.64s'", text));
        return 0;
    case PORTABLE:
        wt_limit_instructions(PORTABLE_ARCH);
        options.portable = true;
        return 0;
    case ARGP_KEY_END:
        if (options.family && !options.draws)
            argp_error(state, "--family needs --draws; for a part of the matrix give --benchmark_filter");
        if (options.portable && !options.results)
            argp_error(state, "--portable needs --results, so that it replaces no other results");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

const argp parser = {option_list,
                     parse_option,
                     nullptr,
                     "Times warptune beside CUB and the floor. Google Benchmark's options work too.\v"
                     "Examples:\n"
                     "  bench --benchmark_filter='^scan/.*/cold/' --sizes=2^20,2^28\n"
                     "  bench --benchmark_filter=^costs/\n"
                     "  bench --benchmark_list_tests",
                     nullptr,
                     nullptr,
                     nullptr};

void print_help() {
    char name[] = "bench", help[] = "--help", *arguments[] = {name, help, nullptr};
    bench_options ignored;
    parse_command(&parser, OPTION_DATABASE | OPTION_CACHE | OPTION_DEVICE, 2, arguments, &ignored, &ignored.shared);
}

/* The run needs to know what is selected before it starts, so the filter is applied here, by Google Benchmark's rules.
 */
void read_filter(bench_options &options) {
    const std::string given = benchmark::GetBenchmarkFilter();
    const bool everything = given.empty() || given == "." || given == "all";
    options.partial = options.partial || !everything;
    options.excludes = !everything && given[0] == '-';
    static regex_t compiled;
    const char *pattern = everything ? "." : given.c_str() + options.excludes;
    if (const int error = regcomp(&compiled, pattern, REG_EXTENDED | REG_ICASE | REG_NOSUB)) {
        char reason[WT_RECORD_SIZE];
        regerror(error, &compiled, reason, sizeof reason);
        throw failure(WT_BAD_ARGUMENT, "--benchmark_filter: '" + given + "': " + reason);
    }
    options.filter.reset(&compiled);
}

} // namespace

bench_options parse_bench_options(int argc, char **argv) {
    benchmark::Initialize(&argc, argv, print_help);
    bench_options options;
    parse_command(&parser, OPTION_DATABASE | OPTION_CACHE | OPTION_DEVICE, argc, argv, &options, &options.shared);

    if (options.shared.gpu.sms && !options.results)
        throw failure(WT_BAD_ARGUMENT, "--sms needs --results, so that it replaces no other results");

    std::vector<uint64_t> &counts = options.counts;
    options.partial = !counts.empty();
    if (counts.empty())
        counts = {1 << 10, 1 << 14, 1 << 17, 1 << 20, 1 << 22, 1 << 24, 1 << 26, 1 << 28};
    std::sort(counts.begin(), counts.end());
    counts.erase(std::unique(counts.begin(), counts.end()), counts.end());
    read_filter(options);
    return options;
}
