#!/usr/bin/env bash
# Runs faults.c, which needs the stand-in. Its processes fork, which OpenMP's threads do not survive.
set -euo pipefail
OMP_NUM_THREADS=1 exec tests/on-cpu "${BUILD:-build}/tests/programs/faults"
