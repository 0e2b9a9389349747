/* The Google Benchmark suite. The first benchmark of a point measures all its cells together, so that they take turns
 * on one set of data; the others report what that found. */
#include "tune/bench/options.h"
#include "tune/bench/results.h"
#include "tune/bench/table.h"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstring>

namespace {

/* The rows for people are printed as points finish, so Google Benchmark's lines would only repeat them. */
struct silent_reporter : benchmark::BenchmarkReporter {
    bool ReportContext(const Context &) override {
        return true;
    }
    void ReportRuns(const std::vector<Run> &) override {}
};

class suite {
  public:
    explicit suite(bench_options parsed) : options(std::move(parsed)) {
        points = options.draws ? drawn_points(options.draws, options.seed, options.largest, options.family)
                               : matrix_points(options.counts);
        if (!options.draws)
            costs = list_costs(points, options.shared.gpu);
        for (point &at : points)
            register_point(at);
        for (cost &each : costs)
            register_cost(each);
    }

    /* Returns the exit code. */
    int run() {
        if (!registered)
            throw failure(WT_BAD_ARGUMENT, "no benchmark matches; --benchmark_list_tests shows their names");
        silent_reporter quiet;
        benchmark::RunSpecifiedBenchmarks(options.verbose ? nullptr : &quiet, ".");
        if (!bench)
            return EXIT_SUCCESS;
        if (results) {
            results->finish(points, costs);
            printf("\nWrote %s\n", results->path.c_str());
        }
        point_list scored;
        std::copy_if(points.begin(), points.end(), std::back_inserter(scored),
                     [](const point &at) { return !at.unscored; });
        const std::string this_run = results_file({}, bench->device, options).merge(scored, {});
        (options.draws ? print_draws_summary : print_matrix_summary)(points, this_run);
        return failures ? exit_code(wt_fail(WT_INTERNAL_ERROR, "%d benchmarks failed", failures)) : EXIT_SUCCESS;
    }

  private:
    /* `measure` gives microseconds, or throws. */
    void add(const std::string &name, const std::function<double(benchmark::State &)> &measure) {
        const auto body = [this, name, measure](benchmark::State &state) {
            start();
            try {
                for ([[maybe_unused]] auto iteration : state)
                    state.SetIterationTime(measure(state) * 1e-6);
            } catch (const failure &error) {
                fprintf(stderr, "%s: %s\n", name.c_str(), error.what());
                state.SkipWithError(error.what());
                failures++;
            }
        };
        benchmark::RegisterBenchmark(name.c_str(), body)->UseManualTime()->Iterations(1)->Unit(benchmark::kMicrosecond);
        registered = true;
    }

    void register_point(point &at) {
        const owned_job work = at.define();
        for (const implementation which : implementations) {
            if ((is_peer(which) && !baseline_for(work.get(), which).call) || (options.draws && which == EARLY))
                continue;
            for (const timer_mode mode : timer_modes) {
                const std::string name = at.cell_name(mode, which);
                at.cells[mode][which].wanted = options.selects(name) && !(options.draws && mode == TIMER_STREAM);
                if (at.cells[mode][which].wanted)
                    add(name,
                        [this, &at, mode, which](benchmark::State &state) { return time(at, mode, which, state); });
            }
        }
    }

    double time(point &at, timer_mode mode, implementation which, benchmark::State &state) {
        if (!at.measured) {
            start().measure(at);
            if (!options.verbose)
                options.draws ? print_draw(at) : print_case_if_done(points, at);
            if (results)
                results->keep(at);
        }
        const std::optional<sample_summary> &summary = at.cells[mode][which].time;
        if (!summary || !at.errors[which].empty())
            throw failure(WT_INTERNAL_ERROR, at.errors[which]);
        state.counters["GB/s"] = static_cast<double>(at.bytes) / summary->median * 1e-3;
        if (which == WARPTUNE)
            state.SetLabel(at.policy);
        return summary->median;
    }

    void register_cost(cost &each) {
        each.wanted = options.selects(each.name);
        if (!each.wanted)
            return;
        if (each.source)
            each.source->scratch_wanted = true;
        add(each.name, [this, &each](benchmark::State &state) {
            each.measured = true;
            const figure found = each.result.emplace(each.measure(start()));
            state.counters[each.unit] = found.value;
            state.counters["target"] = found.target;
            if (results)
                results->keep(each);
            if (!options.verbose)
                print_cost(each);
            return strcmp(each.unit, "us") == 0 ? found.value : 0;
        });
    }

    /* Left to the first benchmark, so that listing them needs no GPU. */
    rig &start() {
        if (bench)
            return *bench;
        bench = std::make_unique<rig>(options.shared);
        printf("%s, sm_%d, %d SMs\n", bench->device.name, bench->device.arch, bench->device.sm_count);
        const std::string folder = folder_of_gpu(bench->device.name);
        const std::string usual = "results/" + folder + (options.draws ? "/draws" : "/bench") +
                                  (options.family ? std::string("-") + options.family->name : "") + ".json";
        if (options.results || !folder.empty())
            results.emplace(options.results ? options.results : usual, bench->device, options);
        else
            puts("That is no NVIDIA product's name, so nothing is saved without --results");
        bench->compile(points);
        bench->jobs.expect(points);
        return *bench;
    }

    const bench_options options;
    point_list points;
    std::deque<cost> costs;
    std::unique_ptr<rig> bench;
    std::optional<results_file> results;
    bool registered = false;
    int failures = 0;
};

/* The compile pool and the first calls start this program afresh, with a command such as "-compiler". */
bool is_hidden_command(const char *argument) {
    return argument && argument[0] == '-' && islower(argument[1]) && argument[2];
}

} // namespace

int main(int argc, char **argv) {
    if (is_hidden_command(argv[1]))
        return run_command(argc, argv);
    try {
        return suite(parse_bench_options(argc, argv)).run();
    } catch (const failure &error) {
        return exit_code(wt_fail(error.status, "%s", error.what()));
    } catch (const std::exception &error) {
        return exit_code(wt_fail(WT_INTERNAL_ERROR, "%s", error.what()));
    }
}
