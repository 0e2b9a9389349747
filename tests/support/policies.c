#include "tests/support/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COVERED_SIZE = 1 << 14 };

/* Counts the policy's "|variant word|" pairs that `covered` lacks, and with `take` adds them. */
static int new_words(const char *policy, coverage wanted, char *covered, bool take) {
    const int variant = (int)strcspn(policy, " ");
    int count = 0;
    for (const char *word = policy; *word;) {
        const int length = (int)strcspn(word, " ");
        char pair[2 * WT_RECORD_SIZE];
        snprintf(pair, sizeof pair, "|%.*s %.*s|", variant, policy, length, word);
        if (!strstr(covered, pair)) {
            count++;
            if (take)
                strncat(covered, pair, COVERED_SIZE - strlen(covered) - 1);
        }
        if (wanted == EACH_VARIANT)
            break;
        word += length + (word[length] == ' ');
    }
    return count;
}

void sample_sized_policies(const wt_problem *problem, int size_class, const wt_device *on, coverage wanted,
                           uint64_t seed, policy_list *list) {
    wt_problem sized = *problem;
    sized.size_class = size_class;
    char *space = NULL;
    assert_ok(wt_policy_space(&sized, on, &space));
    const char *end = space + strlen(space);
    for (char *newline = space; (newline = strchr(newline, '\n'));)
        *newline++ = '\0';

    /* Greedily, with ties broken by the seed. */
    char covered[COVERED_SIZE] = "";
    for (list->count = 0;; list->count++) {
        const char *best = NULL;
        double best_score = 1;
        for (const char *policy = space; policy < end; policy += strlen(policy) + 1) {
            const double score = new_words(policy, wanted, covered, false) + job_uniform(seed, policy - space);
            if (score >= best_score) {
                best = policy;
                best_score = score;
            }
        }
        if (!best)
            break;
        assert_true(list->count < LENGTH(list->policies));
        new_words(best, wanted, covered, true);
        snprintf(list->policies[list->count], WT_RECORD_SIZE, "%s", best);
    }
    free(space);
    assert_true(list->count > 0);
}

void sample_policies(const wt_problem *problem, const wt_device *on, coverage wanted, uint64_t seed,
                     policy_list *list) {
    sample_sized_policies(problem, 0, on, wanted, seed, list);
}

size_t sample_variants(const workload *family, const wt_device *on, uint64_t seed,
                       variant_sample samples[MAX_VARIANTS]) {
    size_t case_count = 0, count = 0;
    while (family->cases[case_count].name)
        case_count++;
    char covered[COVERED_SIZE] = "";
    for (size_t c = 0; c < case_count; c++) {
        const workload_case *each = &family->cases[(c + job_random(seed, 0) % case_count) % case_count];
        if (each->role == CASE_SCORED_ONLY)
            continue;
        const char *spec = each->spec;
        const wt_problem problem = problem_of(family->name, spec);
        policy_list list;
        sample_policies(&problem, on, EACH_VARIANT, seed, &list);
        for (size_t k = 0; k < list.count; k++)
            if (new_words(list.policies[k], EACH_VARIANT, covered, true)) {
                assert_true(count < MAX_VARIANTS);
                samples[count] = (variant_sample){family, spec, ""};
                memcpy(samples[count++].policy, list.policies[k], WT_RECORD_SIZE);
            }
    }
    return count;
}

wt_problem problem_of(const char *family, const char *spec) {
    job *made = NULL;
    wt_problem problem;
    assert_ok(job_create(workload_named(family), spec, 1 << 20, 1, &made));
    assert_ok(job_problem(made, &problem));
    job_destroy(made);
    return problem;
}

void check_default_policies(wt_problem problem, int arch, int sms, int step) {
    wt_device device;
    assert_ok(wt_device_of_arch(arch, &device));
    device.sm_count = sms ?: device.sm_count;
    for (problem.size_class = WT_LEAST_SIZE_CLASS; problem.size_class <= WT_GREATEST_SIZE_CLASS;
         problem.size_class += step) {
        char policy[WT_RECORD_SIZE];
        assert_ok(wt_default_policy(&problem, &device, policy));
        if (wt_check_policy(&problem, &device, policy) != WT_OK)
            fail_msg("%s %s, 2^%d items, %d SMs of sm_%d: %s", problem.family, problem.text, problem.size_class,
                     device.sm_count, arch, wt_message());
    }
}
