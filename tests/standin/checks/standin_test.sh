#!/bin/sh
# Runs the stand-in's own tests, which make sense nowhere else.
set -eu
for program in kernels_test driver_test; do
    tests/on-cpu "${BUILD:-build}/standin/$program"
done
