// Writes a reduce's result.
//@ include("block/outputs.cu")
//@ include("reduce/args.h")

DEVICE void write_result(const reduce_args &args, u64 count, const value &total) {
    const outputs to = {args.input, args.out, args.out_index, args.init, $(problem.init ~= nil), args.ddof};
    to.write(0, total, count > 0, 0, [](u64 index) { return index; });
}
