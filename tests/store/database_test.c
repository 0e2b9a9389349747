/* The database keeps what it is given, and survives what happens to files. */
#include "runtime/store/files.h"
#include "tests/store/fixture.h"

#include <signal.h>

enum { WRITERS = 8, TRIALS_EACH = 25 };

static const wt_problem own_problem = {
    "reduce", "code=0123 op=custom type=i32", 20, {[WT_TEXT_OP] = "a + b", [WT_TEXT_EQUAL] = ""}};

static void store_one_policy(void) {
    records *database = open_records();
    put_policy(database, &our_gpu, SUM_I32, 20, "stored");
    records_close(database);
}

static sqlite3 *connect_and_run(const char *sql) {
    sqlite3 *connection = NULL;
    assert_ok(wt_make_parents(store.database, 0755));
    assert_int_equal(sqlite3_open(store.database, &connection), SQLITE_OK);
    assert_ok(wt_execute(connection, sql, ""));
    return connection;
}

static wt_hash database_hash(void) {
    static char bytes[1 << 17];
    FILE *file = fopen(store.database, "rb");
    assert_non_null(file);
    const size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    return wt_hash_bytes(bytes, size);
}

static size_t count_trials(void) {
    records *database = open_records();
    trial_record *trials = NULL;
    size_t count = 0;
    assert_ok(records_trials(database, NULL, NULL, &trials, &count));
    free(trials);
    records_close(database);
    return count;
}

/* Calls go on without it, `tune` says why it cannot, and neither changes a byte. */
static void assert_passed_over(const char *cause) {
    const wt_hash before = database_hash();
    assert_string_equal(offers(20), "");
    wt_note_problem(&store, &our_gpu, &own_problem);
    records *database = NULL;
    assert_int_equal(records_open(store.database, RECORDS_WRITE, &database), WT_STORE_ERROR);
    assert_contains(wt_message(), cause);
    assert_contains(wt_message(), store.database);
    assert_true(wt_hash_equal(before, database_hash()));
}

TEST(a_trial_comes_back_as_it_went_in_and_filters_select) {
    records *database = open_records();
    trial_record trial = {{"reduce", SUM_I32, 20}, "p", {1, ~0ULL}, TRIAL_OK, "", 5.25, 2.125, 9, 0.0125, false};
    assert_ok(records_put_trial(database, &our_gpu, &trial));
    assert_ok(records_put_trial(database, &sister_gpu, &trial));
    trial = (trial_record){
        {"scan", SUM_I32, 12}, "q", .outcome = TRIAL_COMPILE_FAILED, .reason = "no:\nop(1): error\n  secret\n"};
    assert_ok(records_put_trial(database, &our_gpu, &trial));

    trial_record *found = NULL;
    size_t count = 0;
    assert_ok(records_trials(database, &our_gpu, &(record_filter){"reduce", SUM_I32, 20}, &found, &count));
    assert_int_equal(count, 1);
    assert_true(wt_hash_equal(found->kernel, (wt_hash){1, ~0ULL}));
    assert_true(found->cold_us == 5.25 && found->stream_us == 2.125 && found->samples == 9 && found->noise == 0.0125);
    free(found);
    assert_ok(records_trials(database, &our_gpu, &(record_filter){.size_class = 12}, &found, &count));
    assert_int_equal(count, 1);
    assert_int_equal(found->outcome, TRIAL_COMPILE_FAILED);
    assert_string_equal(found->reason, "no: op(1): error");
    free(found);
    records_close(database);
    assert_int_equal(count_trials(), 3);
}

TEST(trials_of_a_kernel_that_changed_stay_and_are_marked) {
    const wt_problem problem = {"reduce", SUM_I32, 20, {0}};
    trial_record trial = {.key = record_key_of(&problem), .stale = true};
    wt_kernel kernel;
    assert_ok(wt_default_policy(&problem, &our_gpu, trial.policy));
    assert_ok(wt_generate(&problem, &our_gpu, trial.policy, &kernel));
    free(kernel.source);
    records *database = open_records();
    trial.kernel = kernel.hash;
    assert_ok(records_put_trial(database, &our_gpu, &trial));
    trial.kernel.low++;
    trial.stale = false;
    assert_ok(records_put_trial(database, &our_gpu, &trial));
    snprintf(trial.policy, sizeof trial.policy, "deleted_variant");
    assert_ok(records_put_trial(database, &our_gpu, &trial));

    assert_ok(records_mark_stale(database, &our_gpu, &problem));
    trial_record *found = NULL;
    size_t count = 0;
    assert_ok(records_trials(database, &our_gpu, NULL, &found, &count));
    assert_int_equal(count, 3);
    for (size_t k = 0; k < count; k++)
        assert_int_equal(found[k].stale, !wt_hash_equal(found[k].kernel, kernel.hash));
    free(found);
    records_close(database);
}

TEST(an_observed_problem_is_noted_once_and_keeps_its_code_when_cleared) {
    wt_note_problem(&store, &our_gpu, &own_problem);
    wt_note_problem(&store, &our_gpu, &own_problem);
    records *database = open_records();
    observed_record *observed = NULL;
    size_t count = 0;
    assert_ok(records_observed(database, &our_gpu, &observed, &count));
    assert_int_equal(count, 1);
    records_free_observed(observed, count);

    assert_ok(records_clear_observed(database, &our_gpu, &(record_filter){"reduce", own_problem.text, 20}));
    assert_ok(records_observed(database, NULL, &observed, &count));
    assert_int_equal(count, 0);
    assert_ok(records_ever_observed(database, NULL, &observed, &count));
    assert_int_equal(count, 1);
    assert_string_equal(observed->code[WT_TEXT_OP], "a + b");
    assert_string_equal(observed->code[WT_TEXT_EQUAL], "");
    assert_null(observed->code[WT_TEXT_MAP]);
    records_free_observed(observed, count);
    records_close(database);
}

TEST(a_read_only_store_writes_no_file) {
    store.read_only = true;
    wt_note_problem(&store, &our_gpu, &own_problem);
    wt_keep_image(&store, (wt_hash){1, 2}, &(wt_image){"image", 5});
    assert_int_equal(access("data", F_OK), -1);
    assert_int_equal(access("cache", F_OK), -1);
}

TEST(a_locked_database_is_passed_over) {
    store_one_policy();
    sqlite3 *holder = connect_and_run("BEGIN EXCLUSIVE");
    assert_passed_over("locked");
    sqlite3_close(holder);
    assert_string_equal(offers(20), "stored* ");
}

TEST(junk_is_passed_over) {
    assert_ok(wt_make_parents(store.database, 0755));
    write_text(store.database, "These are somebody's notes, which happen to lie where the database should.");
    assert_passed_over("not an SQLite file");
    write_text(store.database, "x");
    assert_passed_over("not a warptune database");
}

TEST(a_database_cut_short_is_passed_over) {
    store_one_policy();
    assert_int_equal(truncate(store.database, 5000), 0);
    assert_passed_over("damaged");
}

TEST(another_programs_database_is_passed_over) {
    sqlite3_close(connect_and_run("CREATE TABLE recipes(name)"));
    assert_passed_over("not a warptune database");
}

TEST(a_newer_database_is_passed_over) {
    store_one_policy();
    sqlite3_close(connect_and_run("PRAGMA user_version = 99"));
    assert_passed_over("newer warptune");
}

static bool read_but_do_not_write(__attribute__((unused)) int index) {
    records *database = NULL;
    if (!drop_root())
        return false;
    wt_note_problem(&store, &our_gpu, &own_problem);
    return strcmp(offers(20), "stored* ") == 0 && records_open(store.database, RECORDS_READ, &database) == WT_OK &&
           records_export(database, NULL, tmpfile()) == WT_OK &&
           records_open(store.database, RECORDS_WRITE, &database) == WT_STORE_ERROR &&
           strstr(wt_message(), "read-only");
}

TEST(a_read_only_database_or_folder_still_serves_calls) {
    store_one_policy();
    const wt_hash before = database_hash();
    for (int file_writable = 0; file_writable < 2; file_writable++) {
        assert_int_equal(chmod(store.database, file_writable ? 0666 : 0444), 0);
        assert_int_equal(chmod("data", file_writable ? 0555 : 0777), 0);
        run_processes(1, read_but_do_not_write);
    }
    assert_int_equal(chmod("data", 0700), 0);
    assert_true(wt_hash_equal(before, database_hash()));
}

TEST(with_no_home_calls_go_on_and_tune_says_what_to_set) {
    wt_store_release(&store);
    assert_int_equal(clearenv(), 0);
    assert_ok(wt_store_init(&store, NULL));
    store.shipped = &(wt_embedded_file){0};
    wt_note_problem(&store, &our_gpu, &own_problem);
    wt_keep_image(&store, (wt_hash){1, 2}, &(wt_image){"image", 5});
    assert_string_equal(offers(20), "");
    records *database = NULL;
    assert_int_equal(records_open(store.database, RECORDS_WRITE, &database), WT_STORE_ERROR);
    assert_contains(wt_message(), "WARPTUNE_DB");
}

static bool put_trials(records *database, int writer, int count) {
    for (int k = 0; k < count; k++) {
        const trial_record trial = {{"reduce", SUM_I32, 20}, "p", .kernel = {(uint64_t)writer, (uint64_t)k}};
        if (records_put_trial(database, &our_gpu, &trial) != WT_OK)
            return false;
    }
    return true;
}

static bool write_trials(int writer) {
    records *database = NULL;
    return records_open(store.database, RECORDS_WRITE, &database) == WT_OK && put_trials(database, writer, TRIALS_EACH);
}

TEST(eight_writers_that_create_one_database_lose_no_trial) {
    run_processes(WRITERS, write_trials);
    assert_int_equal(count_trials(), WRITERS * TRIALS_EACH);
}

TEST(a_writer_killed_with_its_pages_half_written_leaves_the_database_whole) {
    store_one_policy();
    if (fork() == 0) {
        connect_and_run("PRAGMA cache_size = 1; BEGIN; DELETE FROM policies;"
                        "WITH n(k) AS (SELECT 1 UNION ALL SELECT k + 1 FROM n LIMIT 5000) INSERT INTO trials(device,"
                        " family, problem, size_class, policy, kernel) SELECT 1, 'reduce', '', 20, 'p', k FROM n");
        raise(SIGKILL);
    }
    assert_true(wait(NULL) > 0);
    assert_int_equal(access("data/tuning.db-journal", F_OK), 0);
    assert_string_equal(offers(20), "stored* ");
    assert_int_equal(count_trials(), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STORE_TEST(a_trial_comes_back_as_it_went_in_and_filters_select),
        STORE_TEST(trials_of_a_kernel_that_changed_stay_and_are_marked),
        STORE_TEST(an_observed_problem_is_noted_once_and_keeps_its_code_when_cleared),
        STORE_TEST(a_read_only_store_writes_no_file),
        STORE_TEST(a_locked_database_is_passed_over),
        STORE_TEST(junk_is_passed_over),
        STORE_TEST(a_database_cut_short_is_passed_over),
        STORE_TEST(another_programs_database_is_passed_over),
        STORE_TEST(a_newer_database_is_passed_over),
        STORE_TEST(a_read_only_database_or_folder_still_serves_calls),
        STORE_TEST(with_no_home_calls_go_on_and_tune_says_what_to_set),
        STORE_TEST(eight_writers_that_create_one_database_lose_no_trial),
        STORE_TEST(a_writer_killed_with_its_pages_half_written_leaves_the_database_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
