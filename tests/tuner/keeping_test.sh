#!/usr/bin/env bash
# What was measured is kept: through a kill, Ctrl-C, other tuners on the database, and a split over a job array.
source tests/tuner/common.sh

# Signals a search once it has stored something, and sets `code` and `kept`. It cannot end first: a candidate hangs.
stop_a_search() {
    tests/on-cpu "$tune" reduce --spec 'op=sum type=i32' --sizes 1k --policies '@(sound*|fault_hang)' \
        --exhaustive --jobs 1 --timeout 1h >"$work/out" 2>&1 &
    local tuner=$!
    while kill -0 "$tuner" && [ "$(count_timed)" = 0 ]; do
        sleep 0.1
    done
    kill "-$1" "$tuner"
    code=0
    wait "$tuner" || code=$?
    kept=$(count_timed)
    ((kept > 0 && kept < 400)) || fail "$kept policies were kept"
}

a_killed_run_leaves_a_whole_database_and_the_next_goes_on() {
    begin
    stop_a_search KILL
    [ "$(sqlite3 "$WARPTUNE_DB" 'PRAGMA integrity_check')" = ok ] || fail "the database is damaged"
    tune_sum --policies 'sound*' --exhaustive
    said "400 policies: $((400 - kept)) tried.* $kept known before"
    said '2\^10 .* sound copy=[0-9]+ rounds=1$'
    [ "$(count_timed)" = 400 ] || fail "trials are missing"
}

a_narrower_search_does_not_replace_a_better_policy() {
    tune_sum --policies 'sound copy=9 rounds=40' --exhaustive
    said '2\^10 .* rounds=1$'
}

trials_of_another_kernel_are_stale_and_measured_again() {
    "$tune" export | sed -E 's/^(\["sound[^"]*","|)[0-9a-f]{32}/\10123456789abcdef0123456789abcdef/' >"$work/old.json"
    begin
    "$tune" import "$work/old.json" >/dev/null
    tune_sum --policies 'sound copy=7 *' --exhaustive
    said ' tried.* 0 known before'
    exported
    said '^\["sound copy=7 rounds=1","0123456789abcdef0123456789abcdef",1,'
}

ctrl_c_keeps_all_that_was_measured() {
    begin
    stop_a_search INT
    [ "$code" = 130 ] || fail "the exit code is $code"
    said "401 policies: $kept tried"
}

eight_tuners_on_one_new_database_lose_no_trial() {
    begin
    local tuners=() tuner
    for tuner in 2 3 4 5 6 7 8 9; do
        tests/on-cpu "$tune" reduce --spec 'op=sum type=i32' --sizes 1k --policies "sound copy=$tuner? rounds=1" \
            --exhaustive --timeout 5m >"$work/out.$tuner" 2>&1 &
        tuners+=($!)
    done
    for tuner in "${tuners[@]}"; do
        wait "$tuner" || fail "$(cat "$work"/out.*)"
    done
    [ "$(count_timed)" = 81 ] || fail "$(count_timed) policies have trials, not 8 tens and the default"
}

# slurm_task ID FIRST_ID COUNT
slurm_task() {
    SLURM_ARRAY_TASK_ID=$1 SLURM_ARRAY_TASK_MIN=$2 SLURM_ARRAY_TASK_COUNT=$3 TUNE=$tune tests/on-cpu \
        docs/examples/slurm_tune.sh "$work/a folder" reduce --spec op=sum --type i32,u32,i64 --sizes 1k --policies none \
        >"$work/out" 2>&1 || fail "$(cat "$work/out")"
}

the_shards_of_the_slurm_script_merge_into_the_whole() {
    begin
    slurm_task 0 0 2
    said 'Tuning 2 problems'
    slurm_task 1 0 2
    said 'Tuning 1 problem'
    rm "$work/a folder"/shard-2.*
    SHARDS=2 slurm_task 2 2 1
    said 'Tuning 1 problem'
    "$tune" import "$work/a folder"/shard-*.json >/dev/null
    exported --policies
    for type in i32 u32 i64; do
        said "\"op=sum type=$type\""
    done
}

shards_that_run_one_after_another_leave_no_observed_problem_out() {
    begin
    tune_sum --policies none
    sqlite3 "$WARPTUNE_DB" "INSERT INTO observed(device, family, problem, size_class, pending)
        SELECT devices.id, 'reduce', 'op=sum type=' || value, 10, 1 FROM devices, json_each('[\"i32\",\"u32\",\"i64\"]')"
    tune_exits 0 --observed --shard 1/2 --policies none
    tune_exits 0 --observed --shard 2/2 --policies none
    tune_exits 0 --observed
    said 'No observed problem'
    exported --policies
    said '"op=sum type=i64"'
}

a_killed_run_leaves_a_whole_database_and_the_next_goes_on
a_narrower_search_does_not_replace_a_better_policy
trials_of_another_kernel_are_stale_and_measured_again
ctrl_c_keeps_all_that_was_measured
eight_tuners_on_one_new_database_lose_no_trial
the_shards_of_the_slurm_script_merge_into_the_whole
shards_that_run_one_after_another_leave_no_observed_problem_out
