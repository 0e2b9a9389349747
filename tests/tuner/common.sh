# What the tuner's test scripts share. `tune` is at first the build that has planted.lua for its reduce family.
# shellcheck shell=bash
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
tune=${BUILD:-build}/tests/tuner/tune
export WARPTUNE_DB=$work/tuning.db WARPTUNE_CACHE=$work/cache OMP_NUM_THREADS=1

fail() {
    echo "FAILED in ${FUNCNAME[*]:1}: $*"
    exit 1
}

# Starts a test with an empty database.
begin() {
    echo "${FUNCNAME[1]}"
    rm -f "$WARPTUNE_DB"
}

# Runs `tune` on the stand-in and expects an exit code. All that it prints is in $work/out.
tune_exits() {
    local wanted=$1 code=0
    shift
    tests/on-cpu "$tune" "$@" >"$work/out" 2>&1 || code=$?
    [ "$code" = "$wanted" ] || fail "tune $* gave $code, not $wanted: $(cat "$work/out")"
}

# refused PATTERN ARGUMENTS...: a mistake, which is found with no device.
refused() {
    local reason=$1 code=0
    shift
    "$tune" "$@" >"$work/out" 2>&1 || code=$?
    [ "$code" = 2 ] || fail "tune $* gave $code"
    said "$reason"
}

# One small problem.
tune_sum() {
    tune_exits 0 reduce --spec 'op=sum type=i32' --sizes 1k "$@"
}

said() {
    grep -qE -- "$1" "$work/out" || fail "nothing matches '$1' in: $(cat "$work/out")"
}

never_said() {
    ! grep -qE -- "$1" "$work/out" || fail "something matches '$1' in: $(cat "$work/out")"
}

# Puts an export where `said` looks.
exported() {
    "$tune" export "$@" >"$work/out"
}

# How many policies have a trial that worked.
count_timed() {
    "$tune" export 2>/dev/null | grep -c '^\["sound.*"ok"' || true
}
