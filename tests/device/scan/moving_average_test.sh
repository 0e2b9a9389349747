#!/usr/bin/env bash
# The example agrees with a loop in awk on a real file, and prints nothing for an empty one.
set -euo pipefail
example=${BUILD:-build}/examples/moving_average

paste <(od -An -v -tu1 -w1 "$example") <("$example" "$example") | awk '
    { y = 0.9 * y + 0.1 * $1 }
    NF != 2 || (y - $2) ^ 2 > 1e-12 { print "line " NR ": " $2 ", not " y; exit 1 }'
empty=$("$example" /dev/null)
[ -z "$empty" ]
