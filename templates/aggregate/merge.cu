// Merges the blocks' tables into the output, for private.cu and shared.cu.
//
// A walker reads a share of the rows, and a slice is up to WIDTH of the groups. The grid has a block for each walker,
// along x, and each slice, along y. A lone walker writes its results. Otherwise each block writes partial results to
// scratch, and a second kernel joins them. Few partial results go in boxes instead, to the last block to have started.
// Walkers that are one cluster use inbox.cu.
//@ include("block/mailbox.cu")
//@ include("aggregate/partials.cu")

constexpr u32 WIDTH = $geometry.width, JOIN_SPAN = $geometry.join_span, JOIN_BATCH = $geometry.join_batch;
constexpr bool IS_SLICED = $geometry.is_sliced, IS_BOXED = $geometry.is_boxed;
//@ if cluster > 1 then include("aggregate/inbox.cu") end

template <class Operand> struct boxed_partials {
    u64 *first;
    u32 staged_tag;

    DEVICE u64 *box(u64 place) const {
        return first + place * BOX_WORDS<Operand>;
    }

    DEVICE void skip(u64 places) {
        first = box(places);
    }

    DEVICE box_for<Operand> read() const {
        return box_for<Operand>::read(first);
    }

    DEVICE bool is_there(const box_for<Operand> &seen) const {
        return !seen.mismatch(staged_tag);
    }

    static DEVICE Operand contents(const box_for<Operand> &seen) {
        return seen.contents({});
    }
};

// A lone walker's slices are ranges of the groups, which it writes in vectors. Otherwise the groups are dealt to the
// slices in turn, so that a busy range is shared out.
constexpr bool ARE_DEALT = IS_SLICED && $(blocks_per_sm > 0);

DEVICE u32 slice_number() {
    return IS_SLICED ? blockIdx.y : 0;
}

DEVICE group_range own_slice(const table_args &args) {
    const u32 slice = slice_number();
    if (ARE_DEALT)
        return group_range::every(gridDim.y, slice, group_count(args));
    return {slice * WIDTH, 1, IS_SLICED ? min(group_count(args) - slice * WIDTH, WIDTH) : group_count(args)};
}

// Boxes that share a line with another block's slow each other down.
constexpr u32 BOXES_STRIDE = JOIN_SPAN < 16 ? 16 : JOIN_SPAN;

template <class Aggregate> DEVICE auto boxes_of(const Aggregate &aggregate, u32 tag) {
    const u32 before = gridDim.x * BOXES_STRIDE * (Aggregate::PARTIAL_AT / 4);
    return boxed_partials<typename Aggregate::operand>{mailbox_words(aggregate.args.scratch) + before, tag + 1};
}

// Plain scratch has, for each slice, aggregate and walker, the results of up to `stride` groups.
struct partials_layout {
    u32 stride, walkers;

    template <class Aggregate> DEVICE typename Aggregate::operand *of(const Aggregate &aggregate, u32 walker) const {
        const u32 before = slice_number() * $problem.query.partial_bytes + Aggregate::PARTIAL_AT;
        return (typename Aggregate::operand *)((u8 *)aggregate.args.scratch.plain + (u64)walkers * stride * before) +
               (u64)walker * stride;
    }
};

struct table_merge {
    const table_args &args;
    partials_layout partials;
    group_range slice = own_slice(args);
    u64 drawn = 0;

    // Every thread calls this after enter_kernel().
    DEVICE void start() {
        //@ if cluster > 1 then
        if (gridDim.x == SENDERS)
            open_inbox(slice.count);
        //@ end
        if (!IS_BOXED || gridDim.x == 1)
            return;
        if (threadIdx.x == 0)
            drawn = draw_ticket(args.scratch);
        // A box that is polled before it is posted would otherwise have to come from memory.
        if (8 * threadIdx.x < slice.count)
            each_aggregate(args, [&](auto aggregate) {
                ptx_prefetch(boxes_of(aggregate, 0).box(blockIdx.x * BOXES_STRIDE + 8 * threadIdx.x));
            });
    }

    // Every thread calls this once it has added its rows. `has_met` says that the block has passed a barrier since
    // then. The threads of `read(deliver)` must between them call `deliver(aggregate, group, totals, count)` for each
    // aggregate and all the groups of the slice.
    template <class Read> DEVICE void finish(bool has_met, Read read) const {
        __shared__ ticket held;
        if (IS_BOXED && gridDim.x > 1 && threadIdx.x == 0)
            held = read_ticket(args.scratch, drawn, gridDim.x);
        if (IS_BOXED || !has_met)
            __syncthreads();
        //@ if cluster > 1 then
        const bool sends = gridDim.x == SENDERS;
        if (USUALLY(sends))
            ptx_cluster_wait();
        //@ end
        read([&](auto aggregate, u32 group, const auto &totals, u32 count) {
            const auto each_total = [&](auto visit) {
                each_below<sizeof totals / sizeof *totals>([&](u32 k) {
                    if (k < count)
                        visit(group + k, totals[k]);
                });
            };
            //@ if cluster > 1 then
            if (USUALLY(sends))
                return each_total([&](u32 place, auto total) { send_result(aggregate, place, total); });
            //@ end
            const bool is_alone = $(cluster == 1) && gridDim.x == 1;
            if (is_alone && ARE_DEALT)
                each_total([&](u32 place, auto total) {
                    write_results(aggregate, slice.first + place * slice.step, {total}, 1);
                });
            else if (is_alone)
                write_results(aggregate, slice.first + group, totals, count);
            else if constexpr (IS_BOXED)
                post(boxes_of(aggregate, 0).box(blockIdx.x * BOXES_STRIDE + group),
                     (typename decltype(aggregate)::operand)totals[0], held.tag + 1);
            else
                write_partials(partials.of(aggregate, blockIdx.x) + group, totals, count);
        });
        //@ if cluster > 1 then
        if (USUALLY(sends))
            join_inbox(args, slice);
        //@ end
        if constexpr (IS_BOXED)
            if (gridDim.x > 1 && held.number == gridDim.x - 1) {
                __syncthreads();
                join_partials<JOIN_SPAN, JOIN_BATCH>(
                    args, gridDim.x, BOXES_STRIDE, slice.count,
                    [&](auto aggregate) { return boxes_of(aggregate, held.tag); },
                    [](auto aggregate, u32 group, const auto &total) { write_results(aggregate, group, total, 1); });
            }
    }
};

// The body of the kernel that walks the rows. private.cu and shared.cu each define it.
DEVICE void aggregate_slice(const table_args &args, const partials_layout &partials);

//@ if geometry.is_boxed then
KERNEL wt_aggregate(const __grid_constant__ table_args args) {
    aggregate_slice(args, {});
}
//@ else
KERNEL wt_aggregate(const __grid_constant__ table_args args, u32 stride) {
    aggregate_slice(args, {stride, gridDim.x});
}

KERNEL wt_join(const __grid_constant__ table_args args, u32 stride, u32 walkers) {
    const partials_layout partials = {stride, walkers};
    const group_range slice = own_slice(args);
    const u32 first = blockIdx.x * JOIN_SPAN;
    enter_kernel();
    join_partials<JOIN_SPAN, JOIN_BATCH>(
        args, walkers, stride, max(slice.count, first) - first,
        [&](auto aggregate) { return plain_partials(partials.of(aggregate, 0) + first); },
        [&](auto aggregate, u32 group, const auto &total) {
            write_results(aggregate, slice.first + (first + group) * slice.step, total, 1);
        });
}
//@ end
