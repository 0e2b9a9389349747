#!/usr/bin/env bash
# The steps of `make run` get to their end with a device and without one. A wrapper makes `tune` brief.
root=$PWD
. tests/checks.sh

mkdir brief
ln -s "$BUILD/examples" brief
echo text >brief/libwarptune.so
cat >brief/tune <<EOF
#!/usr/bin/env bash
case \$1 in
--budget) exec '$BUILD/tune' "\${@/2^14,*/2^10}" --case sum_u8_to_u64 --policies none ;;
compile) exec '$BUILD/tune' "\$@" --budget 1s ;;
*) exec '$BUILD/tune' "\$@" ;;
esac
EOF
chmod +x brief/tune
steps=(env -C "$root" BUILD="$work/brief" WARPTUNE_DB="$work/tuning.db" WARPTUNE_CACHE="$work/cache" scripts/run)

exits 0 env CUDA_VISIBLE_DEVICES= "${steps[@]}"
grep -q '^Compiled .* for sm_90' log || fail "nothing was compiled"
grep -q 'local search' log || fail "no search was replayed"
grep -q NVIDIA brief/report/README.md || fail "the report lacks the shipped results"

exits 0 "$root/tests/on-cpu" "${steps[@]}"
grep -q "op=sum out=u64 type=u8.*$work/tuning.db" log || fail "the example did not get the stored policy"
grep -q 'CPU stand-in' brief/report/README.md || fail "the report lacks what was tuned"
