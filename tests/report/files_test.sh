#!/usr/bin/env bash
# What a report does with files: odd ones, bad ones, names that look like markup, and those that it must not replace.
. tests/report/fixtures.sh

matrix | benchmark >bench.json
report 0 bench.json --out out
mkdir saved
{ printf '\xef\xbb\xbf' && matrix | tac | benchmark | sed 's/$/\r/'; } >saved/Bench.JSON
report 0 saved/ --out again
diff -r out again >log || fail "a BOM, CRLF, letter case or the order of lines changed the report"
tuning | report 0 - --json
json_says "an export can come through a pipe" '$.results[0].gpu' "Made-up GPU"

REPORT_PATH=/nonexistent report 0 bench.json --out plain
shows "the reason for no charts is printed" "gnuplot is not installed" log
shows "the reason is in the report" "gnuplot is not installed" plain/README.md
diff <(grep '^|' out/README.md) <(grep '^|' plain/README.md) >log || fail "the tables need gnuplot"
hides "no missing chart is linked" "](charts" plain/README.md
mkdir tools && ln -s /bin/false tools/gnuplot
REPORT_PATH=$PWD/tools report 0 bench.json --out plain
shows "a gnuplot that fails is named" "gnuplot failed" plain/README.md

name='<b>`touch ran`|*x*[a](b)&#x41;'"'"'\"\u0001\n@é'
{ cells "../$name" cold 1024 warptune=2 cub=4 && cells "$name/$name" cold 1024 warptune=2 cub=4; } |
    GPU=$name CUB=$name benchmark >names.json
report 0 names.json --out names
[ ! -e ran ] || fail "a name was run"
hides "a name is no tag" '<b>`' names
shows "a name is text in Markdown" '\<b\>\`touch ran\`\|\*x\*\[a\](b)\&\#x41;'"'"'"??\@é' names/README.md
for file in report.html charts/overview.svg charts/speed.svg; do
    shows "a name is text in $file" '&#60;b&#62;&#96;touch ran&#96;|*x*[a](b)&#38;#x41;&#39;&#34;??@é' "names/$file"
done
[ "$(cd names && find . -type f | LC_ALL=C sort | xargs)" = \
    "./README.md ./charts/overview.svg ./charts/speed-2.svg ./charts/speed.svg ./report.html" ] || fail "a name is a path"

# refused EDIT MESSAGE
refused() {
    sed "$1" bench.json >bad.json
    report 2 bad.json --out none
    shows "the file is named after $1" bad.json log
    shows "the cause is named after $1" "$2" log
}
refused 's/]}$//' "not valid JSON"
refused 's/"format":1/"format":2/' "newer warptune"
refused 's/"gpu"/"cpu"/' "names the GPU"
refused 's/Made-up GPU//' "names the GPU"
refused 's/"benchmarks":\[/&3,/' "must be an object"
refused 's/cold/warm/' "FAMILY/CASE/MODE/IMPLEMENTATION/ITEMS"
refused 's|/1024|/1k|' "FAMILY/CASE/MODE/IMPLEMENTATION/ITEMS"
refused 's|/default/|/cub/|' "there twice"
for time in 0 -1 '"2"' null 1e999; do refused "s/\"real_time\":2,/\"real_time\":$time,/" "real_time above 0"; done
refused 's/"time_unit":"us"/"time_unit":"ns"/' "in us"
refused 's/"value":6000/"value":"many"/' "a cost must"
for count in $(seq 101); do cells alpha/one cold "$count" warptune=1; done | benchmark >bad.json
report 2 bad.json --out none
shows "a limit is named" "100 sizes" log
report 2 missing.json --out none
shows "a missing file is named" missing.json log
report 2 tools --out none
shows "a folder without results says what it should hold" bench.json log
report 2 --database empty.db --out none
shows "an empty database says what to do" 'run `tune` first' log
report 2 bench.json --tolerance much --out none
[ ! -e none ] && [ ! -e empty.db ] || fail "bad input left files"

mkdir own && echo "My notes" >own/README.md
report 2 bench.json --out own
report 2 bench.json --out out --html own/README.md
[ "$(cat own/*)" = "My notes" ] || fail "a file that is no report was replaced"
mkdir -p drawings/charts && echo "My drawing" | tee drawings/charts/overview.svg >drawings/charts/speed-9.svg
report 2 bench.json --out drawings
[ "$(find drawings -type f -exec cat {} +)" = $'My drawing\nMy drawing' ] || fail "a chart replaced a drawing"
rm drawings/charts/overview.svg
report 0 bench.json --out drawings
cp drawings/charts/speed.svg drawings/charts/speed-8.svg
report 0 bench.json --out drawings
[ -e drawings/charts/speed-9.svg ] && [ ! -e drawings/charts/speed-8.svg ] || fail "only old charts should be removed"
for page in fresh/README.md fresh/ /dev/null; do report 2 bench.json --out fresh --html "$page"; done
report 2 bench.json --database empty.db --out fresh
[ ! -e fresh ] || fail "bad options left files"
touch made-by-mktemp
HOME=$PWD/home report 0 bench.json --out=~/report --html made-by-mktemp
[ -s made-by-mktemp ] && [ -s home/report/README.md ] || fail "an empty file or a home folder was not written"

matrix | GPU="CPU stand-in" benchmark >stand-in.json
report 2 stand-in.json --out results/gpu
mkdir results && ln -s results link
for target in results "$PWD/link/gpu" ./out/../results/; do report 2 stand-in.json --out "$target"; done
report 2 bench.json stand-in.json --out out --html results/page.html
[ -z "$(ls results)" ] || fail "the stand-in's times reached results/"
report 0 stand-in.json --out out
shows "the stand-in's times are marked" "say nothing about any GPU"
