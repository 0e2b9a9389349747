/* Measures the costs, each beside its target. */
#include "tune/bench/costs.h"

#include "tune/bench/contender.h"

#include <cstring>
#include <filesystem>

namespace {

constexpr double MIB = 1 << 20;
constexpr uint64_t SMALL_COUNT = 1024;
constexpr int LOOP_CALLS = 64, LOOPS = 301;

double median_of(std::vector<double> samples) {
    return summarise_samples(samples.data(), samples.size()).median;
}

/* The loop is short enough for the driver's queue, so the host never waits for the GPU. */
double host_microseconds(const timed &subject, CUstream stream) {
    const double start = timer_now_microseconds();
    for (int call = 0; call < LOOP_CALLS; call++)
        check(subject.call(subject.context, stream, 0));
    const double elapsed = timer_now_microseconds() - start;
    check(WT_CUDA(StreamSynchronize, stream));
    return elapsed / LOOP_CALLS;
}

/* Each loop is paired with its neighbour in time. */
figure warm_call(const point &small, rig &bench) {
    const owned_job work = small.define();
    check(job_upload(work.get(), 1));
    contender ours(work.get(), bench.options);
    ours.verify();
    timed bare;
    check(floor_bare_launch(bench.floor.get(), &bare));

    CUstream stream = timer_stream(bench.clock.get());
    std::vector<double> extra(LOOPS);
    for (double &each : extra)
        each = host_microseconds(ours.subject(), stream) - host_microseconds(bare, stream);
    return {median_of(extra), 0.3};
}

struct temporary_folder {
    std::string path = std::filesystem::temp_directory_path() / "warptune-bench-XXXXXX";

    temporary_folder() {
        if (!mkdtemp(path.data()))
            throw failure(WT_INTERNAL_ERROR, "cannot make " + path + ": " + strerror(errno));
    }
    temporary_folder(const temporary_folder &) = delete;
    temporary_folder &operator=(const temporary_folder &) = delete;
    ~temporary_folder() {
        std::error_code ignored;
        std::filesystem::remove_all(path, ignored);
    }
};

struct first_calls {
    double compiled, cached, host_bytes;
};

/* Processes come in pairs: one fills an empty cache, and the next finds its kernel there. */
first_calls median_first_calls(const point &small, gpu_choice gpu, const wt_options &usual) {
    const temporary_folder folder;
    std::string caches[FIRST_CALLS];
    wt_options options[FIRST_CALLS];
    for (int k = 0; k < FIRST_CALLS; k++) {
        caches[k] = folder.path + "/" + std::to_string(k / 2);
        options[k] = usual;
        options[k].cache = caches[k].c_str();
    }
    first_call_cost costs[FIRST_CALLS];
    check(measure_first_calls(small.family, small.spec.c_str(), small.count, gpu, options, costs));
    std::vector<double> compiled, cached, host_bytes;
    for (int k = 0; k < FIRST_CALLS; k += 2) {
        compiled.push_back(costs[k].microseconds);
        cached.push_back(costs[k + 1].microseconds);
        host_bytes.push_back(costs[k + 1].host_bytes);
    }
    return {median_of(compiled), median_of(cached), median_of(host_bytes)};
}

void add_family_costs(std::deque<cost> &costs, point small, gpu_choice gpu) {
    small.count = SMALL_COUNT;
    const std::string name = small.case_name();
    costs.push_back({"costs/warm_call/" + name, "us", [=](rig &bench) { return warm_call(small, bench); }});

    const auto shared = std::make_shared<std::optional<first_calls>>();
    const auto add = [&](const char *kind, const char *unit, double first_calls::*field, double target) {
        costs.push_back({std::string("costs/") + kind + "/" + name, unit, [=](rig &bench) {
                             if (!*shared)
                                 *shared = median_first_calls(small, gpu, bench.options);
                             return figure{shared->value().*field, target};
                         }});
    };
    add("first_call_cached", "us", &first_calls::cached, 5e3);
    add("first_call_compiled", "us", &first_calls::compiled, strcmp(small.family->name, "sort") == 0 ? 1.5e6 : 5e5);
    add("host_memory", "bytes", &first_calls::host_bytes, 20 * MIB);
}

figure scratch(point &at, rig &bench) {
    bench.measure(at);
    if (!at.errors[WARPTUNE].empty())
        throw failure(WT_INTERNAL_ERROR, at.errors[WARPTUNE]);
    return {static_cast<double>(at.scratch_bytes), static_cast<double>(scratch_allowance(at.input_bytes))};
}

} // namespace

std::deque<cost> list_costs(point_list &matrix, gpu_choice gpu) {
    std::deque<cost> costs;
    for (size_t k = 0; k < matrix.size(); k++) {
        point &at = matrix[k];
        if (k == 0 || matrix[k - 1].family != at.family)
            add_family_costs(costs, at, gpu);
        if (at.count == uint64_t{1} << WT_GREATEST_SIZE_CLASS)
            costs.push_back(
                {"costs/scratch/" + at.case_name(), "bytes", [&at](rig &bench) { return scratch(at, bench); }, &at});
    }
    return costs;
}
