// For the variant `staged`. A tile of whole rows is one range of each array. It passes through shared memory, so that
// global memory sees only whole vectors, whatever the rows' width and alignment.
//@ include("axes/cells.cu")
//@ include("block/stage.cu")

constexpr u32 SHARE_BYTES = $(geometry.shared_bytes // (threads // 32)); // of the room, for each warp to copy

extern __shared__ __align__(128) unsigned char dynamic_shared[];

// A warp's share of `count` elements at `first`, in bytes from there. Shares meet where vectors do.
template <class Element> struct warp_share {
    u32 start, bytes;

    DEVICE warp_share(const Element *first, u32 count) {
        const u32 skew = (u32)(u64)first % 16,
                  end = min((warp() + 1) * SHARE_BYTES - skew, count * (u32)sizeof(Element));
        start = min(max(warp() * SHARE_BYTES, skew) - skew, end), bytes = end - start;
    }
};

template <class Loader> DEVICE void load_share(Loader &loader, const input_args &input, position first, u32 count) {
    const warp_share<item> own(item_address(input, first), count);
    if (HAS_ITEMS && own.bytes)
        loader.template load<SHARE_BYTES>(dynamic_shared + warp() * SHARE_BYTES, input.items,
                                          input.count * sizeof(item), (u64)first * sizeof(item) + own.start, own.bytes);
}

// The whole block calls these two. stage_items gives where the first item is put. A barrier must come between turns.
DEVICE const item *stage_items(const input_args &input, position first, u32 count, u32 turn) {
    __shared__ u64 barriers[WARPS];
    if (turn == 0)
        open_barriers(barriers + warp());
    else
        release_room();
    loader batch = {barriers + warp()};
    load_share(batch, input, first, count);
    batch.close();
    await_batch<0>(batch.barrier, turn % 2);
    __syncthreads();
    return (const item *)staged(dynamic_shared, item_address(input, first));
}

// The results lie at staged(dynamic_shared, to).
DEVICE void store_results(result *to, u32 count) {
    const warp_share<result> own(to, count);
    __syncthreads();
    store_staged((u8 *)to + own.start, staged(dynamic_shared, to) + own.start, own.bytes);
}
