#!/usr/bin/env bash
# The test of threads, with the library built for ThreadSanitizer. OpenMP's own waits are hidden from that, so the
# references get one thread; and its shadow memory needs addresses that some kernels randomise.
set -euo pipefail
OMP_NUM_THREADS=1 TSAN_OPTIONS=halt_on_error=1 exec tests/on-cpu --no-preload \
    setarch --addr-no-randomize "${BUILD:-build}/tests/programs/threads"
