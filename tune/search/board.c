/* Keeps the timings of a search. */
#include "tune/search/board.h"

#include "tune/cli/memory.h"

#include <math.h>
#include <string.h>

void board_init(scoreboard *board, const policy_space *space, size_set sizes) {
    *board = (scoreboard){.space = (policy_space *)space,
                          .sizes = sizes,
                          .entries = zeroed((size_t)space->count, sizeof(board_entry)),
                          .capacity = space->count};
}

void board_release(scoreboard *board) {
    for (int policy = 0; board->entries && policy < board->capacity; policy++)
        free(board->entries[policy].reason);
    free(board->entries);
    board->entries = NULL;
}

int board_discover(scoreboard *board, const int *levels) {
    const int policy = space_discover(board->space, levels), before = board->capacity;
    if (policy >= before) {
        board->capacity = 2 * policy + 1;
        board->entries = needed(reallocarray(board->entries, (size_t)board->capacity, sizeof *board->entries));
        memset(&board->entries[before], 0, (size_t)(board->capacity - before) * sizeof *board->entries);
    }
    return policy;
}

int board_discover_text(scoreboard *board, const char *policy) {
    int found = space_find(board->space, policy);
    if (found == NO_POLICY) {
        int *levels = zeroed((size_t)board->space->axis_count, sizeof *levels);
        if (space_locate(board->space, policy, levels))
            found = board_discover(board, levels);
        free(levels);
    }
    return found;
}

double timing_score(timing time) {
    return sqrt(time.cold * time.stream);
}

void board_record(scoreboard *board, int policy, int size, timing time) {
    board->entries[policy].timings[size] = time;
    board->entries[policy].timed |= size_bit(size);
    if (!board->best_cold[size] || time.cold < board->best_cold[size])
        board->best_cold[size] = time.cold;
    if (time.stream) {
        board->ratios[size].sum_of_logs += log(time.stream / time.cold);
        board->ratios[size].count++;
    }
}

void board_fail(scoreboard *board, int policy, trial_outcome outcome, const char *reason) {
    board_entry *entry = &board->entries[policy];
    free(entry->reason);
    entry->outcome = outcome;
    entry->reason = needed(strndup(reason, strcspn(reason, "\n")));
}

static size_set allowed_sizes(const scoreboard *board, int policy) {
    const size_set sizes = board->space->points[policy].sizes;
    return sizes & size_bit(ANY_SIZE) ? board->sizes : board->sizes & sizes;
}

void board_take_trial(scoreboard *board, const trial_record *trial) {
    const int policy = trial->stale ? NO_POLICY : board_discover_text(board, trial->policy),
              size = trial->key.size_class;
    if (policy == NO_POLICY)
        return;
    if (trial->outcome != TRIAL_OK)
        board_fail(board, policy, trial->outcome, trial->reason);
    else if (trial->cold_us > 0 && allowed_sizes(board, policy) & size_bit(size))
        board_record(board, policy, size,
                     (timing){trial->cold_us, trial->stream_us, trial->noise, 0, trial->samples, false});
}

static size_set untimed_sizes(const scoreboard *board, int policy) {
    const board_entry *entry = &board->entries[policy];
    return entry->outcome == TRIAL_OK ? allowed_sizes(board, policy) & ~entry->timed & ~entry->skipped : 0;
}

size_set board_withheld(const scoreboard *board, int policy) {
    return board->entries[policy].unbound ? 0 : untimed_sizes(board, policy) & ~board->space->points[policy].sizes;
}

size_set board_wanted(const scoreboard *board, int policy) {
    return untimed_sizes(board, policy) & ~board_withheld(board, policy);
}

double board_cold_time(const scoreboard *board, int policy, int size) {
    const board_entry *entry = &board->entries[policy];
    return entry->outcome == TRIAL_OK && entry->timed & size_bit(size) ? entry->timings[size].cold : INFINITY;
}

double board_score(const scoreboard *board, int policy, int size) {
    const double cold = board_cold_time(board, policy, size), stream = board->entries[policy].timings[size].stream;
    if (isinf(cold))
        return cold;
    const struct stream_ratios ratios = board->ratios[size];
    return timing_score(
        (timing){.cold = cold, .stream = stream ? stream : cold * exp(ratios.sum_of_logs / fmax(ratios.count, 1))});
}

int board_rank(const scoreboard *board, board_measure *measure, int size, int variant, int *ranked, int limit) {
    const policy_space *space = board->space;
    int count = 0;
    for (int policy = 0; policy < space->count; policy++) {
        if (variant != ANY_VARIANT && space->points[policy].variant != variant)
            continue;
        const double score = measure(board, policy, size);
        if (isinf(score))
            continue;
        int place = count;
        for (; place > 0 && score < measure(board, ranked[place - 1], size); place--)
            if (place < limit)
                ranked[place] = ranked[place - 1];
        if (place < limit)
            ranked[place] = policy;
        count += count < limit;
    }
    return count;
}

int board_best(const scoreboard *board, int size, int variant) {
    int best = NO_POLICY;
    board_rank(board, board_score, size, variant, &best, 1);
    return best;
}
