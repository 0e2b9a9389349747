// The items at some ranks. Each rank has a window, and every pass over the segment narrows them all, until their
// entries are few enough to list and sort.
//@ include("top/crew.cu")
//@ include("top/window.cu")
//@ include("top/finish.cu")

struct search {
    window windows[RANKS];
    position places[RANKS];
};

// What the parts of a giant add up. The last of them reads it and zeroes it.
struct alignas(16) giant_zeroed {
    position bins[BINS];
    ordinal_range seen[RANKS];
    crew_words crew;
    u32 listed;
};

struct giant_plain {
    position list[LIST];
    search published;
};

static_assert(sizeof(giant_zeroed) <= $geometry.giant_zeroed && sizeof(giant_plain) <= $geometry.giant_plain);

// A window of one ordinal gives the item, unless several have that ordinal. One of no entries stands for no rank.
DEVICE bool is_settled(const window &own) {
    return !own.inside || (own.least == own.most && !is_shared(own.least));
}

// What a pass does, as each warp works it out. Lane r holds what belongs to rank r. Two windows are the same or apart,
// and the distinct ones, in their order, have slots.
struct pass_plan {
    u32 open, leaders; // a bit for each rank that is not settled, and for the first rank of each window
    u32 slot = 0;
    position skipped = 0, total = 0; // the entries of the windows before this one, and of all
    position first, last;            // the positions that any covers
    u32 bin_bits;
    bool lists;

    DEVICE pass_plan(const search &state, position length) {
        const window own = state.windows[lane() % RANKS];
        const bool is_open = lane() < RANKS && !is_settled(own);
        open = leaders = __ballot_sync(ALL_LANES, is_open);
        for (u32 rest = open; rest;) {
            const u32 rank = RANKS > 1 ? __ffs(rest) - 1 : 0;
            const window &other = state.windows[rank];
            const u32 same = RANKS > 1 ? __ballot_sync(ALL_LANES, is_open && own.before == other.before) : 1;
            leaders &= ~same | 1 << rank;
            rest &= ~same;
            total += other.inside;
            if (other.before < own.before)
                slot++, skipped += other.inside;
        }
        first = RANKS > 1 ? warp_min(is_open ? own.first : ~(position)0) : own.first;
        last = RANKS > 1 ? warp_max(is_open ? own.last : 0) : own.last;
        bin_bits = BIN_BITS - (RANKS > 1 ? bit_length(max(__popc(leaders), 1) - 1) : 0);
        // Another pass over a short segment costs less than a long sort.
        lists = total <= min(max(length / 32, (position)128), (position)LIST);
    }

    // The whole warp calls use(rank, slot, entries before its window) for each of some ranks.
    template <class Use> DEVICE void each(u32 ranks, Use use) const {
        if (RANKS == 1 && ranks)
            use(0, 0, 0);
        for (; RANKS > 1 && ranks; ranks &= ranks - 1)
            use(__ffs(ranks) - 1, wt::shuffle(slot, __ffs(ranks) - 1), wt::shuffle(skipped, __ffs(ranks) - 1));
    }
};

DEVICE view part_of(const extent &all, position first, position last, u32 part, u32 parts) {
    const position start = first / PACK_ITEMS, vectors = last / PACK_ITEMS + 1 - start;
    const position each = parts > 1 ? divide_up<position>(vectors, 32 * parts) * 32 : vectors;
    const position skipped = min(part * each, vectors);
    return {all, start + skipped, min(each, vectors - skipped)};
}

struct searcher {
    const task &job;
    extent all;
    search &state;
    giant_zeroed *zeroed; // null for a segment of one part
    giant_plain *plain;

    static DEVICE u32 *bins() {
        return (u32 *)work_room();
    }

    static DEVICE ordinal_range *seen() {
        __shared__ ordinal_range ranges[RANKS];
        return ranges;
    }

    DEVICE position *list() const {
        return zeroed ? plain->list : final_list();
    }

    DEVICE void list_part(const pass_plan &plan, const view &of) const {
        __shared__ u32 listed;
        if (threadIdx.x == 0)
            listed = 0;
        __syncthreads();
        walk(of, [&](const batch &mine) {
            const batch_ordinals ordinals(mine);
            u32 chosen = 0;
            plan.each(plan.leaders,
                      [&](u32 rank, u32, position) { chosen |= state.windows[rank].chosen(of, mine, ordinals); });
            list_chosen(of, mine, chosen, list(), LIST, zeroed ? &zeroed->listed : &listed);
        });
    }

    DEVICE void count_part(const pass_plan &plan, const view &of) const {
        clear_bins(bins());
        if (threadIdx.x < RANKS)
            seen()[threadIdx.x] = {};
        __syncthreads();
        ordinal_range range = {}; // lane s has slot s's
        const window only = state.windows[0];
        walk(of, [&](const batch &mine) {
            const batch_ordinals ordinals(mine);
            plan.each(plan.leaders, [&](u32 rank, u32 slot, position) {
                const window own = RANKS > 1 ? state.windows[rank] : only;
                const ordinal_range more =
                    own.count(of, mine, ordinals, bins() + (slot << plan.bin_bits), plan.bin_bits);
                if (lane() == slot)
                    range.widen(more);
            });
        });
        if (lane() < RANKS)
            range.join_into(seen()[lane()]);
        if (!zeroed)
            return;
        __syncthreads();
        for (u32 bin = threadIdx.x; bin < BINS; bin += THREADS)
            if (bins()[bin])
                atomicAdd(zeroed->bins + bin, (position)bins()[bin]);
        if (threadIdx.x < RANKS)
            seen()[threadIdx.x].join_into(zeroed->seen[threadIdx.x]);
    }

    DEVICE void work(u32 part) const {
        const pass_plan plan(state, job.own.length);
        if (!plan.open)
            return;
        const view of = part_of(all, plan.first, plan.last, part, job.parts);
        if (plan.lists)
            list_part(plan, of);
        else
            count_part(plan, of);
    }

    DEVICE void narrow(const pass_plan &plan) const {
        scanned_bins<position> counted;
        if (zeroed) {
            auto &mine = ((decltype(counted.counts) *)zeroed->bins)[threadIdx.x];
            counted.counts = mine;
            mine = {};
            if (threadIdx.x < RANKS) {
                seen()[threadIdx.x] = zeroed->seen[threadIdx.x];
                zeroed->seen[threadIdx.x] = {};
            }
        } else {
            counted.take(bins());
        }
        const position own_place = state.places[lane() % RANKS] - state.windows[lane() % RANKS].before;
        counted.scan();
        plan.each(plan.open, [&](u32 rank, u32 slot, position skipped) {
            counted.find(skipped + wt::shuffle(own_place, rank), [&](u32 bin, position before, position in_bin) {
                state.windows[rank].narrow(bin - (slot << plan.bin_bits), plan.bin_bits, before - skipped, in_bin,
                                           seen()[slot]);
            });
        });
        __syncthreads();
    }

    // Ends a pass, and says whether another is needed. If not, it has called found(rank, entry) for the open ranks.
    template <class Found> DEVICE bool finish(Found found) const {
        __shared__ u32 listed_places[RANKS];
        const pass_plan plan(state, job.own.length);
        if (!plan.lists) {
            narrow(plan);
            return __any_sync(ALL_LANES, !is_settled(state.windows[lane() % RANKS]));
        }
        if (threadIdx.x < RANKS)
            listed_places[lane()] =
                plan.open >> lane() & 1 ? plan.skipped + state.places[lane()] - state.windows[lane()].before : ~0u;
        if (zeroed && threadIdx.x == 0)
            zeroed->listed = 0;
        sort_listed(all.items, list(), plan.total, [&](u32 place, const entry &one) {
            for (u32 rank = 0; rank < RANKS; rank++)
                if (place == listed_places[rank])
                    found(rank, one);
        });
        return false;
    }
};

DEVICE void block_task(const top_args &args, item_bits *, task job) {
    __shared__ search state;
    const segment &own = job.own;
    job.parts = max(min((position)job.parts, own.length / LEAST_PART), (position)1);
    if (job.part >= job.parts)
        return;
    const bool is_giant = job.parts > 1;
    const searcher seeker = {job, extent_of(own), state, is_giant ? &zeroed_of<giant_zeroed>(args, job) : nullptr,
                             is_giant ? (giant_plain *)args.scratch.plain + job.giant : nullptr};
    const u32 rank = threadIdx.x;
    const i64 place = rank < args.k ? place_of_rank(args, own, rank) : -1;
    if (rank < RANKS) {
        state.places[rank] = place;
        state.windows[rank] = {BEST_ORDINAL,
                               WORST_ORDINAL,
                               seeker.all.first,
                               seeker.all.end - 1,
                               0,
                               (u64)place < own.length ? own.length : 0};
    }

    const auto finish = [&] {
        if (seeker.finish([&](u32 which, const entry &one) { write_rank(args, own, which, seeker.all.items[one.at]); }))
            return true;
        if (rank < args.k && is_settled(state.windows[rank]))
            write_rank(args, own, rank,
                       state.windows[rank].inside ? bits_of(state.windows[rank].least) : item_outside(place));
        return false;
    };
    run_passes(
        job, is_giant ? &seeker.zeroed->crew : nullptr, state, is_giant ? &seeker.plain->published : nullptr,
        [&](u32 part) { seeker.work(part); }, finish);
}
//@ include("top/tasks.cu")
