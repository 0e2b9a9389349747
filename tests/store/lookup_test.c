/* Which stored policy a call is offered first, and where the store's files are. */
#include "runtime/plan/choice.h"
#include "tests/store/fixture.h"

#define SUM_U32 "op=sum out=u32 type=u32"
#define SUM_F64 "op=sum out=f64 type=f64"

static void store_policy(const wt_device *device, const char *problem, int size_class, const char *policy) {
    records *database = open_records();
    put_policy(database, device, problem, size_class, policy);
    records_close(database);
}

static char *export_of(const wt_device *device, int size_class, const char *policy) {
    records *rows = empty_records();
    put_policy(rows, device, SUM_I32, size_class, policy);
    char *text = export_text(rows, &(export_options){.policies_only = true});
    records_close(rows);
    return text;
}

static void write_export(const char *path, const wt_device *device, int size_class, const char *policy) {
    char *text = export_of(device, size_class, policy);
    write_text(path, text);
    free(text);
}

TEST(sources_come_in_their_order) {
    char *ours = export_of(&our_gpu, 20, "shipped"), *sisters = export_of(&sister_gpu, 20, "sister");
    store.shipped = (const wt_embedded_file[]){{"gen/family.lua", "return {}", 0},
                                               {"results/a/policies.json", sisters, 0},
                                               {"results/b/policies.json", ours, 0},
                                               {0}};
    write_export("share/b.JSON", &our_gpu, 20, "second");
    write_export("share/a.json", &our_gpu, 20, "first");
    store_policy(&our_gpu, SUM_I32, 20, "database");
    assert_string_equal(offers(20), "database* first* second* shipped* sister ");
    free(ours);
    free(sisters);
}

TEST(the_nearest_size_serves_and_a_far_one_never) {
    store_policy(&our_gpu, SUM_I32, 10, "ten");
    store_policy(&our_gpu, SUM_I32, 19, "nineteen");
    store_policy(&our_gpu, SUM_I32, 21, "twenty-one");
    store_policy(&our_gpu, SUM_I32, 23, "twenty-three");
    assert_string_equal(offers(20), "nineteen* twenty-one* ");
    assert_string_equal(offers(21), "twenty-one* twenty-three* nineteen* ");
    assert_string_equal(offers(26), "");
}

TEST(a_nearer_size_comes_before_an_earlier_source) {
    store_policy(&our_gpu, SUM_I32, 22, "database");
    write_export("share/site.json", &our_gpu, 20, "export");
    assert_string_equal(offers(20), "export* database* ");
    assert_string_equal(offers(21), "database* export* ");
}

/* What offers() gives where the default rule serves. */
static const char *default_offer(int size_class, bool tuned_here) {
    static char text[WT_RECORD_SIZE + 2];
    char policy[WT_RECORD_SIZE];
    assert_ok(wt_default_policy(&(wt_problem){"reduce", SUM_I32, size_class, {0}}, &our_gpu, policy));
    snprintf(text, sizeof text, "%s%s ", policy, tuned_here ? "*" : "");
    return text;
}

/* Makes a record the only one there is, in the database or in an export. */
static void store_alone(const wt_device *device, const policy_record *record, bool exported) {
    remove(store.database);
    records *rows = exported ? empty_records() : open_records();
    assert_ok(records_put_policy(rows, device, record));
    char *text = export_text(rows, NULL);
    write_text("share/site.json", exported ? text : "");
    free(text);
    records_close(rows);
}

TEST(only_a_gain_beyond_the_margin_and_the_noise_is_lent) {
    static const struct {
        double default_cold, default_stream, noise;
        bool lent;
    } rows[] = {{103, 103, 0.01, true}, {100, 100, 0, false}, {101.9, 101.9, 0, false}, {103, 103, 0.07, false},
                {110, 90, 0, false},    {100, 106, 0, true},  {0, 0, 0, false}};
    for (size_t k = 0; k < 2 * sizeof rows / sizeof *rows; k++) {
        const bool lent = rows[k / 2].lent, exported = k % 2;
        policy_record record = {{"reduce", SUM_I32, 20},
                                "stored",
                                .cold_us = 100,
                                .stream_us = 100,
                                .noise = rows[k / 2].noise,
                                .default_cold_us = rows[k / 2].default_cold,
                                .default_stream_us = rows[k / 2].default_stream};
        store_alone(&our_gpu, &record, exported);
        assert_string_equal(offers(20), "stored* ");
        assert_string_equal(offers(22), lent ? "stored* " : default_offer(22, true));
        store_alone(&sister_gpu, &record, exported);
        assert_string_equal(offers(20), lent ? "stored " : default_offer(20, false));
        record.key = (record_key){"reduce", SUM_U32, 20};
        store_alone(&our_gpu, &record, exported);
        assert_string_equal(offers(20), lent ? "stored " : default_offer(20, false));
    }
}

TEST(where_the_nearest_record_shows_no_gain_a_farther_one_does_not_serve) {
    const policy_record tie = {{"reduce", SUM_I32, 17}, "tie", .cold_us = 5, .stream_us = 5, .default_cold_us = 5,
                               .default_stream_us = 5};
    store_alone(&our_gpu, &tie, true);
    store_policy(&our_gpu, SUM_I32, 20, "farther");
    store_policy(&sister_gpu, SUM_I32, 18, "sister");
    assert_string_equal(offers(18), default_offer(18, true));
    wt_choice choice;
    assert_ok(wt_choose(&store, &our_gpu, &(wt_problem){"reduce", SUM_I32, 18, {0}}, NULL, NULL, &choice));
    assert_contains(choice.reason, "the default rule, since there is no gain over it in the export share/site.json");
}

TEST(one_small_tuned_size_does_not_shadow_an_export_for_large_ones) {
    store_policy(&our_gpu, SUM_I32, 12, "small");
    write_export("share/site.json", &sister_gpu, 28, "large");
    assert_string_equal(offers(26), "large ");
    assert_string_equal(offers(14), "small* ");
}

TEST(a_problem_borrows_only_from_its_like_and_after_its_own) {
    store_policy(&our_gpu, SUM_U32, 20, "alike");
    store_policy(&our_gpu, SUM_F64, 20, "unlike");
    write_export("share/site.json", &our_gpu, 22, "own");
    assert_string_equal(offers(20), "own* alike ");
}

TEST(a_share_of_a_gpu_is_another_device_and_another_architecture_never_serves) {
    store_policy(&(wt_device){"Our GPU", 90, 8, 0, 0}, SUM_I32, 20, "share");
    store_policy(&(wt_device){"Our GPU", 80, 132, 0, 0}, SUM_I32, 20, "older");
    write_export("share/site.json", &(wt_device){"Our GPU", 80, 132, 0, 0}, 20, "older");
    assert_string_equal(offers(20), "share ");
}

TEST(a_bad_export_is_passed_over_alone) {
    write_text("share/a.json", "{\"format\":");
    assert_int_equal(mkfifo("share/b.json", 0600), 0);
    char *newer = export_of(&our_gpu, 20, "newer");
    strstr(newer, "\"version\":1")[strlen("\"version\":")] = '2';
    write_text("share/c.json", newer);
    free(newer);
    write_export("one file", &our_gpu, 20, "good");
    free(store.policy_path);
    store.policy_path = strdup(":missing:share::one file:");
    assert_string_equal(offers(20), "good* ");
}

TEST(a_stored_policy_outside_its_space_is_passed_over_alone) {
    const wt_problem problem = {"reduce", SUM_I32, 20, {0}};
    char *space = NULL;
    assert_ok(wt_policy_space(&problem, &our_gpu, &space));
    *strchr(space, '\n') = 0;
    store_policy(&our_gpu, SUM_I32, 20, "no_such_variant threads=7");
    store_policy(&our_gpu, SUM_I32, 21, space);
    wt_choice choice;
    assert_ok(wt_choose(&store, &our_gpu, &problem, NULL, NULL, &choice));
    assert_string_equal(choice.policy, space);
    assert_true(choice.tuned_here);
    free(space);
}

TEST(a_winner_that_does_not_suit_its_size_serves_that_size_alone) {
    static const char one_block[] = "strided blocks_per_sm=0 early_tiles=0 reduce=shuffles threads=256 vectors=1";
    store_policy(&our_gpu, SUM_I32, 20, one_block);
    wt_choice choice;
    assert_ok(wt_choose(&store, &our_gpu, &(wt_problem){"reduce", SUM_I32, 20, {0}}, NULL, NULL, &choice));
    assert_string_equal(choice.policy, one_block);
    assert_ok(wt_choose(&store, &our_gpu, &(wt_problem){"reduce", SUM_I32, 21, {0}}, NULL, NULL, &choice));
    assert_contains(choice.reason, "the default rule");
}

TEST(looking_up_makes_no_file) {
    assert_string_equal(offers(20), "");
    assert_null(wt_find_image(&store, (wt_hash){1, 2}, &(wt_image){0}));
    assert_int_equal(access("data", F_OK), -1);
    assert_int_equal(access("cache", F_OK), -1);
}

static void assert_paths(const wt_options *options, const char *database, const char *cache) {
    wt_store found;
    assert_ok(wt_store_init(&found, options));
    assert_string_equal(found.database ? found.database : "none", database);
    assert_string_equal(found.cache ? found.cache : "none", cache);
    wt_store_release(&found);
}

TEST(paths_come_from_options_then_variables_then_xdg_then_home) {
    assert_int_equal(clearenv(), 0);
    assert_paths(NULL, "none", "none");
    setenv("HOME", "/home/me", 1);
    setenv("XDG_DATA_HOME", "relative", 1);
    setenv("WARPTUNE_DB", "", 1);
    assert_paths(NULL, "/home/me/.local/share/warptune/tuning.db", "/home/me/.cache/warptune");
    setenv("XDG_DATA_HOME", "/data", 1);
    setenv("XDG_CACHE_HOME", "/cache", 1);
    assert_paths(NULL, "/data/warptune/tuning.db", "/cache/warptune");
    setenv("WARPTUNE_DB", "~/my.db", 1);
    setenv("WARPTUNE_CACHE", "/kernels", 1);
    assert_paths(NULL, "/home/me/my.db", "/kernels");
    assert_paths(&(wt_options){.database = "/a.db", .cache = "/b"}, "/a.db", "/b");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STORE_TEST(sources_come_in_their_order),
        STORE_TEST(the_nearest_size_serves_and_a_far_one_never),
        STORE_TEST(a_nearer_size_comes_before_an_earlier_source),
        STORE_TEST(only_a_gain_beyond_the_margin_and_the_noise_is_lent),
        STORE_TEST(where_the_nearest_record_shows_no_gain_a_farther_one_does_not_serve),
        STORE_TEST(one_small_tuned_size_does_not_shadow_an_export_for_large_ones),
        STORE_TEST(a_problem_borrows_only_from_its_like_and_after_its_own),
        STORE_TEST(a_share_of_a_gpu_is_another_device_and_another_architecture_never_serves),
        STORE_TEST(a_bad_export_is_passed_over_alone),
        STORE_TEST(a_stored_policy_outside_its_space_is_passed_over_alone),
        STORE_TEST(a_winner_that_does_not_suit_its_size_serves_that_size_alone),
        STORE_TEST(looking_up_makes_no_file),
        STORE_TEST(paths_come_from_options_then_variables_then_xdg_then_home),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
