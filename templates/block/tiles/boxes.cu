// The mailbox as a row of boxes for tiles' values, `spacing` bytes apart or more.
//@ include("block/tiles.cu")
//@ include("block/mailbox.cu")

DEVICE u64 *box_at(const scratch_args &scratch, u64 index) {
    return mailbox_words(scratch) + index * $(geometry.box_bytes // 8);
}

// The whole warp waits until the `wanted` boxes from `first` on are at `stage`, and leaves their values in `held`, for
// a prefix_tree.
template <u32 STRETCH>
DEVICE void collect(value (&held)[STRETCH], const scratch_args &scratch, u64 first, u32 wanted, u32 tag, u32 stage) {
#pragma unroll
    for (u32 k = 0; k < STRETCH; k++)
        held[k] = neutral();
    for (bool missing = lane() * STRETCH < wanted; missing;) {
        // All the loads come before the first test, so that they share one trip.
        box_words<value> seen[STRETCH];
#pragma unroll
        for (u32 k = 0; k < STRETCH; k++)
            seen[k] = read_box<value>(box_at(scratch, first + min(lane() * STRETCH + k, wanted - 1)));
        missing = false;
#pragma unroll
        for (u32 k = 0; k < STRETCH; k++)
            if (lane() * STRETCH + k < wanted)
                missing |= open_box(seen[k], held[k], tag) != stage;
    }
    __syncwarp();
}
