/* Lists the points of the matrix, draws others, and finds their baselines. */
#include "tune/bench/point.h"

#include <map>

namespace {

constexpr uint64_t MATRIX_SEED = 1;
constexpr int DRAWN_COUNT_BITS = 33, DRAW_ATTEMPTS = 1000;
constexpr uint64_t LARGEST_DRAWN_FOOTPRINT = uint64_t{9} << 30;

std::map<std::string, const family_baselines *> &linked_baselines() {
    static std::map<std::string, const family_baselines *> linked;
    return linked;
}

bool can_run(const point &drawn) {
    job *made = nullptr;
    if (job_create(drawn.family, drawn.spec.c_str(), drawn.count, drawn.seed, &made) != WT_OK)
        return false;
    const owned_job work(made);
    wt_problem problem;
    return job_footprint(made) <= LARGEST_DRAWN_FOOTPRINT && job_problem(made, &problem) == WT_OK &&
           (baseline_for(made, CUB).call || baseline_for(made, CUB_COMPOSED).call);
}

point draw_point(const workload *family, int number, dice random, uint64_t largest) {
    for (int attempt = 0; attempt < DRAW_ATTEMPTS; attempt++) {
        uint64_t count = random.magnitude(DRAWN_COUNT_BITS);
        std::string spec = baselines_of(family)->draw_case(random, count);
        if (random.below(2))
            spec += " offset=1";
        const point drawn{family, "draw_" + std::to_string(number), spec, count, random.seed};
        if (count <= largest && can_run(drawn))
            return drawn;
    }
    throw failure(WT_BAD_ARGUMENT, std::string("no drawn case of ") + family->name + " can run within --largest");
}

} // namespace

family_baselines::family_baselines(const char *family, int cub_version, maker cub, maker composed, drawer draw)
    : version(cub_version), make_cub(cub), make_composed(composed), draw_case(draw) {
    linked_baselines()[family] = this;
}

const family_baselines *baselines_of(const workload *family) {
    const auto found = linked_baselines().find(family->name);
    return found == linked_baselines().end() ? nullptr : found->second;
}

baseline baseline_for(job *work, implementation which) {
    const family_baselines *family = baselines_of(work->family);
    const family_baselines::maker make = !family ? nullptr : which == CUB ? family->make_cub : family->make_composed;
    const baseline made = make ? make(work) : baseline{};
    return work->count <= made.greatest_count ? made : baseline{};
}

std::string cub_version() {
    if (linked_baselines().empty())
        return "";
    const int version = linked_baselines().begin()->second->version;
    return std::to_string(version / 100000) + "." + std::to_string(version / 100 % 1000) + "." +
           std::to_string(version % 100);
}

point_list matrix_points(const std::vector<uint64_t> &counts) {
    point_list points;
    for (const workload *const *family = workloads; *family; family++)
        for (const workload_case *each = (*family)->cases; each->name; each++)
            if (each->role != CASE_TUNING_ONLY)
                for (const uint64_t count : counts)
                    points.push_back(point{*family, each->name, each->spec, count, MATRIX_SEED,
                                           each->role == CASE_UNSCORED || each->role == CASE_UNTUNED});
    return points;
}

point_list drawn_points(int draws, uint64_t seed, uint64_t largest, const workload *only) {
    std::vector<const workload *> families;
    for (const workload *const *family = workloads; *family; family++)
        if ((!only || only == *family) && baselines_of(*family) && baselines_of(*family)->draw_case)
            families.push_back(*family);
    if (families.empty())
        throw failure(WT_BAD_ARGUMENT, std::string("this program can draw no cases of ") +
                                           (only ? only->name : "any family") + "; see `make bench-draws`");

    point_list points;
    for (int draw = 0; draw < draws; draw++)
        points.push_back(draw_point(families[draw % families.size()], draw + 1, {job_random(seed, draw)}, largest));
    return points;
}
