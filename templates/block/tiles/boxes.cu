// The mailbox as a row of boxes for tiles' values, `spacing` bytes apart or more.
//@ include("block/tiles.cu")
//@ include("block/mailbox.cu")

constexpr u32 BOX_STRIDE = $(geometry.box_bytes // 8);

DEVICE u64 *box_at(const scratch_args &scratch, u64 index) {
    return mailbox_words(scratch) + index * BOX_STRIDE;
}

// Comes between two looks at a box.
DEVICE void back_off() {
    //@ if backoff_ns > 0 then
    ptx_sleep($backoff_ns);
    //@ end
}

// Boxes come in groups of 32 * STRETCH, of which each lane of a reader takes STRETCH in a row. They are dealt out so
// that each of the warp's loads is contiguous: every block reads the same few lines, and L2 serves a line only so fast.
template <u32 STRETCH> DEVICE u64 *box_in_group(const scratch_args &scratch, u64 group, u32 member) {
    return box_at(scratch, group * 32 * STRETCH + member % STRETCH * 32 + member / STRETCH);
}

// The whole warp waits until the group's first `wanted` boxes are at `stage`, and leaves their values in `held`, for a
// prefix_tree.
template <u32 STRETCH>
DEVICE void collect(value (&held)[STRETCH], const scratch_args &scratch, u64 group, u32 wanted, u32 tag, u32 stage) {
    const u64 *own = box_at(scratch, group * 32 * STRETCH + lane());
    bool missing[STRETCH];
#pragma unroll
    for (u32 k = 0; k < STRETCH; k++)
        held[k] = neutral(), missing[k] = lane() * STRETCH + k < wanted;
    while (true) {
        // All the loads come before the first test, so that they share one trip.
        box_words<value> seen[STRETCH] = {};
#pragma unroll
        for (u32 k = 0; k < STRETCH; k++)
            if (missing[k])
                seen[k] = read_box<value>(own + k * 32 * BOX_STRIDE);
        bool any = false;
#pragma unroll
        for (u32 k = 0; k < STRETCH; k++) {
            missing[k] = missing[k] && open_box(seen[k], held[k], tag) != stage;
            any |= missing[k];
        }
        if (!__any_sync(ALL_LANES, any))
            return;
        back_off();
    }
}
