// Merges the blocks' tables into the output, within the same launch.
//
// The grid has a block for each walker and each slice of WIDTH groups. A lone walker writes its results. Otherwise each
// block writes partial results to scratch, and the last blocks to have started each merge a share of the groups. Small
// tables pass through boxes, which need no fence, and large ones through plain memory.
//@ include("aggregate/last_work.cu")
//@ include("aggregate/partials.cu")
//@ local spare_words = 65536 // (threads * geometry.min_blocks) * 9 // 16
//@ local has_pairs = problem.query.partial_bytes > 4 * #problem.query.aggregates
//@ local part_words = (has_pairs and 2 or 1) * (geometry.is_boxed and 2 or 1)

constexpr u32 WIDTH = $geometry.width;
constexpr bool IS_SLICED = $(geometry.width < problem.most_groups), IS_BOXED = $geometry.is_boxed;
//@ local values = problem.most_groups * #problem.query.aggregates
// A few values are spread over some warps, in larger teams.
constexpr u32 MOST_GROUP_BITS = $(math.min(math.max(math.floor(math.log(values / 8, 2)), 0), 5));
typedef joiner<$(math.min(spare_words // part_words, geometry.is_boxed and 9 or 17))> table_joiner;

template <class Operand> struct boxed_partials {
    typedef box_for<Operand> seen;
    struct place {
        u64 words[BOX_WORDS<Operand>];
    };
    u32 staged_tag;

    static DEVICE seen read(const place *from) {
        return seen::read(from->words);
    }

    DEVICE bool is_there(const seen &box) const {
        return !box.mismatch(staged_tag);
    }

    static DEVICE Operand contents(const seen &box) {
        return box.contents({});
    }
};

//@ local partials = geometry.is_boxed and "boxed_partials" or "plain_partials"
template <class Aggregate> using partials_for = $partials<typename Aggregate::operand>;

struct table_merge {
    const table_args &args;
    last_work merging;
    u32 walker, walkers;
    u32 first_group, groups; // of this block's slice

    DEVICE explicit table_merge(const table_args &given) : args(given), merging{given.scratch} {
        const u32 slices = IS_SLICED ? (group_count(args) + WIDTH - 1) / WIDTH : 1;
        walker = blockIdx.x / slices, walkers = gridDim.x / slices;
        first_group = blockIdx.x % slices * WIDTH;
        groups = IS_SLICED ? min(group_count(args) - first_group, WIDTH) : group_count(args);
    }

    // Every thread calls this after enter_kernel(),
    DEVICE void start() {
        if (walkers == 1)
            return;
        merging.draw();
        // A box that is polled before it is posted would otherwise have to come from memory.
        if (IS_BOXED && threadIdx.x < (groups + 7) / 8)
            each_aggregate(args, [&](auto aggregate) {
                ptx_prefetch(partials_of(aggregate) + ((u64)walker * stride() + first_group) + 8 * threadIdx.x);
            });
    }

    // and this once it has added its rows. After a barrier, the threads of `read(deliver)` must between them call
    // `deliver(aggregate, group, totals, count)` for each aggregate and all the groups of the slice.
    template <class Read> DEVICE void finish(Read read) const {
        if (walkers > 1)
            merging.read();
        __syncthreads();
        read([&](auto aggregate, u32 group, const auto &totals, u32 count) {
            if (walkers == 1)
                return write_results(aggregate, first_group + group, totals, count);
            auto *to = partials_of(aggregate) + ((u64)walker * stride() + first_group) + group;
            //@ if geometry.is_boxed then
#pragma unroll
            for (u32 k = 0; k < sizeof totals / sizeof *totals; k++)
                if (k < count)
                    post(to[k].words, (typename decltype(aggregate)::operand)totals[k], held_ticket.tag + 1);
            //@ else
            write_partials(to, totals, count);
            //@ end
        });
        if (walkers > 1)
            merge();
    }

  private:
    DEVICE u32 stride() const {
        return (group_count(args) + 3) / 4 * 4;
    }

    template <class Aggregate> DEVICE typename partials_for<Aggregate>::place *partials_of(const Aggregate &) const {
        const u64 before = (u64)walkers * stride() * Aggregate::PARTIAL_AT;
        u8 *first = IS_BOXED ? (u8 *)(mailbox_words(args.scratch) + (gridDim.x + 1) / 2 * 2) + 2 * before
                             : (u8 *)args.scratch.plain + before;
        return (typename partials_for<Aggregate>::place *)first;
    }

    // One block is quicker alone while the partial results are few.
    DEVICE void merge() const {
        const u32 all = group_count(args);
        const table_joiner join(walkers, all, MOST_GROUP_BITS);
        const u32 turns = join.turns() * AGGREGATES;
        const bool are_few = turns <= WARPS && walkers * all * AGGREGATES <= 4096;
        const u32 shares = are_few ? 1 : min(min((turns + 3) / 4, gridDim.x), (u32)$device.sm_count);
        merging.share_out<!IS_BOXED>(shares, [&](u32 share) {
            u32 turn = warp() * shares + share;
            each_aggregate(args, [&](auto aggregate) {
                const partials_for<decltype(aggregate)> partials = {
                    $(geometry.is_boxed and "held_ticket.tag + 1" or "")};
#pragma unroll 1
                for (; turn < join.turns(); turn += WARPS * shares)
                    join.join(aggregate, partials, partials_of(aggregate), stride(), turn, 0);
                turn -= join.turns();
            });
        });
    }
};
