#!/usr/bin/env bash
# A user's folder goes through every command, as docs/own-kernels.md says.
source tests/tuner/common.sh
tune=${BUILD:-build}/tune
program=${BUILD:-build}/examples/own_kernel
blur="$work/my kernels/Blur"

# Runs the example program, with all that it prints in $work/out.
call_blur() {
    tests/on-cpu "$program" "$blur" "${1:-3000}" >"$work/out" 2>&1 || fail "the call failed: $(cat "$work/out")"
}

a_new_folder_tunes_as_it_stands() {
    begin
    tune_exits 0 new "$blur/"
    refused 'cannot make the folder .*File exists' new "$blur"
    refused 'reduce is the name of a built-in family' new "$work/reduce"
    refused 'For the folder, write \./docs' docs
    call_blur
    said '^out\[0\] is 1.111, by the policy tiled per_thread=1 threads=256 \(from the default rule'
    tune_exits 0 --observed
    said 'to tune blur .* name its folder'
    tune_exits 0 "$blur" --observed --policies '*per_thread=[12] threads=256' --exhaustive
    said '2 policies: 2 tried in .* 0 failed'
    call_blur
    said '^out\[0\] is 1.111, .*from the database .* tuned for edition=h[0-9a-f]* radius=4 at 2\^12'
    call_blur 200000
    said 'the database .* at 2\^12'
}

the_other_commands_take_it() {
    tune_exits 0 explain "$blur" --count 3000
    said '^launch +average<<<dim3\(ceil_div\(count, (256|512)\)\), dim3\(256\), 0>>>\(out, in, count\)'
    said '^trials +2,'
    tune_exits 0 explain "$blur/family.lua" --set radius=5
    said '^size class +2\^22'
    said '^from +the default rule'
    tune_exits 0 source "$blur" --policy 'tiled per_thread=8' --arch sm_80
    said '^#define PER_THREAD 8$'
    said '^#define THREADS 256$'
    tune_exits 0 source "$blur" --space
    [ "$(grep -c '^tiled ' "$work/out")" = 16 ] || fail "the space is not 16 policies, or has the reference"
    tune_exits 0 list "$blur"
    said '^  blur edition=h[0-9a-f]{16} radius=4 \(trials: 2'
    exported "$blur"
    said '"blur"'
    never_said '__global__'
    cp "$work/out" "$work/blur.json"
    tune_exits 0 report "$work/blur.json" --out "$work/report"
    said 'blur'
    tune_exits 0 import "$work/blur.json" --database "$work/other.db"
    WARPTUNE_DB=$work/other.db call_blur
    said 'from the database .*other.db'
}

a_bundle_serves_a_moved_folder_without_a_compiler() {
    tune_exits 0 compile "$blur" --bundle "$work/bundle"
    cp -r "$blur" "$work/moved"
    blur=$work/moved WARPTUNE_DB=$work/none.db WARPTUNE_CACHE=$work/no-cache WARPTUNE_POLICY_PATH=$work/bundle \
        WARPTUNE_LOG=1 STANDIN_FAIL=nvrtcCreateProgram:1 call_blur
    said 'from the export .*kernel from a bundle'
}

after_an_edit_the_old_winner_is_only_a_guess() {
    sed -i 's|total / (2 \* RADIUS + 1)|total|' "$blur/kernel.cu" "$blur/reference.cu"
    call_blur
    said '^out\[0\] is 10.000, .*the database'
    tune_exits 0 explain "$blur" --count 3000
    said 'This problem is not tuned'
    eval "tune_exits 0 $(sed -n 's/^  tune //p' "$work/out") --exhaustive --policies '*per_thread=[12] threads=256'"
    said '2 tried in .* 0 known before'
    tune_exits 0 explain "$blur" --count 3000
    never_said 'not tuned'
}

# The default is wrong at first, and after the edit it is the only policy that compiles.
calls_get_a_policy_that_works() {
    local blur=$work/mended
    local -x WARPTUNE_DB=$work/mended.db
    tune_exits 0 new "$blur"
    sed -i 's|= total /|= (THREADS == 256) + total /|' "$blur/kernel.cu"
    tune_exits 0 "$blur" --sizes 4096 --exhaustive --policies '*per_thread=1 threads=64'
    said 'The default policy is among them'
    call_blur 9000
    said '^out\[0\] is 1.111, by the policy tiled per_thread=1 threads=64 '
    sed -i 's|(THREADS == 256) + ||; $a static_assert(THREADS == 256);' "$blur/kernel.cu"
    call_blur
    said '^out\[0\] is 1.111, .*threads=256 \(from the default rule'
}

it_is_timed_on_a_file_of_the_users() {
    head -c 8000 /dev/zero >"$work/zeros.raw"
    tune_exits 0 "$blur" --input "$work/zeros.raw" --type f32 --exhaustive --policies '*per_thread=[12] threads=256'
    said '^  2\^11 .* tiled '
}

# write_family NAME SPACE PLAN [MORE]: a family that doubles floats, from $work/NAME/kernel.cu.
write_family() {
    cat >"$work/$1/family.lua" <<LUA
local count = size("count")
local out, x = output("out", "f32", count), input("x", "f32", count)
return { name = "$1", arguments = { out, x, count }, cases = { one = { count = 500 }, two = { count = 9000 } },
  variants = { twice = { source = "kernel.cu", space = $2, plan = function(p) return $3 end, ${4-} } },
  reference = { source = "../plain.cu", plan = function() return launch { kernel = "plain", grid = 1, block = 1 } end } }
LUA
    echo 'extern "C" __global__ void plain(float *out, const float *x, int n) { while (n--) out[n] = 2 * x[n]; }' >"$work/plain.cu"
}

faulty_candidates_are_recorded_and_never_win() {
    begin
    mkdir "$work/faulty"
    cat >"$work/faulty/kernel.cu" <<'CUDA'
enum { sound, rounds, ragged, adds, strays, stale, traps, endless, broken };
static_assert(FAULT != broken, "planted");
extern "C" __global__ void twice(float *out, const float *x, int count, float *kept) {
    for (volatile bool going = FAULT == endless; going;)
        __nanosleep(1000);
    if (FAULT == traps)
        __trap();
    for (int k = 0; k < (FAULT == ragged ? count / 4 * 4 : count); k++) {
        if (FAULT != stale)
            kept[k] = 2 * x[k];
        out[k] = (FAULT == adds ? out[k] : 0) + kept[k] * (FAULT == rounds ? 1.00001f : 1);
    }
    if (FAULT == strays)
        out[count] = 0;
}
CUDA
    write_family faulty '{ fault = { "sound", "rounds", "ragged", "adds", "strays", "stale", "traps", "endless", "broken" } }' \
        'launch { kernel = "twice", grid = 1, block = 1, arguments = { out, x, count, buffer("kept", "f32", count) } }'
    tune_exits 0 "$work/faulty" --case one --exhaustive --verbose --timeout 2s
    said '9 tried in .* 7 failed'
    said '^  2\^10 .* twice fault=(sound|rounds)$'
    said 'wrong: twice fault=ragged: with count=1: out\[0\] is -nan, and should be'
    said 'wrong: twice fault=adds: '
    said 'wrong: twice fault=stale: '
    said 'wrong: twice fault=strays: .*memory just after out was written'
    said 'trapped: twice fault=traps'
    said 'timed out: twice fault=endless'
    said 'compile failed: twice fault=broken: kernel.cu\(2\): error'
    exported
    said '"twice fault=ragged".*"wrong"'

    echo 'extern "C" __global__ void plain(float *out) { oops; }' >"$work/plain.cu"
    tune_exits 1 "$work/faulty" --case one
    said 'the reference of faulty, which results are held to, failed'
    said 'plain.cu\(1\): error'
    echo 'extern "C" __global__ void plain(float *out, const float *x, int n) {}' >"$work/plain.cu"
    echo 'extern "C" __global__ void twice(float *out, const float *x, int n, float *kept) {}' >"$work/faulty/kernel.cu"
    tune_exits 2 "$work/faulty" --case one --policies none
    said 'it changed none of the outputs'
    sed -i 's/variants =/varaints =/' "$work/faulty/family.lua"
    refused "faulty/family.lua:4: the family has no field 'varaints'" "$work/faulty"
}

# The first calls at the timed size take a quarter of a second each, so a round of twelve samples outlasts the timeout.
a_slow_kernel_is_not_taken_for_one_that_never_ends() {
    begin
    mkdir "$work/slow"
    write_family slow '{ unused = { 0 } }' 'launch { kernel = "twice", grid = 1, block = 1 }'
    cat >"$work/slow/kernel.cu" <<'CUDA'
__device__ int calls = 0;
extern "C" __global__ void twice(float *out, const float *x, int count) {
    const bool is_slow = count == 500 && calls++ < 28;
    for (const long long start = clock64(); is_slow && clock64() - start < 250000000;) {}
    while (count--)
        out[count] = 2 * x[count];
}
CUDA
    tune_exits 0 "$work/slow" --case one --exhaustive --timeout 3s
    said '0 failed'
    said 'Stored 1 policy'
}

ten_million_policies_are_searched_unlisted() {
    begin
    mkdir "$work/huge"
    local ten='{ 0, 1, 2, 3, 4, 5, 6, 7, 8, 9 }'
    write_family huge "{ a = $ten, b = $ten, c = $ten, d = $ten, e = $ten, f = $ten, g = $ten }" \
        'launch { kernel = "plain", grid = 1, block = 1 }' 'fits = function(p) return p.a % 2 == 0 end'
    cp "$work/plain.cu" "$work/huge/kernel.cu"
    tune_exits 0 "$work/huge" --case one --budget 12s --policies '*g=[0-4]'
    said 'tried in .* 0 failed'
    exported
    [ "$(grep -c '^\["twice a=[02468] .*g=[0-4]"' "$work/out")" -ge 3 ] || fail "too few trials in $(cat "$work/out")"
    never_said 'twice a=[13579]|g=[5-9]'
    cp -r "$work/huge" "$work/broken"
    sed -i 's/grid = 1, block = 1 } end, fits/grid = p.h, block = 1 } end, fits/' "$work/broken/family.lua"
    tune_exits 2 "$work/broken" --case one
    said 'broken/family.lua:4: the space has no parameter h'
}

the_nearest_shape_lends_its_policy() {
    tune_exits 0 explain docs/families/softmax --set 'columns=3000'
    said 'tuned for columns=1024 .* at 2\^12'
    tune_exits 0 docs/families/softmax --spec 'rows=1 columns=16k' --exhaustive --policies none
    tune_exits 0 explain docs/families/softmax --set 'rows=1 columns=5000'
    said 'tuned for columns=16384 '
    tune_exits 0 explain docs/families/softmax --set 'rows=8 columns=2000'
    said 'tuned for columns=1024 '
    tune_exits 0 explain docs/families/softmax --set 'rows=4 columns=1024 type=f16'
    said 'no stored policy fits'
}

the_toolkits_headers_are_in_the_hash() {
    mkdir -p "$work/toolkit/include/parts"
    touch "$work/toolkit/include/cuda_fp16.h"
    echo '#include "parts/inner.h"' >"$work/toolkit/include/outer.h"
    printf '#if 0\n#include <outer.h>\n#endif\n' >>"$work/huge/kernel.cu"
    for text in 'int a;' 'int b;' 'int a;'; do
        echo "$text" >"$work/toolkit/include/parts/inner.h"
        CUDA_HOME=$work/toolkit tune_exits 0 explain "$work/huge"
        grep '^kernel' "$work/out"
    done >"$work/hashes"
    [ "$(sort -u "$work/hashes" | wc -l)" = 2 ] || fail "the hashes are $(cat "$work/hashes")"

    # A bundle also has the kernel under the hash that a machine without the headers works out.
    CUDA_HOME=$work/toolkit tune_exits 0 compile "$work/huge" --bundle "$work/both" --database "$work/none.db"
    said '^Compiled 1 kernel '
    [ "$(find "$work/both" -name '*.cubin' | wc -l)" = 2 ] || fail "the bundle does not have the kernel twice"
}

the_examples_tune_in_shards() {
    begin
    tune_exits 0 docs/families/convolution --spec 'height=40 width=50 radius=1' --exhaustive \
        --policies 'tiled block_x=32 block_y=2 tile_x=2 tile_y=4 unroll_rows=1'
    said '2 tried in .* 0 failed'
    local shard
    for shard in 1 2; do
        tune_exits 0 docs/families/softmax docs/families/normalize --case 'attention,gradient' --sizes 4096 --shard $shard/2 \
            --exhaustive --policies '*@(held=4 reduce=raking threads=64 vector_bytes=8|=1 blocks_per_sm=2 reduce=raking threads=128 vectors=2)'
        said '^Tuning 1 problem'
        said '2 tried in .* 0 failed'
    done
    tune_exits 0 list
    said '^  convolution edition=.* radius=1 width=64'
    said '^  softmax columns=1024 edition=.* type=f32'
    said '^  normalize edition='
}

a_new_folder_tunes_as_it_stands
the_other_commands_take_it
a_bundle_serves_a_moved_folder_without_a_compiler
after_an_edit_the_old_winner_is_only_a_guess
calls_get_a_policy_that_works
it_is_timed_on_a_file_of_the_users
faulty_candidates_are_recorded_and_never_win
a_slow_kernel_is_not_taken_for_one_that_never_ends
ten_million_policies_are_searched_unlisted
the_toolkits_headers_are_in_the_hash
the_examples_tune_in_shards
the_nearest_shape_lends_its_policy
