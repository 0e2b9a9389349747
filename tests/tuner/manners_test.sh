#!/usr/bin/env bash
# Every command helps, a slip is told how to put it right, and what one command advises another takes.
source tests/tuner/common.sh
tune=${BUILD:-build}/tune

every_command_has_help_with_examples_however_it_is_asked_for() {
    local command commands
    commands=$("$tune" help | sed -n '/^Other commands/,/^$/s/^  tune \([a-z]*\) .*/\1/p')
    [[ $commands == *replay* ]] || fail "the commands are not listed"
    for command in "" $commands; do
        "$tune" ${command:+"$command"} --help >"$work/out"
        said '^Examples:'
        "$tune" ${command:+"$command"} -h | cmp - "$work/out"
        "$tune" help ${command:+"$command"} | cmp - "$work/out"
    done
    "$tune" --version >"$work/out"
    said '^tune \(warptune\) [0-9]'
}

a_command_in_the_wrong_place_or_misspelt_is_named() {
    refused 'a command comes first, as in `tune list' --database "$work/other.db" list
    refused 'Nor is there such a command' lsit
}

a_file_of_another_kind_is_not_taken_for_what_it_is_not() {
    begin
    seq 1000 1999 >"$work/column.CSV"
    refused 'not raw items.*numpy.save' reduce --input "$work/column.CSV" --type int32
    cp "$work/column.CSV" "$work/column.dat"
    refused 'not raw items' reduce --input "$work/column.dat" --type f32
    printf 'P5 1 1 65535\n\1\1\1' >"$work/image.pgm"
    refused 'not raw items' reduce --input "$work/image.pgm" --type u16
    STANDIN_DEVICES=0 tune_exits 3 reduce --input "$work/column.CSV" --type u8
    "$tune" import results/h200/recorded-space.json >"$work/out"
    refused 'is a database: `tune export' import "$WARPTUNE_DB"
    refused 'is a database: `tune export' report "$WARPTUNE_DB" --json
}

an_export_says_when_it_is_empty() {
    "$tune" export reduce >"$work/out" 2>&1
    never_said 'is empty'
    "$tune" export bits >"$work/out" 2>&1
    said "is empty, since $WARPTUNE_DB has no"
}

the_command_that_explain_advises_tunes_that_call() {
    begin
    local call=(explain reduce --type int16 --op min --count 3000) advice
    tune_exits 0 "${call[@]}"
    advice=$(sed -n 's/^  tune //p' "$work/out")
    xargs tests/on-cpu "$tune" --policies none <<<"$advice" >"$work/out"
    tune_exits 0 "${call[@]}"
    said '^from +the database .* op=min type=i16 at 2\^12'
    never_said 'not tuned'
}

a_replay_of_a_handful_of_trials_is_refused() {
    "$tune" export >"$work/few.json"
    refused '50 or more policies' replay "$work/few.json"
}

every_command_has_help_with_examples_however_it_is_asked_for
a_command_in_the_wrong_place_or_misspelt_is_named
a_file_of_another_kind_is_not_taken_for_what_it_is_not
an_export_says_when_it_is_empty
the_command_that_explain_advises_tunes_that_call
a_replay_of_a_handful_of_trials_is_refused
