#!/usr/bin/env bash
# A policy is stored only if its gain is proven, and a failure that passes costs it nothing. The planted kernels do at
# least five times the default's work or at most a twentieth of it, so no verdict here is close.
source tests/tuner/common.sh

default='sound copy=1 rounds=40'
fast='sound copy=2 rounds=1'

stored() {
    exported --policies
    said "^\[10,\"$1\""
}

a_policy_that_loses_at_any_count_or_offset_is_not_stored() {
    begin
    tune_sum --policies 'slow_*' --exhaustive
    said '4 policies: 4 tried.* 0 failed'
    stored "$default"
}

an_incumbent_needs_the_same_proof() {
    sqlite3 "$WARPTUNE_DB" "UPDATE policies SET policy = 'slow_offset', cold_us = 1, stream_us = 1"
    tune_sum --policies none
    said '2 policies'
    stored "$default"
}

a_policy_that_gains_everywhere_is_stored_and_lent() {
    tune_sum --policies "@(slow_*|$fast)" --exhaustive
    stored "$fast"
    tune_exits 0 explain reduce --type i32 --op sum --count 2k
    said "$fast"
}

a_run_that_is_short_of_memory_keeps_the_stored_winner() {
    local load
    for load in 3 4; do # the timer's two kernels come first
        STANDIN_FAIL=cuModuleLoadData:$load tune_exits 1 reduce --spec 'op=sum type=i32' --sizes 1k --policies none \
            --fresh
        said 'what is stored for 2\^10 items stays.*(out of memory|OUT_OF_MEMORY)'
        stored "$fast"
        exported
        never_said failed
    done
}

a_cached_kernel_that_the_driver_refuses_is_compiled_again() {
    local load invalid_image=200
    for load in 1 3; do
        STANDIN_FAIL=cuModuleLoadData:$load:$invalid_image tune_sum --policies none --fresh
        said ' 0 failed'
    done
}

a_stored_lack_of_memory_bans_nothing() {
    sqlite3 "$WARPTUNE_DB" "UPDATE trials SET outcome = 'launch failed', cold_us = 0, stream_us = 0, samples = 0,
        reason = 'with 0 items: cuModuleLoadData failed: CUDA_ERROR_OUT_OF_MEMORY' WHERE policy = '$fast'"
    tune_sum --policies none
    said ' 0 failed'
    stored "$fast"
}

a_policy_that_loses_on_any_data_is_not_stored() {
    begin
    tune_exits 0 bits --case 'bit_indices*' --sizes 2^14 --policies '*=@(bursts|dense)' --exhaustive --timeout 5m
    said '3 policies: 3 tried.* 0 failed'
    said '2\^14 .* slow_on=all'
    tune_exits 0 bits --case 'bit_indices*' --sizes 2^14 --exhaustive --timeout 5m
    said '2\^14 .* slow_on=none'
}

a_policy_that_loses_at_any_count_or_offset_is_not_stored
an_incumbent_needs_the_same_proof
a_policy_that_gains_everywhere_is_stored_and_lent
a_run_that_is_short_of_memory_keeps_the_stored_winner
a_cached_kernel_that_the_driver_refuses_is_compiled_again
a_stored_lack_of_memory_bans_nothing
a_policy_that_loses_on_any_data_is_not_stored
