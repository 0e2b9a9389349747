#!/usr/bin/env bash
# What the options select, and what a mistake in them is told.
source tests/tuner/common.sh

mistakes_are_named_before_the_gpu_is_needed() {
    begin
    refused "no family 'reduse'; the families are .*reduce" reduse
    refused "--type: 'float' is none of" --type float
    refused "--sizes: '12x' is not a whole number" --sizes 1k,12x
    refused "--sizes: commas stand between sizes" --sizes 1,000,000
    refused "--budget: 'soon' is not a duration" --budget soon
    refused "--shard: '0/4' is not I/N" --shard 0/4
    refused "--shard: '5/4' is not I/N" --shard 5/4
    refused "no case matches 'mean'; there are .*sum_i32" reduce --case mean
    refused "no field 'colour'" reduce --spec colour=red
    refused "only one of" --observed --case sum_i32
    refused "cannot read $work/absent" --input "$work/absent"
    refused "name a file" replay
    [ ! -e "$WARPTUNE_DB" ] || fail "a mistake made a database"
}

# With no device, a command line that is taken ends with 3.
damaged_command_lines_end_with_a_message() {
    local sound=(--type=i32 '--sizes=2^20,4k' --budget=1m30s --shard=1/2 --seed=7 --case='sum*' --spec='op=max type=u8' reduce)
    local letters='019-=,/^* xk%' round word place code
    RANDOM=1
    for ((round = 0; round < 120; round++)); do
        word=${sound[round % ${#sound[@]}]}
        place=$((RANDOM % ${#word}))
        word=${word:0:place}${letters:RANDOM%${#letters}:RANDOM%3}${word:place+RANDOM%3}
        code=0
        STANDIN_DEVICES=0 tests/on-cpu "$tune" reduce "$word" >"$work/out" 2>&1 || code=$?
        ((code == 2 || code == 3)) || fail "'$word' gave $code: $(cat "$work/out")"
        said '^tune: .'
    done
}

a_type_that_no_case_has_is_derived_from_the_cases() {
    begin
    tune_exits 0 REDUCE --type I16 --case 'SUM_*32' --sizes 1000,1K --policies none --json
    said '"problem":"op=sum type=i16"'
    said '^\[10,"sound .*"sum_f16_to_f32_as_i16"'
    [ "$(sqlite3 :memory: "SELECT json_valid(CAST(readfile('$work/out') AS TEXT))")" = 1 ] || fail "that is not JSON"
}

the_users_data_gives_the_type_and_the_size() {
    begin
    printf '\x93NUMPY\x01\x00\x76\x00%-117s\n' "{'descr': '<i4', 'fortran_order': False, 'shape': (50, 60), }" >"$work/data.npy"
    head -c 12000 "$tune" >>"$work/data.npy"
    tune_exits 0 reduce --input "$work/data.npy" --policies none
    said '^reduce op=sum type=i32'
    said '^  2\^12 '
    said 'Stored 1 policy'
    refused 'holds i32, not f32' reduce --input "$work/data.npy" --type f32
    head -c 1001 "$tune" >"$work/data.raw"
    refused 'give --type' reduce --input "$work/data.raw"
    refused '1001 bytes, which is no whole number of 4-byte items' reduce --input "$work/data.raw" --type i32
}

# Tenths, whose sums round, between large numbers that cancel.
the_users_floats_make_no_right_kernel_wrong() {
    begin
    local tune=${BUILD:-build}/tune
    printf '\xcd\xcc\xcc\x3d\x20\xbc\xbe\x4c\xcd\xcc\xcc\x3d\x20\xbc\xbe\xcc%.0s' {1..256} >"$work/floats.raw"
    tune_exits 0 reduce scan --case sum_f32,scan_f32 --input "$work/floats.raw" --type f32 --policies none --exhaustive
    never_said 'wrong'
    said 'Stored 2 policies'
}

# Otherwise bytes over time would be a speed that no case reached.
cases_that_share_a_problem_have_the_geometric_mean_of_their_bytes() {
    begin
    local tune=${BUILD:-build}/tune names bytes=()
    for names in bit_indices_1 bit_indices_99 bit_indices_1,bit_indices_99; do
        tune_exits 0 bits --case $names --sizes 1k --policies none --exhaustive
        exported --policies
        bytes+=("$(awk -F, '/^\[10,/ { print $10 }' "$work/out")")
    done
    ((bytes[1] > 4 * bytes[0] && (bytes[2] - 1) ** 2 < bytes[0] * bytes[1] && bytes[0] * bytes[1] < (bytes[2] + 1) ** 2)) ||
        fail "the bytes are ${bytes[*]}"
}

a_programs_own_problems_are_tuned_and_then_served() {
    begin
    local application
    application=$(dirname "$tune")/application
    local tune=${BUILD:-build}/tune
    tests/on-cpu "$application" >"$work/out"
    never_said "$WARPTUNE_DB"
    tune_exits 0 --observed --policies 'pairwise blocks_per_sm=1 reduce=shuffles threads=128 turns=1 vectors=1' --timeout 5m --exhaustive
    never_said 'matches none'
    said 'cannot tune reduce code=.*params'
    said 'Stored 2 policies'
    tests/on-cpu "$application" >"$work/out"
    said "call 0: .*$WARPTUNE_DB.*, tuned for op=min type=i16 at 2\^12"
    said "call 1: .*$WARPTUNE_DB.*, tuned for bytes=8 code="
    tune_exits 0 --observed
    said 'No observed problem'
    tune_exits 0 --observed
    never_said 'cannot tune'
}

a_share_of_the_gpu_is_a_device_of_its_own() {
    begin
    local tune=${BUILD:-build}/tune call=(reduce --type i32 --op sum --count 1k)
    refused 'does not go with --arch' explain "${call[@]}" --arch sm_90 --sms 2
    tune_exits 2 reduce --sms 5
    said "more than the GPU's 4 SMs"
    tune_sum --sms 2 --policies none
    said '\(sm_90, 2 SMs\)'
    tune_exits 0 explain "${call[@]}" --sms 2
    never_said 'not tuned'
    tune_exits 0 explain "${call[@]}"
    said 'not tuned'
}

portable_kernels_need_a_database_of_their_own() {
    local tune=${BUILD:-build}/tune
    refused '--portable needs --database' scan --portable
    tune_exits 0 scan --case scan_i32 --sizes 1k --portable --policies '*load=bulk*' --database "$work/portable.db"
    said 'matches none'
}

a_case_whose_problem_has_a_text_is_tuned() {
    begin
    local tune=${BUILD:-build}/tune
    tune_exits 0 aggregate --case sum_f32_by_8_uniform --sizes 1k --policies none --exhaustive
    said 'Stored 1 policy'
}

a_case_is_tuned_as_the_problem_that_it_makes_at_each_size() {
    begin
    local tune=${BUILD:-build}/tune
    WARPTUNE_CACHE=$work/columns tune_exits 0 axes --case sum_f32_columns32 --sizes 1k,16k --policies none --exhaustive
    said '^Tuning 2 problems'
    # Two kernels and six probes: none for the problems of other counts and offsets.
    (($(find "$work/columns" -name '*.cubin' | wc -l) <= 8)) || fail "the checks compiled kernels of their own"
    for count in 1k 16k; do
        tune_exits 0 explain axes --case sum_f32_columns32 --count $count
        never_said 'not tuned'
    done
}

a_problem_that_does_not_fit_the_gpu_leaves_the_others_alone() {
    begin
    local tune=${BUILD:-build}/tune
    STANDIN_MEMORY=40000000 tune_exits 0 axes --case sum_f32_columns32 --sizes 1k,16M --policies none --exhaustive
    said 'is not tuned from 2\^24 items up: .*out of memory'
    said 'Stored 1 policy'
}

# One block suits only small sizes, and the default there is `few`.
a_policy_is_tried_at_sizes_that_it_does_not_suit() {
    begin
    local tune=${BUILD:-build}/tune policy='strided blocks_per_sm=0 early_tiles=0 reduce=shuffles threads=256 vectors=1'
    tune_exits 0 reduce --spec 'op=sum type=i32' --sizes 1k,64k --policies "$policy" --exhaustive
    exported
    said "^\\[\"$policy\".*\\[10,\"ok\".*\\[16,\"ok\""
}

# The replay measures nothing, so this is no timed test.
the_search_comes_within_two_percent_on_the_recorded_spaces() {
    local tune=${BUILD:-build}/tune rows
    rows="json_each(CAST(readfile('$work/out') AS TEXT)) WHERE value ->> 'percent' = 10 AND value ->> 'search' ="
    "$tune" replay results/h200/recorded-space.json --seeds 60 --json >"$work/out"
    [ "$(sqlite3 :memory: "SELECT count(*) FROM $rows 'local search' AND value ->> 'median' <= 0.02")" = 2 ] ||
        fail "$(cat "$work/out")"
    "$tune" export --policies >"$work/policies.json"
    refused 'holds no timed trials' replay "$work/policies.json"
}

mistakes_are_named_before_the_gpu_is_needed
damaged_command_lines_end_with_a_message
a_type_that_no_case_has_is_derived_from_the_cases
the_users_data_gives_the_type_and_the_size
the_users_floats_make_no_right_kernel_wrong
cases_that_share_a_problem_have_the_geometric_mean_of_their_bytes
a_programs_own_problems_are_tuned_and_then_served
a_share_of_the_gpu_is_a_device_of_its_own
portable_kernels_need_a_database_of_their_own
a_case_whose_problem_has_a_text_is_tuned
a_case_is_tuned_as_the_problem_that_it_makes_at_each_size
a_problem_that_does_not_fit_the_gpu_leaves_the_others_alone
a_policy_is_tried_at_sizes_that_it_does_not_suit
the_search_comes_within_two_percent_on_the_recorded_spaces
