/* Says how a search is going, and prints how it came out. */
#include "tune/search/search.h"

#include "tune/cli/parse.h"
#include "tune/cli/progress.h"

#include <math.h>
#include <string.h>

enum { SHOWN_BEST = 3, SHOWN_FAILURES = 3 };

void show_progress(const search *self) {
    if (target_workload(&self->subject)->recording) /* what it prints becomes the program's error message */
        return;
    const tuner *owner = self->owner;
    const double now = tuner_now(owner);
    char doing[2 * WT_RECORD_SIZE];
    snprintf(doing, sizeof doing, "%d/%d %s %s: %d of %d policies", owner->target_index + 1, owner->target_count,
             self->subject.key.family, self->subject.key.problem, self->tried + self->recalled, self->space.count);
    const double covered =
        (owner->target_index + (self->tried + self->recalled + 1.0) / (self->space.count + 1)) / owner->target_count;
    const double done = isinf(owner->budget) ? covered : now / owner->budget;
    progress_show(done, now * (1 - done) / done, doing);
}

static void print_times(const char *label, timing time) {
    char stream[32] = "-";
    if (time.stream)
        snprintf(stream, sizeof stream, "%.2f", time.stream);
    printf("  %-7s %9.2f %9s", label, time.cold, stream);
}

static void print_winner(const search *self, int size) {
    const size_result *result = &self->results[size];
    char label[16];
    snprintf(label, sizeof label, "2^%d", size);
    if (result->winner == NO_POLICY) {
        printf("  %-7s no winner\n", label);
        return;
    }
    const double score = board_score(&self->board, result->winner, size);
    const double gain = board_score(&self->board, result->fallback, size) / score;
    print_times(label, self->board.entries[result->winner].timings[size]);
    isinf(gain) ? printf(" %8s", "-") : printf(" %7.2fx", gain);
    result->floor.cold ? printf(" %5.0f%%", 100 * timing_score(result->floor) / score) : printf(" %6s", "-");
    printf("  %s\n", self->space.points[result->winner].text);
}

static void print_rival(const search *self, int size, int policy, const char *label) {
    if (policy == NO_POLICY || policy == self->results[size].winner || isinf(board_score(&self->board, policy, size)))
        return;
    print_times(label, self->board.entries[policy].timings[size]);
    printf("%18s%s\n", "", self->space.points[policy].text);
}

/* A finalist's score; infinite for the others, whose rougher times would put the lucky ones first. */
static double final_score(const scoreboard *board, int policy, int size) {
    return board->entries[policy].timings[size].raced ? board_score(board, policy, size) : INFINITY;
}

/* The best finalists, the best of each variant that is not among them, the default and the floor. */
static void print_rivals(const search *self, int size) {
    const size_result *result = &self->results[size];
    int ranked[SHOWN_BEST];
    const int count = board_rank(&self->board, final_score, size, ANY_VARIANT, ranked, SHOWN_BEST);
    for (int k = 0; k < count; k++)
        if (ranked[k] != result->fallback)
            print_rival(self, size, ranked[k], "");
    for (int variant = 0; variant < self->space.variant_count; variant++) {
        bool shown = false;
        for (int k = 0; k < count; k++)
            shown |= self->space.points[ranked[k]].variant == variant;
        int best = board_best(&self->board, size, variant);
        board_rank(&self->board, final_score, size, variant, &best, 1);
        if (!shown)
            print_rival(self, size, best, "variant");
    }
    print_rival(self, size, result->fallback, "default");
    if (result->floor.cold) {
        print_times("floor", result->floor);
        putchar('\n');
    }
}

static void print_failures(const search *self, int failed) {
    int shown = 0;
    for (int policy = 0; policy < self->space.count; policy++) {
        const board_entry *entry = &self->board.entries[policy];
        if (entry->outcome != TRIAL_OK && (self->owner->settings->verbose || shown < SHOWN_FAILURES)) {
            printf("  %s: %s: %s\n", trial_outcome_names[entry->outcome], self->space.points[policy].text,
                   entry->reason);
            shown++;
        }
    }
    if (shown < failed)
        printf("  and %d more failed; --verbose lists them\n", failed - shown);
    bool has_bad_default = false;
    FOR_EACH_SIZE (size, self->board.sizes) {
        const size_result *result = &self->results[size];
        has_bad_default |= result->winner != NO_POLICY && self->board.entries[result->fallback].outcome != TRIAL_OK;
    }
    if (has_bad_default)
        puts("  The default policy is among them, and calls that find no stored policy still run it.");
}

void print_standings(const search *self) {
    const target *subject = &self->subject;
    if (self->owner->settings->json)
        return;
    int failed = 0;
    for (int policy = 0; policy < self->space.count; policy++)
        failed += self->board.entries[policy].outcome != TRIAL_OK;
    progress_clear();
    printf("\n%s %s", subject->key.family, subject->key.problem);
    if (*subject->names)
        printf(" (%s)", subject->names);
    if (self->space.check)
        printf("\n  too many policies to list");
    else
        printf("\n  %lld %s", COUNTED(self->space.count, "policy", "policies"));
    printf(": %d tried in %.1f s, %d known before, %d failed\n", self->tried, tuner_now(self->owner) - self->start,
           self->recalled, failed);
    if (self->owner->settings->policies && !self->matched)
        puts("  --policies matches none: it is held to a policy's whole text, so end it with *");
    printf("  %-7s %9s %9s %8s %6s  %s\n", "items", "cold us", "stream us", "speed-up", "floor", "policy");
    FOR_EACH_SIZE (size, self->board.sizes) {
        print_winner(self, size);
        if (self->owner->settings->verbose)
            print_rivals(self, size);
    }
    print_failures(self, failed);
    fflush(stdout);
}
