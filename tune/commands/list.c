/* `tune list`: shows devices, tuned problems, stored policies and the problems that wait to be tuned. */
#include "runtime/store/database.h"
#include "tune/cli/subject.h"
#include "tune/records/records.h"

typedef struct list_options {
    family_list families;
    bool shipped;
} list_options;

static error_t parse_option(int key, char *arg, struct argp_state *state) {
    list_options *options = state->input;
    if (key == 's')
        options->shipped = true;
    else if (key == ARGP_KEY_ARG)
        check_option(state, "FAMILY", add_families(&options->families, arg));
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {"shipped", 's', NULL, 0, "Not the database, but the shipped results and WARPTUNE_POLICY_PATH", 0}, {0}},
    .parser = parse_option,
    .args_doc = "[FAMILY...]",
    .doc = "Show devices, tuned problems and stored policies, and the problems that calls had no policy for."
           "\vExamples:\n"
           "  tune list\n"
           "  tune list reduce --json\n"
           "  tune list --shipped",
};

/* What both forms of the output are made from. */
static const char summarise[] =
    "CREATE TEMP TABLE problems AS SELECT device, family, problem, count(outcome) AS trials,"
    " sum(outcome != 'ok' AND NOT stale) AS failed, sum(stale) AS stale FROM"
    " (SELECT device, family, problem, outcome, stale FROM trials UNION ALL"
    "  SELECT device, family, problem, NULL, 0 FROM policies) WHERE is_wanted(family) GROUP BY 1, 2, 3;"
    "CREATE TEMP TABLE waiting AS SELECT name, family, problem, size_class FROM observed JOIN devices ON id = device"
    " WHERE pending AND is_wanted(family) ORDER BY 1, 2, 3, 4";

static const char as_json[] =
    "SELECT json_object('database', ?1, 'devices', (SELECT json_group_array(json_object('name', name, 'arch', arch,"
    "  'sm_count', sm_count, 'driver', driver, 'nvrtc', nvrtc, 'warptune', warptune, 'problems',"
    "  (SELECT json_group_array(json_object('family', family, 'problem', problem, 'trials', trials,"
    "   'failed_trials', coalesce(failed, 0), 'stale_trials', stale, 'policies',"
    "   (SELECT json_group_array(json_object('size_class', size_class, 'policy', policy, 'cold_us', cold_us,"
    "    'stream_us', stream_us, 'default_cold_us', default_cold_us)) FROM policies"
    "    WHERE (device, family, problem) = (problems.device, problems.family, problems.problem))))"
    "   FROM problems WHERE device = id)))"
    "  FROM (SELECT * FROM devices WHERE id IN (SELECT device FROM problems) ORDER BY name, arch, sm_count)),"
    " 'observed', (SELECT json_group_array(json_object('device', name, 'family', family, 'problem', problem,"
    "  'size_class', size_class)) FROM waiting))";

/* A line for each device, under it one for each problem, and under that one for each size class. */
static const char as_text[] =
    "SELECT line FROM (SELECT id AS device, '' AS family, '' AS problem, 0 AS size_class,"
    "  printf('%s%s (sm_%d, %d SMs)', char(10), name, arch, sm_count) || iif(warptune = '', '',"
    "   printf(', tuned with CUDA %d.%d, NVRTC %d.%d and warptune %s', driver / 1000, driver % 1000 / 10,"
    "    nvrtc / 1000, nvrtc % 1000 / 10, warptune)) AS line FROM devices WHERE id IN (SELECT device FROM problems)"
    " UNION ALL SELECT device, family, problem, 0, printf('  %s %s', family, problem)"
    "  || iif(trials, printf(' (trials: %d, failed: %d, stale: %d)', trials, failed, stale), '') FROM problems"
    " UNION ALL SELECT device, family, problem, size_class, printf('    2^%d %10.2f us  %-14s %s', size_class, cold_us,"
    "  iif(cold_us > 0 AND default_cold_us > 0, printf('%.2fx default', 1.0 * default_cold_us / cold_us), ''), policy)"
    "  FROM problems JOIN policies USING(device, family, problem))"
    " JOIN devices ON id = device ORDER BY name, arch, sm_count, family, problem, size_class;"
    "SELECT 'Nothing is tuned here. `tune` tunes this GPU'"
    " || iif(?1 ISNULL, '.', ', and `tune list --shipped` shows what came tuned.')"
    " WHERE NOT EXISTS (SELECT 1 FROM problems);"
    "SELECT char(10) || 'Calls had no tuned policy for these, which `tune --observed` tunes:' FROM waiting LIMIT 1;"
    "SELECT printf('  %s %s at 2^%d on %s', family, problem, size_class, name) FROM waiting ORDER BY rowid";

static void is_wanted(sqlite3_context *call, int count, sqlite3_value **values) {
    (void)count;
    const char *family = (const char *)sqlite3_value_text(values[0]);
    sqlite3_result_int(call, family && has_family(sqlite3_user_data(call), family));
}

static wt_status print_line(void *context, sqlite3_stmt *row) {
    (void)context;
    puts(wt_column_text(row, 0));
    return WT_OK;
}

static wt_status print_records(sqlite3 *database, list_options *options, const char *path, bool json) {
    sqlite3_create_function(database, "is_wanted", 1, SQLITE_UTF8, &options->families, is_wanted, NULL, NULL);
    WT_TRY(wt_execute(database, summarise, ""));
    /* A copy, so that a pager that stops reading holds no lock on the file. */
    WT_TRY(wt_execute(database,
                      "CREATE TEMP TABLE devices AS SELECT * FROM main.devices;"
                      "CREATE TEMP TABLE policies AS SELECT * FROM main.policies",
                      ""));
    if (!json)
        printf("%s%s\n", path ? "Database " : "Shipped results and WARPTUNE_POLICY_PATH", path ? path : "");
    return wt_query(database, print_line, NULL, json ? as_json : as_text, "t", path);
}

static wt_status list(list_options *options, const shared_options *shared) {
    wt_store store;
    WT_TRY(wt_store_init(&store, &shared->library));
    records *source = NULL;
    wt_status status =
        options->shipped ? records_load(NULL, 0, &source) : records_open(store.database, RECORDS_READ, &source);
    if (status == WT_OK && options->shipped)
        records_add_exports(source, &store);
    if (status == WT_OK)
        status =
            print_records(records_connection(source), options, options->shipped ? NULL : store.database, shared->json);
    records_close(source);
    wt_store_release(&store);
    return status;
}

static int run(int argc, char **argv) {
    list_options options = {0};
    shared_options shared;
    parse_command(&parser, OPTION_DATABASE | OPTION_JSON, argc, argv, &options, &shared);
    return exit_code(list(&options, &shared));
}
COMMAND("list", "Show devices, tuned problems and stored policies", run);
