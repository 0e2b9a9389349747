# What the scripts that work in a scratch folder share. The output of the last command that they ran is in `log`.
# shellcheck shell=bash
set -euo pipefail
export BUILD
BUILD=$(realpath "${BUILD:-build}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() {
    echo "FAIL: $1"
    cat log
    exit 1
}

# exits EXPECTED_EXIT_CODE COMMAND...
exits() {
    local code=0
    "${@:2}" >log 2>&1 || code=$?
    [ "$code" = "$1" ] || fail "exit code $code from: ${*:2}"
}
