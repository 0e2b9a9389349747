#!/usr/bin/env bash
# The benchmark on the CPU stand-in, with a planted baseline in CUB's place.
on_cpu=$PWD/tests/on-cpu
. tests/checks.sh
program=$BUILD/tests/bench

# bench EXPECTED_EXIT_CODE ARGUMENTS...
bench() { exits "$1" "$on_cpu" "$program" "${@:2}"; }
# has WHAT PATTERN [FILE]
has() { grep -qE -- "$2" "${3:-log}" || fail "$1"; }
lacks() { ! grep -qE -- "$2" "${3:-log}" || fail "$1"; }
case=reduce/max_u8
small=(--sizes=1k --results=out/bench.json)

"$program" --benchmark_list_tests >log
for name in {cold,stream}/{warptune,early,default,cub,floor}/{1024,268435456}; do
    has "listing needs no GPU, and has $name" "^$case/$name/"
done
bench 2 --benchmark_filter=nothing
has "an empty selection is named" "no benchmark matches"
bench 2 '--benchmark_filter=('
has "a bad filter is named" "benchmark_filter"

bench 0 --benchmark_filter="^$case/cold/warptune/1024$"
[ ! -e results ] || fail "the stand-in's timings reach results/"

bench 0 "${small[@]}" --benchmark_filter="^$case/cold/"
has "the table has a row" "^$case +cold +[0-9.]+ +[0-9.]+x"
has "the scores name CUB's version" "as the best of CUB 1.2.3"
has "early starts have a row" "^$case, early +cold +[0-9.]+ +[0-9.]+x"
has "early starts have a score" "^Family .* Early "
for name in warptune early default cub floor; do
    has "$name is saved" "\"$case/cold/$name/1024\",\"real_time\":[0-9.]+,.*\"bytes\":1025" out/bench.json
done

cp out/bench.json earlier.json
bench 0 "${small[@]}" --benchmark_filter="^$case/stream/(warptune|cub)/"
has "a filtered run adds its cells" "$case/stream/cub/1024" out/bench.json
[ "$(grep /cold/ out/bench.json | tr -d ,)" = "$(grep /cold/ earlier.json | tr -d ,)" ] || fail "other cells changed"

PLANTED=inexact bench 0 "${small[@]}" --benchmark_filter="^$case/cold/cub/"
has "a known difference is reported" "cub differs from the reference: it writes nothing"
has "a known difference is saved" '"inexact":true' out/bench.json

PLANTED=wrong bench 1 "${small[@]}" --benchmark_filter="^$case/cold/(warptune|cub)/"
has "a wrong result is named" "^$case/cold/cub/1024: "
lacks "a wrong result keeps no time" "$case/cold/cub/" out/bench.json
has "the others are still timed" "$case/cold/warptune/" out/bench.json

PLANTED="wrong alternative" bench 1 "${small[@]}" --benchmark_filter="^$case/cold/cub/"
has "every call of a peer is checked" "^$case/cold/cub/1024: out"
has "the peer's other call is still timed" "$case/cold/cub/" out/bench.json

bench 1 --sizes=1M --results=large.json --benchmark_filter=^scan/scan_u8/cold/cub/
has "a large result does not pass for the one that was checked before it" 'cub/1048576: out\[524288\]'

PLANTED=idle bench 0 --sizes=1k --results=peers.json --benchmark_filter="^$case/cold/(warptune|cub)"
has "a row is against the best peer's fastest call" "^$case +cold +[0-9.]+ +0\.[0-9]+x"
has "so is the score" "^overall +cold +0\.[0-9]+×"
has "a loss names the best peer" "^$case/cold/warptune/1024: .* against cub_composed's"
[ "$(grep -c "an idle sample" log)" -ge $((1 + 15 + 3 * 41)) ] || fail "a cell that loses to its best peer is sampled again"
has "a peer that is outrun still has a time" "$case/cold/cub/1024" peers.json

PLANTED=stopped bench 137 --sizes=1k,2k --results=stopped.json --benchmark_filter="^$case/cold/(warptune|cub)/"
has "a partial run that is stopped keeps what it finished" "$case/cold/cub/1024" stopped.json
cp earlier.json whole.json
PLANTED=stopped bench 137 --draws=3 --largest=2000 --results=whole.json
has "a whole run that is stopped keeps what it finished" "reduce/draw_1/cold/cub/" whole.json.unfinished
cmp -s earlier.json whole.json || fail "a whole run that was stopped replaced the file"
exits 0 "$BUILD/tune" report whole.json.unfinished --json
bench 0 --draws=1 --largest=2000 --results=whole.json
has "a whole run replaces the file" "reduce/draw_1/cold/cub/" whole.json
[ ! -e whole.json.unfinished ] || fail "a finished run left its unfinished file"

for damage in 's/CPU stand-in/another GPU/' 's/"benchmarks"/junk/'; do
    sed "$damage" earlier.json | tee kept.json >out/bench.json
    bench 2 "${small[@]}" --benchmark_filter="^$case/cold/"
    has "the file that cannot be merged is named" "out/bench.json"
    cmp -s kept.json out/bench.json || fail "a file that cannot be merged was overwritten"
done

for run in 1 2; do
    bench 0 --draws=3 --seed=5 --largest=2000 --results=draws.json --benchmark_filter=-floor
    grep -oE '"name":"[^"]*"|"label":"[^"]*"' draws.json >"drawn$run"
done
has "the worst draws are listed" "worst draws"
has "a draw is saved with its case" 'reduce/draw_3/cold/cub/.*"label":"type=u8 op=max' draws.json
cmp -s drawn1 drawn2 || fail "one seed gave two sets of draws"

bench 2 --draws=1 --family=scan
has "a family that cannot draw is named" "no cases of scan"
bench 0 --draws=1 --family=Reduce --largest=2000 --results=family.json --benchmark_filter=/cub/
has "the draws' family is saved" '"family":"reduce"' family.json

bench 0 --results=costs.json --benchmark_filter='^costs/first_call_cached/reduce/'
has "a first call is measured" 'costs/first_call_cached/reduce/.*"value":[1-9].*"target":5000' costs.json

bench 2 --sms=2 --sizes=1k
has "a share's results replace no others" "--sms needs --results"
bench 0 --sms=2 --sizes=1k --results=share.json --benchmark_filter="^$case/cold/(warptune|default)/"
has "a share's SMs are saved" '"sm_count":2' share.json
[ "$(grep -oE '"real_time":[0-9.]+' share.json | uniq -c | awk '{ print $1 }')" = 2 ] ||
    fail "a default that is warptune's policy too does not share its time"
bench 2 --sizes=1k --results=share.json --benchmark_filter="^$case/cold/warptune/"
has "a share's cells are not mixed with the whole GPU's" "has sm_count '2'"
