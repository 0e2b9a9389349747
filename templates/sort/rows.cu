// The variant `network`: sort/short.cu on rows that fit a team of threads, or on a whole array that does.
//@ include("sort/short.cu")

constexpr u32 WIDTH_BITS = $geometry.width_bits, BLOCK_ROWS = THREADS * RUN >> WIDTH_BITS;

KERNEL wt_sort(const sort_args args) {
    short_room &room = shared_room<short_room, $geometry.shared.short>();
    enter_kernel();
    const u32 length = (u32)args.length;
    const u64 count = item_count(args), block_items = BLOCK_ROWS * length;
    for (u64 first = blockIdx.x * block_items; first < count; first += gridDim.x * block_items) {
        const u32 rest = (u32)min(count - first, block_items);
        const auto row_at = [=](u32 row) {
            const u32 before = BLOCK_ROWS > 1 ? min(row * length, rest) : 0;
            return short_segment<u32>{before, min(rest - before, length)};
        };
        sort_short<(1u << WIDTH_BITS > 32 * RUN)>(advanced(input_of(args), first),
                                                  advanced<!HAS_PAYLOAD>(output_of(args), first), room, WIDTH_BITS,
                                                  rest == THREADS * RUN, row_at);
    }
}
