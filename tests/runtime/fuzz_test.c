/* Seeded damage to what the library itself parses: policies, problems and exports. */
#include "runtime/plan/choice.h"
#include "tests/store/fixture.h"
#include "tests/tuner/mutate.h"

static void generate(const wt_problem *problem, const char *policy) {
    wt_kernel kernel;
    if (wt_generate(problem, &our_gpu, policy, &kernel) != WT_OK)
        fail_msg("%s %s, %s: %s", problem->family, problem->text, policy, wt_message());
    free(kernel.source);
}

static void damage(char *text, uint64_t seed) {
    text[mutate(text, strlen(text), seed)] = '\0';
}

TEST(a_damaged_policy_is_refused_or_generates) {
    for (const workload *const *family = workloads; *family; family++) {
        wt_problem problem = problem_of((*family)->name, (*family)->cases[0].spec);
        policy_list list;
        sample_policies(&problem, &our_gpu, EACH_VARIANT, 1, &list);
        problem.size_class = 0;
        for (uint64_t seed = 0; seed < 2000; seed++) {
            char policy[WT_RECORD_SIZE];
            snprintf(policy, sizeof policy, "%s", list.policies[seed % list.count]);
            damage(policy, seed);
            const wt_status status = wt_check_policy(&problem, &our_gpu, policy);
            if (status == WT_OK)
                generate(&problem, policy);
            else
                assert_refused(status, "cannot be used");
        }
    }
}

/* Anyone may write an export, and its problems go through the family's own code. */
TEST(a_damaged_export_leaves_a_policy_that_generates) {
    for (const workload *const *family = workloads; *family; family++) {
        const wt_problem problem = problem_of((*family)->name, (*family)->cases[0].spec);
        int stored = 0;
        for (uint64_t seed = 0; seed < 600; seed++) {
            char alike[WT_RECORD_SIZE], policy[WT_RECORD_SIZE], text[4 * WT_RECORD_SIZE];
            snprintf(alike, sizeof alike, "%s", problem.text);
            if (seed % 2)
                damage(alike, seed / 2);
            assert_ok(wt_default_policy(&problem, &our_gpu, policy));
            snprintf(text, sizeof text,
                     "{\"version\":1,\"devices\":[{\"name\":\"Our GPU\",\"arch\":90,\"sm_count\":132}],\"families\":{"
                     "\"%s\":[{\"device\":0,\"problem\":\"%s\",\"policies\":[[20,\"%s\",5.5]]}]}}",
                     problem.family, alike, policy);
            if (seed % 2 == 0)
                damage(text, seed / 2);
            write_text("share/damaged.json", text);
            wt_choice choice;
            assert_ok(wt_choose(&store, &our_gpu, &problem, NULL, NULL, &choice));
            if (strstr(choice.reason, "damaged.json")) {
                stored++;
                generate(&problem, choice.policy);
            }
        }
        assert_in_range(stored, 1, 599);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_damaged_policy_is_refused_or_generates),
        STORE_TEST(a_damaged_export_leaves_a_policy_that_generates),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
