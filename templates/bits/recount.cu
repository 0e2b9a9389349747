// The variant `recount`: the indices of the set bits of a short field. A warp takes a few words, and a lane one bit of
// each, whose index it stores straight to its place. Each block counts all the bits before its own for itself, so it
// needs no ticket and waits for no other.
//@ include("bits/field.cu")

constexpr u32 WARP_WORDS = $words, TILE_WORDS = WARPS * WARP_WORDS;

// The word of a tile that this lane loads.
DEVICE u32 own_word(u32 tile) {
    return lane() < WARP_WORDS ? tile * TILE_WORDS + warp() * WARP_WORDS + lane() : NO_WORD;
}

// This thread's part of the set bits in the vectors from the second up to `end`, all of which are whole.
DEVICE u32 count_vectors(const uint4 *vectors, u32 end) {
    constexpr u32 BATCH = $vectors;
    u32 set = 0;
#pragma unroll 1
    for (u32 next = 1 + threadIdx.x; next < end; next += BATCH * THREADS) {
        uint4 loaded[BATCH] = {};
#pragma unroll
        for (u32 k = 0; k < BATCH; k++)
            if (next + k * THREADS < end)
                loaded[k] = vectors[next + k * THREADS];
        // Three words add up to a word of ones and a word of twos, which saves one of the slow population counts.
#pragma unroll
        for (const uint4 &v : loaded)
            set += __popc(v.x ^ v.y ^ v.z) + 2 * __popc((v.x & v.y) | (v.z & (v.x | v.y))) + __popc(v.w);
    }
    return set;
}

// The whole warp calls it with its lanes' words, and the number of set bits before them. Returns that
// number with theirs added.
DEVICE u32 write_words(const select_args &args, const bit_field &field, u32 tile, u32 own, u32 rank) {
    index_type *out = (index_type *)args.out_indices;
    const u32 index = 32 * (tile * TILE_WORDS + warp() * WARP_WORDS) + lane() - field.first_bit;
#pragma unroll
    for (u32 k = 0; k < WARP_WORDS; k++) {
        const u32 word = shuffle(own, k);
        if (word & 1u << lane())
            out[rank + __popc(word & ((1u << lane()) - 1))] = index + 32 * k;
        rank += __popc(word);
    }
    return rank;
}

KERNEL wt_bits(const __grid_constant__ select_args args) {
    __shared__ uint2 counts[WARPS]; // each warp's set bits in the tile, and its part of those before it
    enter_kernel();
    bit_field field(args, args.input.count);
    const u32 tiles = (max(field.word_count, 1u) - 1) / TILE_WORDS + 1;
    const u32 turns = USUALLY(tiles <= gridDim.x) ? 1 : (tiles - 1) / gridDim.x + 1;
    u32 tile = blockIdx.x * turns;
    const u32 end = min(tile + turns, tiles);
    if (RARELY(tile >= end))
        return;

    const u32 opening_word = tile && threadIdx.x < 4 ? threadIdx.x : NO_WORD; // the first vector may be partial
    u32 own = field.whole_word(own_word(tile)), opening = field.whole_word(opening_word);
    u32 earlier = count_vectors((const uint4 *)field.words, tile * (TILE_WORDS / 4));
    if (RARELY(field.is_ragged)) {
        field.load_ends(args.input.count);
        own |= field.partial_word(own_word(tile)), opening |= field.partial_word(opening_word);
    }
    earlier += __popc(opening);
#pragma unroll 1
    for (;;) {
        const uint2 found = {warp_reduce(__popc(own)), warp_reduce(earlier)};
        if (lane() == 0)
            counts[warp()] = found;
        __syncthreads();
        const uint2 other = lane() < WARPS ? counts[lane()] : uint2{};
        const u32 through = write_words(args, field, tile, own, warp_total(other.y + (lane() < warp() ? other.x : 0)));
        if (tile == tiles - 1 && threadIdx.x == THREADS - 1)
            *args.out_count = through;
        if (USUALLY(++tile == end))
            return;
        earlier += __popc(own);
        own = field.whole_word(own_word(tile)) | field.partial_word(own_word(tile));
        __syncthreads();
    }
}
