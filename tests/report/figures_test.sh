#!/usr/bin/env bash
# A report's figures, and a comparison's, are those worked out by hand from made-up results.
. tests/report/fixtures.sh

mkdir gpu
matrix | benchmark >gpu/bench.json
tuning >gpu/trials.json
cells alpha/one cold 1024 warptune=2 cub=3 | CUB=10.0 benchmark >gpu/bench-newer.json
{
    cells alpha/draw_1 cold 777 warptune=4 default=8 cub=2 | sed 's/}$/,"label":"op=max"}/'
    cells alpha/draw_2 cold 5 warptune=1 default=1 cub=8
} | benchmark ',"seed":7' >gpu/draws.json

report 0 gpu --out out
shows "a family's score is a geometric mean" '| alpha | cold | 4.00× | 8.00× | 2.00× | 2.00× | 5.96× |'
shows "families weigh the same" '| **overall** | cold | 1.00× | 1.41× | 0.71× | 1.41× | 2.44× |'
shows "a losing cell is named" '| beta | two | cold | 2^24 | 40.0 | cub | 10.0 | **+300%** |'
shows "a cell within 3% or 0.5 us does not lose" '**1 of 5** cells are slower'
shows "a share is the floor's time over ours" '| one | 2^28 | 100 | 10737 | 90% |'
hides "a column with no figure is left out" 'Share, stream'
shows "each size has a column" '| one | cold | 2.00 2.00× | 100 8.00× |'
shows "sizes with one winner share a row" '|  | 2^20 to 2^24 | `wide threads=256 vectors=2` | 2.00× |'
shows "a winner that returns has a new row" '|  | 2^26 | `tiny threads=32` |'
[ "$(grep -oE '^\| (type=u8)? \| 2\^[0-9]+' out/README.md | tr -d '| ' | xargs)" = 'type=u82^10 2^20 2^26' ] ||
    fail "winners stand under their problem, in the order of size"
shows "stale trials and other variants do not count" '| threads | 3.00× | 3.00× | 256 | 1 of 1 |'
shows "the variant is a parameter" '| variant | 5.00× | 5.00× | wide |'
shows "failures are counted" '| alpha | launch failed | 1 | 1 | too many registers |'
shows "a missed cost is marked" '| 6.00 ms | 5.00 ms | **missed** |'
shows "a met cost is shown" '| 1.00 MiB | 2.00 MiB | met |'
shows "draws are scored" '| alpha | 2 | 2.00× | 0.50× | 1.41× | 0.25× |'
shows "the worst draw is named" '| alpha | `op=max` | 777 | 4.00 | cub | 2.00 | **0.50×** |'
shows "another CUB is scored" '| the best of CUB 10.0 | cold | 1.50× |'
shows "versions are given" 'warptune 0.0.1, NVRTC 12.4, a driver for CUDA 13.0, last on 1970-01-02'
shows "the terminal counts the losing cells" 'µs: 1 of 5 cells' log
shows "the page has the tables" '<span class="bad">+300%</span>' out/report.html
shows "the page holds its charts" '<svg' out/report.html
for outside in ' src=' '<link' '<script' 'url('; do
    hides "the page needs no other file" "$outside" out/report.html
done
for chart in overview share speed speed-2 draws; do
    shows "$chart is shown" "](charts/$chart.svg)"
    shows "$chart names its lines" ">$([[ $chart = s* ]] && echo warptune || echo alpha)<" "out/charts/$chart.svg"
done
shows "the shares are percentages" '>100%<' out/charts/share.svg
hides "a mean over cases has no line that only some of them have" composed out/charts/share.svg
shows "the peers make one line there" '>best peer<' out/charts/share.svg
shows "what tuning gains is a headline" '**1.41×** as fast as untuned, cold'
hides "a column that is left out is not explained" 'Early'

# Each peer is the best in one cell, and a fast floor or default is none. The scores are 2, 4 and 1/8, or with early
# starts eight times those.
{
    cells alpha/one cold 1024 warptune=8 early=1 default=1 floor=1 cub=16 cub_composed=64 pytorch=64
    cells alpha/one cold 2048 warptune=8 early=1 cub=64 cub_composed=32 pytorch=64
    cells alpha/one cold 4096 warptune=8 early=1 cub=2 cub_composed=4 pytorch=1
} | tee peers.lines | benchmark >peers.json
report 0 peers.json --out out
shows "a cell's peer is the fastest" '| one | cold | 8.00 2.00× | 8.00 4.00× | 8.00 **0.12×** |'
shows "the score is against the best peers" '**1.00×** as fast as the best of CUB 9.9 and PyTorch, cold'
shows "a cell loses once, to its best peer" '| alpha | one | cold | 2^12 | 8.00 | pytorch | 1.00 |'
hides "a cell does not lose to its other peers" '| cub |'
shows "early starts have their own score" '**8.00×** with early starts, cold'
shows "early starts are explained" 'streams_outlive_work'
report 0 peers.json --json
json_says "early starts come as JSON" '$.results[0].scores[0].early' 8.0
benchmark ',"seed":1' <peers.lines >peers.json
report 0 peers.json --out out
shows "a draw is against its best peer" '| 2^12 | 8.00 | pytorch | 1.00 | **0.12×** |'
shows "so is the draws' score" '| alpha | 3 | 1.00× |'

report 0 gpu/{bench,draws,trials}.json --json
json_says "a folder's files are one result" '$.comparisons' '[]'
report 0 gpu --json
json_says "the scores come as JSON" '$.results[0].scores[0].score' 4.0
json_says "the losses come as JSON" '$.results[0].losses[0].case' two
[ ! -e warptune-report ] || fail "--json alone wrote files"

report 0 gpu/trials.json --out out
shows "without CUB, tuning is held to the defaults and the floor" '| alpha | cold | 2.00× | 50% | 4 |'
hides "without CUB, no chart has it" CUB out/charts
[ ! -e out/charts/draws.svg ] || fail "an earlier report's chart was left"
"$BUILD/tune" import gpu/trials.json --database own.db >log
report 0 --database own.db
diff -r out warptune-report >log || fail "a database and its export give different reports"

# Four cells. Later runs move the last three by less than 3%, 0.5 us and the spread.
timings() {
    cells alpha/one cold 1024 warptune="$1"
    cells alpha/one cold 2048 warptune="$2"
    cells alpha/one cold 4096 warptune="$3"
    SPREAD=8 cells alpha/one cold 8192 warptune="$4"
}
timings 100 100 2 100 | benchmark >before.json
timings 50 102.9 2.4 115 | benchmark >better.json
timings 104 100 2 100 | benchmark >worse.json
report 0 before.json better.json --fail-on-regression --out out
shows "only a change beyond the noise is marked" '| alpha/one | cold | 2.00× ▲ | 0.97× | 0.83× | 0.87× |'
report 5 before.json worse.json --fail-on-regression --out out
shows "a regression is named" '| alpha | one | cold | 2^10 | 100 | 104 | **+4%** |'
report 0 before.json worse.json --fail-on-regression --tolerance 5% --json
report 0 before.json worse.json --json
json_says "changes come as JSON" '$.comparisons[0].changes[0].verdict' slower
tuning 20 >slower.json
report 5 gpu/trials.json slower.json --fail-on-regression --json
report 2 before.json --fail-on-regression
report 2 before.json slower.json --fail-on-regression
shows "a comparison of nothing does not pass" "cells in common" log

# run WARPTUNE CUB FLOOR: a cell with those times, and one that never changes.
run() {
    { cells alpha/one stream 1024 warptune="$1" cub="$2" floor="$3" && cells alpha/one cold 1024 warptune=5; } | benchmark
}
# verdict WHAT EXIT_CODE COUNTER: holds late.json to early.json.
verdict() {
    report "$2" early.json late.json --fail-on-regression --json
    sed -i '/^tune report:/d' log
    json_says "$1" "\$.comparisons[0].$3" 1
}
run 10 20 8 >early.json
run 15 30 12 >late.json && verdict "all slower alike is the machine" 0 with_machine
run 15 30 8 >late.json && verdict "a machine may slow only what computes" 0 with_machine
CUB=1.0 run 15 20 12 >late.json && verdict "the floor speaks for the machine under any CUB" 0 with_machine
run 5 10 4 >late.json && verdict "all faster alike is the machine" 0 with_machine
run 5 20 8 >late.json && verdict "warptune alone is faster" 0 faster
run 11 20 8 >late.json && verdict "warptune alone is slower" 5 slower
run 17 30 12 >late.json && verdict "warptune is slower still on a slower machine" 5 slower
run 11 10 4 >late.json && verdict "warptune is slower on a faster machine" 5 slower
CUB=1.0 run 15 30 8 >late.json && verdict "another CUB says nothing of the machine" 5 slower

# among WARPTUNE CUB FLOOR OTHERS_CUB: such a cell beside two cases in which only CUB may change.
among() {
    { cells alpha/one stream 1024 warptune="$1" cub="$2" floor="$3" &&
        for other in alpha/two beta/one; do cells $other stream 1024 warptune=10 cub="$4" floor=8; done; } | benchmark
}
among 10 20 8 20 >early.json
among 15 30 8 20 >late.json && verdict "CUB alone, in one case, excuses nothing" 5 slower
among 15 20 12 20 >late.json && verdict "nor does the floor" 5 slower
among 15 30 9 22 >late.json && verdict "a move counts only as far as it is shared" 5 slower
among 15 30 12 20 >late.json && verdict "both in one cell are the machine" 0 with_machine
among 15 30 8 30 >late.json && verdict "CUB in every case is the machine" 0 with_machine
among 15 20 8 30 >late.json && verdict "CUB in the other cases alone excuses nothing" 5 slower

run 10 20 8 >early.json
cells alpha/one cold 1024 warptune=5 | benchmark >late.json && verdict "a cell is gone" 5 missing
{ cells alpha/one cold 1024 warptune=5 && cells alpha/one stream 1024 cub=20; } | benchmark >late.json
verdict "a cell has no time for warptune" 5 missing
report 0 late.json early.json --fail-on-regression --json
report 0 gpu/trials.json gpu --fail-on-regression --json
report 5 gpu gpu/trials.json --fail-on-regression --out out
shows "a whole benchmark is gone" '0 of the cells are slower, and 5 have no time now' log

mkdir -p "all/first gpu" all/second
cp gpu/bench.json "all/first gpu"
matrix | GPU="Other GPU" benchmark >all/second/bench.json
report 0 all/*/ --summary --out all
shows "GPUs go by their names" '## Other GPU against Made-up GPU' all/README.md
shows "a summary links to the full reports" '](first%20gpu/README.md)' all/README.md
hides "a summary is short" 'Share of the floor' all/README.md

{ matrix && cells alpha/extra cold 1024 warptune=9 cub=1 | sed 's/}$/,"unscored":true}/'; } | benchmark >extra.json
report 0 gpu/bench.json --out scored
report 0 extra.json --out out
shows "an unscored case leaves the scores alone" '| alpha | cold | 4.00× | 8.00× | 2.00× | 2.00× | 5.96× |'
cmp -s {scored,out}/charts/overview.svg || fail "an unscored case moved the overview"
shows "an unscored case is named" 'in no score: extra.'
shows "an unscored case can still lose" '| alpha | extra | cold | 2^10 | 9.00 | cub | 1.00 |'

report 0 gpu/draws.json --out out
shows "draws can stand alone" '| alpha | 2 | 2.00× |'
sed 's/"seed":7/"seed":8,"portable":true/' gpu/draws.json >gpu/draws-portable.json
report 0 gpu --out out
shows "the terminal names a draw's seed" 'drawn from seed 7: times' log
shows "the terminal marks portable draws" 'drawn from seed 8, with the instructions of sm_75 alone: times' log
{
    cells alpha/draw_1 cold 5 warptune=1 pytorch=4
    cells alpha/draw_1 stream 5 warptune=2 pytorch=6
} | benchmark ',"seed":9,"family":"alpha"' >draws-alpha.json
report 0 draws-alpha.json --out out
shows "one family's draws are named" 'Cases of alpha that nobody tuned for'
shows "draws are counted once, whatever their modes" '1 cases were drawn from seed 9'
shows "draws are scored in a loop too" 'they score 3.00×'
report 0 gpu --json
json_says "the JSON marks portable draws" '$.results[0].draws[0].portable' 1
json_says "the JSON marks no others" '$.results[0].draws[1].portable' 0
matrix | grep costs/ | benchmark >costs.json
report 0 costs.json --out out
shows "costs can stand alone" '**missed**'
