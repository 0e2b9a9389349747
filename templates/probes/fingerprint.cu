// Adds a hash of the `read` vectors at `in` to the u64 at `out`. A vector's share depends on its address too.

DEVICE u64 mix(u64 bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
}

extern "C" __global__ void wt_probe(traffic_args args) {
    u64 sum = 0;
    for (u64 k = (u64)blockIdx.x * blockDim.x + threadIdx.x; k < args.read; k += (u64)gridDim.x * blockDim.x) {
        const uint4 *place = (const uint4 *)args.in + k, vector = *place;
        sum += mix(mix(mix((u64)place) ^ ((u64)vector.x << 32 | vector.y)) ^ ((u64)vector.z << 32 | vector.w));
    }
    if (sum)
        atomicAdd((u64 *)args.out, sum);
}
