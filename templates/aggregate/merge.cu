// Merges the blocks' tables into the output, within the same launch.
//
// The grid has a block for each walker and each slice of WIDTH groups. A lone walker writes its results. Otherwise each
// block writes partial results to scratch, and the holders of the last tickets each merge a share of the groups. One
// may wait for the others only if it has seen that all tickets are drawn. If not, it leaves its share to the last.
// Small tables pass through boxes, which need no fence, and large ones through plain memory.
//@ include("aggregate/partials.cu")
//@ include("block/mailbox.cu")
//@ local spare_words = 65536 // (threads * geometry.min_blocks) * 9 // 16
//@ local has_pairs = problem.query.partial_bytes > 4 * #problem.query.aggregates
//@ local part_words = (has_pairs and 2 or 1) * (geometry.is_boxed and 2 or 1)

constexpr u32 WIDTH = $geometry.width;
constexpr bool IS_SLICED = $(geometry.width < problem.most_groups), IS_BOXED = $geometry.is_boxed;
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

__shared__ ticket held_ticket;

struct table_merge {
    const table_args &args;
    u32 walker, walkers;
    u32 first_group, groups; // of this block's slice
    u64 drawn = 0;

    DEVICE explicit table_merge(const table_args &given) : args(given) {
        const u32 slices = IS_SLICED ? (group_count(args) + WIDTH - 1) / WIDTH : 1;
        walker = blockIdx.x / slices, walkers = gridDim.x / slices;
        first_group = blockIdx.x % slices * WIDTH;
        groups = IS_SLICED ? min(group_count(args) - first_group, WIDTH) : group_count(args);
    }

    // Every thread calls this after enter_kernel(),
    DEVICE void start() {
        if (walkers > 1 && threadIdx.x == 0)
            drawn = draw_ticket(args.scratch);
    }

    // and this once it has added its rows. After a barrier, the threads of `read(deliver)` must between them call
    // `deliver(aggregate, group, total)` for each aggregate and each group of the slice.
    template <class Read> DEVICE void finish(Read read) const {
        if (walkers > 1 && threadIdx.x == 0)
            held_ticket = read_ticket(args.scratch, drawn, gridDim.x);
        __syncthreads();
        if (walkers == 1)
            return read(
                [&](auto aggregate, u32 group, auto total) { write_result(aggregate, first_group + group, total); });
        const u32 staged_tag = held_ticket.tag + 1;
        read([&](auto aggregate, u32 group, auto total) {
            const typename decltype(aggregate)::operand partial = total;
            auto *to = partials_of(aggregate) + ((u64)walker * group_count(args) + first_group) + group;
            //@ if geometry.is_boxed then
            post(to->words, partial, staged_tag);
            //@ else
            *to = partial;
            //@ end
        });
        merge();
    }

  private:
    DEVICE void merge() const {
        const table_joiner join(walkers, group_count(args));
        const u32 turns = join.turns() * AGGREGATES, own = gridDim.x - 1 - held_ticket.number;
        const u32 shares = turns <= WARPS ? 1 : min(min((turns + 3) / 4, gridDim.x), (u32)$device.sm_count);
        if (IS_BOXED && own >= shares)
            return;
        const bool leaves = __syncthreads_or(threadIdx.x == 0 && own > 0 && own < shares && !are_all_drawn());
        if (threadIdx.x == 0)
            report(own, leaves);
        if (own >= shares || leaves)
            return;
        if (!IS_BOXED)
            await_reports(0, gridDim.x);
#pragma unroll 1
        for (u32 share = own;;) {
            merge_share(join, share, shares);
            if (own > 0 || shares == 1 || (share == 0 && !await_reports(1, shares)))
                return;
            do
                share++;
            while (share < shares && !(ptx_load_relaxed(mailbox_words(args.scratch) + share) & 1));
            if (share == shares)
                return;
        }
    }

    template <class Aggregate> DEVICE typename partials_for<Aggregate>::place *partials_of(const Aggregate &) const {
        const u64 before = ((u64)walkers * group_count(args) + 15) / 16 * 16 * Aggregate::PARTIAL_AT;
        u8 *first = IS_BOXED ? (u8 *)(mailbox_words(args.scratch) + (gridDim.x + 1) / 2 * 2) + 2 * before
                             : (u8 *)args.scratch.plain + before;
        return (typename partials_for<Aggregate>::place *)first;
    }

    DEVICE bool are_all_drawn() const {
#pragma unroll 1
        for (u32 tries = 0; tries < 4; tries++) {
            const u64 counter = ptx_load_relaxed(args.scratch.tagged);
            if (counter >> 32 != drawn >> 32 || (u32)counter == gridDim.x)
                return true;
        }
        return false;
    }

    // A report says that a block's partial results are written, and in its lowest bit, whether it leaves its share.
    DEVICE void report(u32 own, bool leaves) const {
        const u64 word = (u64)(held_ticket.tag + 1) << 32 | leaves;
        if (IS_BOXED)
            ptx_store_relaxed(mailbox_words(args.scratch) + own, word);
        else
            ptx_store_release(mailbox_words(args.scratch) + own, word);
    }

    // Gives whether any of them leaves its share.
    DEVICE bool await_reports(u32 first, u32 end) const {
        u64 words = 0;
#pragma unroll 1
        for (u32 k = first + threadIdx.x; k < end; k += THREADS) {
            u64 word;
            do
                word = ptx_load_acquire(mailbox_words(args.scratch) + k);
            while (word >> 32 != held_ticket.tag + 1);
            words |= word;
        }
        return __syncthreads_or(words & 1);
    }

    DEVICE void merge_share(const table_joiner &join, u32 share, u32 shares) const {
        u32 turn = warp() * shares + share;
        each_aggregate(args, [&](auto aggregate) {
            const partials_for<decltype(aggregate)> partials = {$(geometry.is_boxed and "held_ticket.tag + 1" or "")};
#pragma unroll 1
            for (; turn < join.turns(); turn += WARPS * shares)
                join.join(aggregate, partials, partials_of(aggregate), group_count(args), turn, 0);
            turn -= join.turns();
        });
    }
};
