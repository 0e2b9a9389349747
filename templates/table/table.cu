// Select and partition of whole rows: each warp tests the rows of its part, the tile layer counts the rows before them,
// and the warp moves every column.
//@ include("select/progress.cu")
//@ include("block/tiles.cu")
//@ include("block/columns.cu")
//@ include("table/args.h")
//@ include("table/test.cu")

constexpr u32 OUTPUTS = $problem.outputs;
constexpr bool FROM_THE_BACK = $(problem.rejects == "back");

struct both_args {
    const scratch_args &scratch;
    const input_args &input;
    const select_args &select;
    const table_args &table;
};

//@ include(fetch == "direct" and "table/direct.cu" or "table/listed.cu")
//@ include("block/tiles/" .. policy.variant .. ".cu")

KERNEL wt_table(const __grid_constant__ select_args args, const __grid_constant__ table_args table) {
    run_tiles<job>(both_args{args.scratch, args.input, args, table});
}
