#!/usr/bin/env bash
# The test of threads, with the library built for ThreadSanitizer.
set -euo pipefail

# Its shadow memory needs addresses that some kernels randomise. A container may forbid turning that off.
fixed=(setarch --addr-no-randomize)
"${fixed[@]}" true 2>/dev/null || fixed=()

# It cannot see OpenMP's waits, so the references get one thread.
OMP_NUM_THREADS=1 TSAN_OPTIONS=halt_on_error=1 exec tests/on-cpu --no-preload "${fixed[@]}" \
    "${BUILD:-build}/tests/programs/threads"
