// Select, partition, unique and bit indices: each warp flags the items of its part that it keeps, the tile layer adds
// up the counts of the parts before it, and the warp writes its outputs from there on. The policy's `fetch` picks the
// job. A part's room is its shared memory, which gen/selection.lua lays out. `args.marks` is the call's flags or mask.
//@ include("select/progress.cu")
//@ include("block/tiles.cu")
//@ include((fetch == "staged" or fetch == "direct") and "select/" .. fetch .. ".cu" or "select/sparse.cu")
//@ include("block/tiles/" .. policy.variant .. ".cu")

KERNEL $problem.kernel(const __grid_constant__ select_args args) {
    run_tiles<job>(args);
}
