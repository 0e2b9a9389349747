#!/usr/bin/env bash
# scripts/install-packages installs only what is missing, says so, and names what it cannot install.
# It runs with a PATH of its own, on which apt-get, sudo and id are mocks.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/bin"
for program in bash env touch chmod; do
    ln -s "$(command -v $program)" "$work/bin/"
done
printf '%s\n' '# a comment' 'build shell command:bash scripts' 'build widget-dev command:widget the widgets' \
    'lint gadget command:gadget the gadgets' >"$work/list"

mock() {
    printf '#!/bin/sh\n%s\n' "$2" >"$work/bin/$1"
    chmod +x "$work/bin/$1"
}

# expect BEHAVIOUR STATUS PATTERN
expect() {
    local status=0 output
    output=$(PATH=$work/bin PACKAGE_LIST=$work/list TOOLS=$work/tools scripts/install-packages build 2>&1) || status=$?
    if [ "$status" != "$2" ] || ! [[ $output =~ $3 ]]; then
        printf 'FAIL: %s: status %s, and\n%s\n' "$1" "$status" "$output"
        exit 1
    fi
    echo "ok: $1"
}

expect "without apt-get it names what is missing" 1 $'again:\n  widget-dev, for the widgets$'

mock id 'echo 0'
mock apt-get 'exit 100'
expect "a failed install names what is still missing" 1 'widget-dev, for the widgets$'

mock apt-get "echo \"apt-get \$*\"; [ \$1 = update ] || { touch '$work/bin/widget'; chmod +x '$work/bin/widget'; }"
expect "root installs the group's missing package alone" 0 'with apt-get: widget-dev.*-recommends widget-dev$'
expect "with nothing missing it does nothing" 0 '^$'

rm "$work/bin/widget"
mock id 'echo 1000'
mock sudo 'echo "as root:"; exec "$@"'
expect "other users go through sudo" 0 $'with sudo apt-get.*as root:\napt-get install'
