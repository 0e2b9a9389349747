#!/usr/bin/env bash
# The examples fail when their output is lost, and read a matrix whatever its line ends.
on_cpu=$PWD/tests/on-cpu
. tests/checks.sh

printf 'P6 1 1 255\nabc' >input
printf '%%%%MatrixMarket matrix coordinate real general\r%% A comment\r1 2 1\r1 2 4\r' >matrix
for example in byte_stats colour_histogram line_starts moving_average spmv; do
    file=input
    [ $example != spmv ] || file=matrix
    exits 0 "$on_cpu" "$BUILD/examples/$example" $file
    exits 1 sh -c '"$@" >/dev/full' - "$on_cpu" "$BUILD/examples/$example" $file
    grep -q 'cannot write the output: No space' log || fail "$example does not say that its output is lost"
done
[ "$("$on_cpu" "$BUILD/examples/spmv" matrix)" = 8 ] || fail "carriage returns changed the product"
