#!/usr/bin/env bash
# The example gives products worked out by hand, reads files as people save them, and says what is wrong with others.
set -euo pipefail
example=${BUILD:-build}/examples/spmv
banner='%%MatrixMarket matrix coordinate'

gives() { # TEXT ROW...
    diff <(printf '%s\n' "${@:2}") <("$example" <(printf '%b' "$1"))
}

refuses() { # TEXT WORDS
    local message
    if message=$("$example" <(printf '%b' "$1") 2>&1) || [[ $message != *"$2"* ]]; then
        echo "expected '$2', got '$message'"
        return 1
    fi
}

gives "$banner real general\n% out of order, with an empty row\n3 4 4\n3 4 -2\n1 1 0.5\n1 3 1e1\n3 2 1" 30.5 0 -6
gives "\xef\xbb\xbf${banner^^} Pattern Symmetric\r\n\r\n3 3 3\r\n1 1\r\n3 1\r\n3 2\r\n" 4 3 3
gives "$banner integer skew-symmetric\n2 2 1\n2 1 5\n" -10 5
gives "$banner real general\n2 2 0\n" 0 0
diff <(printf '2\n8\n15.5\n') <("$example" | sed -n 2,4p)

refuses "1 1 1\n1 1 1\n" "does not start with"
refuses "$banner complex general\n1 1 1\n1 1 1 1\n" "not real, integer or pattern"
refuses "$banner real general\n2 2 2\n1 1 1\n" "ends before"
refuses "$banner real general\n2 2 1\n1 1 1\n2 2 2\n" "more entries"
refuses "$banner real general\n2 2 1\n1 3 1\n" "column is outside"
refuses "$banner real general\n1e12 2 1\n1 1 1\n" "up to 2^30"
