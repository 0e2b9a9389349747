// How a warp turns words of a bit field into indices. It lists the offsets of their set bits in shared memory, as
// 16-bit numbers, and then copies the list out in whole lines.
//@ include("bits/field.cu")
//@ include("arch/lists.cu")

// As count_through, in fewer instructions.
DEVICE u32 sum_through(u32 own) {
#pragma unroll
    for (u32 distance = 1; distance < 32; distance *= 2)
        own = ptx_add_from_below(own, distance);
    return own;
}

// The same number, which the compiler then works out once, and not again at each use or behind a branch.
DEVICE u32 settled(u32 number) {
    asm("" : "+r"(number));
    return number;
}

// Lists the set bits of two words from the top down, so `ends` are where their entries end. A word's bit 0 has its
// `offsets`. The loop takes STEPS bits of each at a time.
template <u32 STEPS> DEVICE void list_bits(uint2 pair, u16 *list, uint2 ends, uint2 offsets) {
    u32 words[] = {pair.x, pair.y};
    u16 *to[] = {list + ends.x, list + ends.y};
#pragma unroll 1
    do {
#pragma unroll
        for (u32 k = 0; k < 2; k++) {
#pragma unroll
            for (i32 step = 1; step <= (i32)STEPS; step++) {
                const u32 bit = 31 - __clz(words[k]), offset = settled((k ? offsets.y : offsets.x) + bit);
                if (words[k])
                    to[k][-step] = offset;
                words[k] &= ~__funnelshift_l(0, 1, bit);
            }
            to[k] -= STEPS;
        }
    } while (words[0] | words[1]);
}

// Writes `base` plus each of the list's first `listed` entries. Each of the warp's stores stays within a line, and
// is marked as streaming, so that L2 keeps the field. It may read up to 96 entries further.
DEVICE void write_list(index_type *out, const u16 *list, u32 listed, u32 base) {
    constexpr i32 BATCH = 4;
    const i32 first = lane() - (u32)(u64)out / (u32)sizeof(index_type) % 32;
    const u16 *from = list + first;
    index_type *to = ptx_settle(out + first);
    __syncwarp();
    if ((u32)first < listed)
        __stcs(to, (index_type)(base + *from));
#pragma unroll 1
    for (i32 left = listed - first - 32; left > 0; left -= 32 * BATCH, from += 32 * BATCH, to += 32 * BATCH) {
        u32 indices[BATCH];
#pragma unroll
        for (i32 k = 0; k < BATCH; k++)
            indices[k] = base + from[32 * (k + 1)];
#pragma unroll
        for (i32 k = 0; k < BATCH; k++)
            if (32 * k < left)
                __stcs(to + 32 * (k + 1), (index_type)indices[k]);
    }
    __syncwarp();
}
