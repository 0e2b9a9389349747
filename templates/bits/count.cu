// Counts set bits: all those of the bytes that the range touches, less those of its end bytes that lie outside it.
//@ include("block/operator.cu")
//@ include("bits/args.h")
//@ include("block/walk.cu")
//@ include("block/grid_reduce.cu")

DEVICE u64 bytes_holding(const bits_args &args, u64 bits) {
    return bits ? (args.first_bit + bits + 7) / 8 : 0;
}

KERNEL wt_bits(const __grid_constant__ bits_args args) {
    input_args bytes = args.input;
    bytes.count = bytes_holding(args, args.input.count);
    prefetch_walk(bytes);
    enter_kernel();
    const u64 drawn = start_grid_reduce(args.scratch);
    const u64 bits = input_count(args.input), count = bytes_holding(args, bits);

    u32 first_byte = 0, last_byte = 0;
    if (blockIdx.x == 0 && threadIdx.x == THREADS - 1 && count)
        first_byte = *item_address(bytes, 0), last_byte = *item_address(bytes, count - 1);

    value total = 0;
    const auto count_pack = [&](const pack &items, u64) {
        total += __popc(items.words[0]) + __popc(items.words[1]) + __popc(items.words[2]) + __popc(items.words[3]);
    };
    walk(bytes, count, count_pack, [&](item byte, u64) { total += __popc(byte); });
    total -= __popc(first_byte & ((1u << args.first_bit) - 1));
    total -= __popc(last_byte >> ((args.first_bit + bits - 1) % 8 + 1));

    if (grid_reduce(args.scratch, drawn, total))
        *args.out = total;
}
