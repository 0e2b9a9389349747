#!/usr/bin/env bash
# The library in hosts with their own Lua, SQLite or locale, and under a profiler; and the symbols that it exports.
set -euo pipefail
build=${BUILD:-build}
hosts=$build/tests/programs
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'echo "failed at line $LINENO: $BASH_COMMAND" >&2' ERR
export WARPTUNE_DB=$work/tuning.db WARPTUNE_CACHE=$work/cache WARPTUNE_POLICY_PATH=$work/export.json

# Both libraries export exactly the functions that the header declares.
${CC:-cc} -E -P runtime/include/warptune.h | grep -oP 'visibility\("default"\)\)\)[^(]*?\K\w+(?=\()' | sort >"$work/declared"
[ "$(grep -c '^wt_' "$work/declared")" -ge 16 ]
nm -Dj --defined-only "$build/libwarptune.so" | sort | diff "$work/declared" -
nm -gj --defined-only "$build/libwarptune.a" | grep -v '^$\|:$' | sort | diff "$work/declared" -

# An export, so that every host has a policy to read through SQLite. It is lent for a gain in the decimals.
policy=$(tests/on-cpu "$build/tune" explain reduce --type i32 --count 40000 --json | grep -oP '"policy": ?"\K[^"]*' | head -1)
cat >"$WARPTUNE_POLICY_PATH" <<END
{"format":"warptune-results","version":1,"devices":[{"name":"CPU stand-in","arch":90,"sm_count":4}],"families":{
"reduce":[{"device":0,"problem":"op=sum type=i32","policies":[[15,"$policy",5.1,5.1,0,5.9,5.9]]}]}}
END
tests/on-cpu "$hosts/plain" >"$work/plain"
grep -q '^call 0: .*from the export' "$work/plain"
kernels=$(find "$work/cache" -type f | sort)

tests/on-cpu "$hosts/own_lua" | diff - <(cat "$work/plain" - <<<'the host has kept its Lua')
tests/on-cpu "$hosts/other_lua" | diff - "$work/plain"
tests/on-cpu "$hosts/own_sqlite" | diff - <(cat "$work/plain" - <<<'the host has kept its SQLite')
# With no SQLite to read the shipped policies, this one has other kernels.
HOST_SQLITE_FAILS=1 WARPTUNE_CACHE=$work/defaults tests/on-cpu "$hosts/own_sqlite" >"$work/out"
grep -q '^call 0: .*from the default rule' "$work/out"

# A locale with a decimal comma, in which letters sort backwards. It needs none of the system's.
{
    printf '<code_set_name> ANSI_X3.4-1968\n<escape_char> /\nCHARMAP\n'
    for code in {0..127}; do printf '<U%04X> /x%02x\n' "$code" "$code"; done
    echo 'END CHARMAP'
} >"$work/charmap"
{
    printf 'LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\nEND LC_NUMERIC\n'
    printf 'LC_COLLATE\norder_start forward\n'
    printf '<U%04X>\n' {0..96} {122..97} {123..127}
    printf 'order_end\nEND LC_COLLATE\n'
} >"$work/definition"
localedef --quiet --force -f "$work/charmap" -i "$work/definition" "$work/comma" || [ $? = 1 ] # 1: it is not whole
tests/on-cpu env -u LC_ALL LANG=C LOCPATH="$work" LC_NUMERIC=comma LC_COLLATE=comma "$hosts/plain" |
    diff - <(sed 's/half is 0.5/half is 0,5/' "$work/plain")

# Every host generated the same kernels.
[ "$(find "$work/cache" -type f | sort)" = "$kernels" ]

# Each call is a range, with its first call inside it.
tests/on-cpu env NVTX_INJECTION64_PATH="$(realpath "$hosts/nvtx_tool.so")" "$hosts/plain" 2>"$work/ranges" >/dev/null
printf 'warptune 0 wt_%s\nwarptune 1 first call\n' reduce scan select partition unique histogram count_bits bit_indices \
    reduce_segments scan_segments sort top_k kth gather reduce_arrays aggregate | diff - "$work/ranges"
