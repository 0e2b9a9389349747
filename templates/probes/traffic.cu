// Reads and writes so many bytes and does nothing else: the floor, and with nothing to write, the flush of L2.
// A thread has VECTORS loads in flight. The input must be all zeros.

// How much of `total` falls to a tile.
DEVICE u32 share_of(u64 total, u64 first, u32 per_tile) {
    return first >= total ? 0 : total - first < per_tile ? (u32)(total - first) : per_tile;
}

DEVICE void move_tile(const traffic_args &args, u32 tile) {
    const u64 first_in = (u64)tile * args.read_per_tile, first_out = (u64)tile * args.written_per_tile;
    const u32 to_read = share_of(args.read, first_in, args.read_per_tile);
    const u32 to_write = share_of(args.written, first_out, args.written_per_tile);

    uint4 vectors[VECTORS];
#pragma unroll
    for (int k = 0; k < VECTORS; k++) {
        const u32 index = k * blockDim.x + threadIdx.x;
        vectors[k] = index < to_read ? ((const uint4 *)args.in)[first_in + index] : make_uint4(0, 0, 0, 0);
    }

    u32 seen = 0;
#pragma unroll
    for (int k = 0; k < VECTORS; k++) {
        const u32 index = k * blockDim.x + threadIdx.x;
        if (index < to_write)
            ((uint4 *)args.out)[first_out + index] = vectors[k];
        seen |= vectors[k].x | vectors[k].y | vectors[k].z | vectors[k].w;
    }

    // Never taken, but the compiler cannot know that, and so keeps the loads whose values are not stored.
    if (seen)
        *(u32 *)args.out = seen;
}

extern "C" __global__ void __launch_bounds__(1024) wt_probe(traffic_args args) {
#if DEPENDENT_LAUNCH
    enter_kernel();
#endif
    for (u32 tile = blockIdx.x; tile < args.tiles; tile += gridDim.x)
        move_tile(args, tile);
}
