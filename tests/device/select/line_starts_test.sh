#!/usr/bin/env bash
# The example agrees with wc and grep on a real text, on one with no final newline, and on an empty one.
set -euo pipefail
example=${BUILD:-build}/examples/line_starts

diff <(echo "$(wc -l <Makefile) lines" && grep -b '' Makefile | cut -d: -f1) <("$example" Makefile)
diff <(printf '2 lines\n0\n3\n4\n') <("$example" <(printf 'a\r\n\nb'))
diff <(echo "0 lines") <("$example" /dev/null)
