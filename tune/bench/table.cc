/* Prints a run's rows and its summary. The scores are the report's. */
#include "tune/bench/table.h"

#include <algorithm>
#include <cstdio>

namespace {

constexpr int NAME_WIDTH = 46, WORST_DRAWS = 12;
constexpr uint64_t SHARE_COUNT = uint64_t{1} << WT_GREATEST_SIZE_CLASS;

/* A dash stands for what was not measured. */
void print_number(std::optional<double> number, int width, int decimals, const char *suffix = "") {
    if (number)
        printf("%*.*f%s", width, decimals, *number, suffix);
    else
        printf("%*s%*s", width, "-", static_cast<int>(std::string_view(suffix).size()), "");
}

std::optional<double> time_of(const point &at, timer_mode mode, implementation which) {
    const auto &time = at.cells[mode][which].time;
    return time ? std::optional(time->median) : std::nullopt;
}

std::string count_name(uint64_t count) {
    char text[COUNT_TEXT_SIZE];
    return count_text(count, text);
}

void print_row(const std::vector<const point *> &row, timer_mode mode, implementation ours) {
    if (std::none_of(row.begin(), row.end(), [&](const point *at) { return at->cells[mode][ours].wanted; }))
        return;
    printf("%-*s %-6s", NAME_WIDTH, (row[0]->case_name() + (ours == EARLY ? ", early" : "")).c_str(),
           timer_mode_names[mode]);
    for (const point *at : row) {
        const std::optional<double> time = time_of(*at, mode, ours);
        print_number(time, 8, time && *time < 100 ? 2 : 1);
        print_number(at->score(mode, ours), 6, 2, "x");
    }
    putchar('\n');
}

/* Returns false if nothing was timed beside a peer. */
bool print_scores(const point_list &points, const std::string &json) {
    const auto scored = [](const point &at) {
        return !at.unscored && (at.score(TIMER_COLD) || at.score(TIMER_STREAM));
    };
    if (std::none_of(points.begin(), points.end(), scored))
        return false;
    putchar('\n');
    check(report_print_scores(json.c_str()));
    return true;
}

void print_shares(const point_list &points) {
    const char *title = "\nShare of the floor at 2^28 items: cold, stream\n";
    for (const point &at : points) {
        if (at.count != SHARE_COUNT ||
            !(at.speedup(TIMER_COLD, WARPTUNE, FLOOR) || at.speedup(TIMER_STREAM, WARPTUNE, FLOOR)))
            continue;
        printf("%s%-*s", title, NAME_WIDTH, at.case_name().c_str());
        title = "";
        for (const timer_mode mode : timer_modes) {
            const std::optional<double> share = at.speedup(mode, WARPTUNE, FLOOR);
            print_number(share ? std::optional(*share * 100) : share, 7, 1, "%");
        }
        putchar('\n');
    }
}

void print_losses(const point_list &points) {
    int losses = 0;
    puts("\nSlower than the best peer by more than 3% and 0.5 us");
    for (const point &at : points)
        for (const timer_mode mode : timer_modes)
            if (at.loses(mode)) {
                const implementation theirs = at.best_peer(mode);
                printf("%s: %.2f us against %s's %.2f; %s\n", at.cell_name(mode, WARPTUNE).c_str(),
                       time_of(at, mode, WARPTUNE).value_or(0), name_of(theirs), time_of(at, mode, theirs).value_or(0),
                       at.policy.c_str());
                losses++;
            }
    if (!losses)
        puts("none");
}

/* Once for each case. */
void print_inexact(const point_list &points) {
    std::string last;
    for (const point &at : points)
        for (const implementation theirs : implementations)
            if (at.inexact[theirs] && at.case_name() != last)
                printf("%s: %s differs from the reference: %s\n", (last = at.case_name()).c_str(), name_of(theirs),
                       at.inexact[theirs]);
}

} // namespace

void print_case_if_done(const point_list &points, const point &just_measured) {
    std::vector<const point *> row;
    for (const point &at : points)
        if (at.family == just_measured.family && at.name == just_measured.name)
            row.push_back(&at);
    for (const point *at : row)
        if (!at->measured && std::any_of(std::begin(implementations), std::end(implementations),
                                         [&](implementation which) { return at->wants(which); }))
            return;

    static const workload *titled = nullptr;
    if (titled != just_measured.family) {
        titled = just_measured.family;
        printf("\n%-*s", NAME_WIDTH + 7, "warptune's us, and the best peer's over that");
        for (const point *at : row)
            printf("%14s ", count_name(at->count).c_str());
        putchar('\n');
    }
    for (const implementation ours : {WARPTUNE, EARLY})
        for (const timer_mode mode : timer_modes)
            print_row(row, mode, ours);
    fflush(stdout);
}

void print_matrix_summary(const point_list &points, const std::string &json) {
    const bool scored = print_scores(points, json);
    print_shares(points);
    if (scored)
        print_losses(points);
    print_inexact(points);
}

void print_draw(const point &at) {
    printf("%-20s %11s", at.case_name().c_str(), count_name(at.count).c_str());
    print_number(time_of(at, TIMER_COLD, WARPTUNE), 10, 2, " us");
    print_number(at.score(TIMER_COLD), 7, 2, "x");
    print_number(at.score(TIMER_COLD, DEFAULT), 7, 2, "x by default");
    printf("  %s\n", at.spec.c_str());
    fflush(stdout);
}

void print_draws_summary(const point_list &points, const std::string &json) {
    if (!print_scores(points, json))
        return;
    for (const implementation ours : {WARPTUNE, DEFAULT}) {
        std::vector<std::pair<double, const point *>> ranked;
        for (const point &at : points)
            if (const std::optional<double> speedup = at.score(TIMER_COLD, ours))
                ranked.emplace_back(*speedup, &at);
        std::sort(ranked.begin(), ranked.end());
        ranked.resize(std::min<size_t>(ranked.size(), WORST_DRAWS));
        printf("\nThe worst draws for `%s`\n", name_of(ours));
        for (const auto &worst : ranked)
            print_draw(*worst.second);
    }
    print_inexact(points);
}

void print_cost(const cost &each) {
    if (each.result)
        printf("%-64s %12.2f %-5s  target %.8g%s\n", each.name.c_str(), each.result->value, each.unit,
               each.result->target, each.result->value > each.result->target ? "  MISSED" : "");
    fflush(stdout);
}
