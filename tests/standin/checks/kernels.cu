// Kernels that check the stand-in itself. Those that take `planted` hold a fault when it is not zero.
typedef unsigned long long u64;
extern __shared__ __align__(128) unsigned char dynamic_shared[];

extern "C" __global__ void add(unsigned *data, unsigned amount) {
    atomicAdd(data + blockIdx.x * blockDim.x + threadIdx.x, amount);
}

extern "C" __global__ void global_overrun(unsigned *data, unsigned planted) {
    data[1023 + planted] = 1;
}

extern "C" __global__ void static_overrun(unsigned *data, unsigned planted) {
    __shared__ unsigned words[40];
    unsigned *volatile pointer = words;
    pointer[39 + planted] = 1;
}

extern "C" __global__ void dynamic_overrun(unsigned *data, unsigned planted) {
    dynamic_shared[1023 + planted] = 1;
}

extern "C" __global__ void misaligned_vector(unsigned *data, unsigned planted) {
    const uint4 words = *(const uint4 *)(data + 4 + planted);
    data[0] = words.x + words.w;
}

extern "C" __global__ void missing_barrier(unsigned *data, unsigned planted) {
    __shared__ unsigned first;
    if (threadIdx.x == 0)
        first = blockIdx.x;
    if (!planted)
        __syncthreads();
    if (first != blockIdx.x)
        __trap();
}

extern "C" __global__ void missing_warp_barrier(unsigned *data, unsigned planted) {
    __shared__ unsigned words[128];
    words[threadIdx.x] = blockIdx.x;
    if (!planted)
        __syncwarp();
    if (words[threadIdx.x ^ 1] != blockIdx.x)
        __trap();
}

extern "C" __global__ void divergent_barrier(unsigned *data, unsigned planted) {
    if (!planted || threadIdx.x != 5)
        __syncwarp();
    __syncthreads();
}

extern "C" __global__ void trusted_order(unsigned *data, unsigned planted) {
    if (threadIdx.x)
        return;
    u64 *done = (u64 *)data + 1;
    const unsigned turn = planted ? blockIdx.x : atomicAdd(data, 1);
    while (ptx_load_relaxed(done) != turn)
        ptx_sleep(20);
    ptx_store_relaxed(done, turn + 1);
}

extern "C" __global__ void endless_loop(volatile unsigned *data, unsigned planted) {
    while (planted && !data[0])
        continue;
}

extern "C" __global__ void early_read_of_bulk_copy(unsigned *data, unsigned planted) {
    __shared__ u64 barrier;
    if (threadIdx.x)
        return;
    ptx_barrier_init(&barrier, 1);
    for (unsigned phase = 0; phase < 3; phase++) {
        ptx_barrier_arrive_expecting(&barrier, 64);
        ptx_bulk_load(dynamic_shared, data, 64, &barrier);
        while (!planted && !ptx_barrier_try_wait(&barrier, phase & 1))
            continue;
        if (dynamic_shared[63] != 0)
            __trap();
    }
}

extern "C" __global__ void early_read_of_async_load(unsigned *data, unsigned planted) {
    __shared__ uint4 stages[2][128];
    for (auto &stage : stages) {
        ptx_async_load(stage + threadIdx.x, (const uint4 *)data + threadIdx.x);
        ptx_async_commit();
    }
    ptx_async_wait<1>();
    if (stages[planted][threadIdx.x].w != 0)
        __trap();
}

extern "C" __global__ void misaligned_prefetch(unsigned *data, unsigned planted) {
    ptx_bulk_prefetch(data + planted, 64);
}

extern "C" __global__ void prefetch_past_the_end(unsigned *data, unsigned planted) {
    ptx_prefetch(data + 1023 + planted);
}

// Each block gets the sum of its cluster's block indices, once through each kind of shared memory.
extern "C" __global__ void cluster_sums(unsigned *data, unsigned cluster_size) {
    __shared__ unsigned fixed;
    unsigned *flexible = (unsigned *)dynamic_shared;
    fixed = *flexible = blockIdx.x;
    ptx_cluster_arrive();
    ptx_cluster_wait();
    if (threadIdx.x < cluster_size)
        atomicAdd(data + blockIdx.x, *(unsigned *)ptx_map_shared(&fixed, threadIdx.x) +
                                         *(unsigned *)ptx_map_shared(flexible, threadIdx.x));
    ptx_cluster_arrive();
    ptx_cluster_wait();
}

#define EXPECT(condition) ((condition) ? 0 : atomicExch(data, __LINE__))

extern "C" __global__ void warp_operations(unsigned *data, unsigned) {
    const unsigned lane = threadIdx.x % 32, half = lane < 16 ? 0xffff : 0xffff0000;
    EXPECT(__shfl_sync(~0u, lane, 35) == 3);
    EXPECT(__shfl_sync(~0u, lane, 1, 8) == lane / 8 * 8 + 1);
    EXPECT(__shfl_up_sync(~0u, lane + 0.5, 2) == (lane < 2 ? lane : lane - 2) + 0.5);
    EXPECT(__shfl_down_sync(~0u, -1 - int(lane), 3, 16) == -1 - int(lane % 16 < 13 ? lane + 3 : lane));
    EXPECT(__shfl_xor_sync(half, u64(lane) << 40, 5) == u64(lane ^ 5) << 40);
    EXPECT(__ballot_sync(~0u, lane % 3 == 0) == 0x49249249);
    EXPECT(__all_sync(half, lane < 16) == (lane < 16));
    EXPECT(__any_sync(~0u, lane == 31));
    EXPECT(__match_any_sync(~0u, lane / 4) == 15u << lane / 4 * 4);
    EXPECT(__reduce_add_sync(half, lane) == (lane < 16 ? 120 : 376));
    EXPECT(__reduce_min_sync(~0u, 5 - int(lane)) == -26);
    EXPECT(__reduce_max_sync(~0u, 5 - lane) == ~0u);
    EXPECT(__syncthreads_count(lane < 3) == 3 * blockDim.x / 32);
    EXPECT(__syncthreads_or(threadIdx.x == 77));
    EXPECT(!__syncthreads_and(threadIdx.x != 77));
    if (lane >= 20)
        return;
    EXPECT(__ballot_sync(~0u, 1) == 0xfffff);
    EXPECT(__syncthreads_count(1) == 20 * blockDim.x / 32);
}

extern "C" __global__ void intrinsics(unsigned *data, unsigned) {
    const float nan = __uint_as_float(0x7fc00000);
    EXPECT(__byte_perm(0x33221100, 0x77665544, 0x7025) == 0x77002255);
    EXPECT(__funnelshift_r(0x11223344, 0x55667788, 40) == 0x88112233);
    EXPECT(__funnelshift_lc(0x11223344, 0x55667788, 40) == 0x11223344);
    EXPECT(__dp4a(0xff020304u, 0x01010102u, 10u) == 278 && __dp4a(int(0xff020304), 0x01010102, 10) == 22);
    EXPECT(__dp2a_lo(0x00020003u, 0x07060504u, 1u) == 23 && __dp2a_hi(int(0xffff0003), 0x07060504, 1) == 12);
    EXPECT(__vmaxs4(0x80017f00, 0x01ff0080) == 0x01017f00 && __vminu2(0x80000001, 0x7fff0002) == 0x7fff0001);
    EXPECT(__vcmplts4(0x80017f00, 0x01ff0080) == 0xff000000 && __vsetgeu2(0x00050001, 0x00050002) == 0x00010000);
    EXPECT(__vadd4(0xff01ff01, 0x01010101) == 0x00020002 && __vaddus4(0xff01ff01, 0x01010101) == 0xff02ff02);
    EXPECT(__vsubss2(0x80007fff, 0x0001ffff) == 0x80007fff && __vsadu4(0x01020304, 0x04030201) == 8);
    EXPECT(__fns(0xb0, 0, 2) == 5 && __fns(0xb0, 6, -1) == 5 && __fns(0xb0, 0, 4) == ~0u);
    EXPECT(__brev(3) == 0xc0000000 && __clz(0) == 32 && __ffs(8) == 4 && __umul64hi(~0ull, 5) == 4);
    EXPECT(__float2int_rd(-1.5f) == -2 && __float2int_rn(2.5f) == 2 && __float2uint_rz(-7.f) == 0);
    EXPECT(__float2int_rz(1e20f) == 0x7fffffff && __float2int_rz(nan) == 0 && __double2ull_ru(1e30) == ~0ull);
    EXPECT(__fadd_ru(1.f, 1e-10f) == 1 + 0x1p-23f && __fadd_rn(1.f, 1e-10f) == 1 && __dsub_rd(1, 1e-30) < 1);
    EXPECT(__double2float_rd(0.1) < 0.1 && __double2float_ru(0.1) > 0.1 && __ull2float_rz(~0ull) < 0x1p64f);
    EXPECT(fminf(nan, 2) == 2 && signbit(fminf(0.f, -0.f)) && !signbit(fmaxf(-0.f, 0.f)) && min(-1, 2u) == 2);
    EXPECT(ptx_f32_to_f16(65520.f) == 0x7c00 && ptx_f32_to_f16(65519.f) == 0x7bff && ptx_f32_to_f16(0x1p-25f) == 0);
    EXPECT(ptx_f32_to_f16(2049.f) == 0x6800 && ptx_f32_to_f16(2051.f) == 0x6802 && ptx_f16_to_f32(1) == 0x1p-24f);
    for (unsigned bits = 0; bits <= 0x7c00; bits++)
        EXPECT(ptx_f32_to_f16(-ptx_f16_to_f32(bits)) == (bits | 0x8000));
}
