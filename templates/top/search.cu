// The search for the entries at some ranks. Each rank has a window of top/window.cu, and every pass over the segment
// narrows them all, until their entries are few enough to list and sort.
//@ include("top/crew.cu")
//@ include("top/window.cu")
//@ include("top/finish.cu")
//@ include("top/leaves.cu")

struct search {
    window windows[RANKS];
    position places[RANKS];
    entry last;     // compact.cu's: the entry that was found, or else NO_ENTRY
    u32 has_leaves; // a pass has filled the notes of top/leaves.cu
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
    position part_counts[$(problem.ranks and 1 or "LIST")]; // compact.cu's
    search published;
};

static_assert(sizeof(giant_zeroed) <= $geometry.giant_zeroed && sizeof(giant_plain) <= $geometry.giant_plain);

// A window with no entries stands for a rank that is unused or outside the segment. For wt_kth, a window of one ordinal
// also needs no more passes, unless items of different bits share that ordinal.
DEVICE bool is_settled(const window &own) {
    return !own.inside || ($(problem.ranks ~= nil) && own.least == own.most && !is_shared(own.least));
}

// What a pass does, as each warp works it out. Lane r holds what belongs to rank r. Two windows are identical or
// disjoint. The distinct ones are numbered in sorted order, and that slot picks a window's share of the bins.
struct pass_plan {
    u32 open, leaders; // a bit for each rank that is not settled, and for the first rank of each window
    u32 slot = 0;
    position skipped = 0, total = 0; // the entries of the windows before this one, and of all
    position first, last;            // the vectors that any covers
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
        first = RANKS > 1 ? warp_least(is_open ? own.first : ~(position)0) : own.first;
        last = RANKS > 1 ? warp_greatest(is_open ? own.last : 0) : own.last;
        bin_bits = BIN_BITS - (RANKS > 1 ? bit_width(max((u32)__popc(leaders), 1u) - 1) : 0);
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

// A part's share of the vectors from `first` to `last`.
DEVICE view part_of(const extent &all, position first, position last, u32 part, u32 parts) {
    const position vectors = last + 1 - first;
    const position each = parts > 1 ? ceil_div(vectors, 32 * parts) * 32 : vectors;
    const position skipped = min(part * each, vectors);
    return {all, first + skipped, min(each, vectors - skipped)};
}

struct searcher {
    task job;
    extent all;
    search &state;
    giant_zeroed *zeroed = nullptr; // for a segment of several parts
    giant_plain *plain = nullptr;
    leaf_notes leaves;

    // The segment may be shorter than the host knew, and so leave this block no part. Thread r gives rank r's place.
    DEVICE searcher(const top_args &args, const task &given, search &shared, i64 place)
        : job(given), all(extent_of(given.own)), state(shared) {
        job.parts = max(min(ceil_div(job.own.length, LEAST_PART), (position)min(job.parts, LIST)), (position)1);
        if (job.parts > 1) {
            zeroed = &zeroed_of<giant_zeroed>(args, job);
            plain = (giant_plain *)args.scratch.plain + job.giant;
        }
        leaves = {args, job.own};
        if (threadIdx.x == 0)
            state.has_leaves = false;
        if (threadIdx.x < RANKS) {
            const position inside = (u64)place < job.own.length ? job.own.length : 0;
            state.windows[threadIdx.x] = {BEST_ORDINAL, WORST_ORDINAL, 0, last_vector(), 0, inside};
            state.places[threadIdx.x] = place;
        }
    }

    DEVICE position last_vector() const {
        return (max(all.end, (position)1) - 1) / PACK_ITEMS;
    }

    template <class Work, class Finish> DEVICE void run(Work each_part, Finish each_pass) const {
        if (job.part >= job.parts)
            return;
        // While the block waits for its ticket, prefetch the giant's scratch, and a part that some block will get.
        if (zeroed && job.part < 2)
            for (u32 at = 64 * threadIdx.x; at < (job.part ? sizeof *plain : sizeof *zeroed); at += 64 * THREADS)
                ptx_prefetch((job.part ? (const u8 *)plain : (const u8 *)zeroed) + at);
        const view likely = part_of(all, 0, last_vector(), job.part, job.parts);
        if (const position vector = 4 * threadIdx.x + 1; vector < likely.vectors)
            ptx_prefetch(all.items + (likely.start + vector) * PACK_ITEMS);
        run_passes(job, zeroed ? &zeroed->crew : nullptr, state, plain ? &plain->published : nullptr, each_part,
                   each_pass);
    }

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

    // A walk that may leave out items which are worse than all of the windows'.
    template <class Visit> DEVICE void walk(const view &of, Visit visit) const {
        //@ if problem.ranks then
        walker{of}.walk(visit);
        //@ else
        leaves.each_view(of, state.has_leaves, state.windows[0].most,
                         [&](const view &some) { walker{some}.walk(visit); });
        //@ end
    }

    // Lists the view's entries that lie in any window, and calls see(batch) for each batch.
    template <class See> DEVICE void list_part(const pass_plan &plan, const view &of, See see) const {
        __shared__ u32 listed;
        if (threadIdx.x == 0)
            listed = 0;
        __syncthreads();
        walk(of, [&](const batch &mine) {
            u32 chosen = 0;
            plan.each(plan.leaders, [&](u32 rank, u32, position) { chosen |= state.windows[rank].chosen(mine); });
            mine.add_to_list(chosen, list(), LIST, zeroed ? &zeroed->listed : &listed);
            see(mine);
        });
    }

    DEVICE void count_part(const pass_plan &plan, u32 part) const {
        const view of = part_of(all, plan.first, plan.last, part, job.parts);
        clear_bins(bins());
        if (threadIdx.x < RANKS)
            seen()[threadIdx.x] = {};
        __syncthreads();
        ordinal_range range = {}; // lane s has slot s's
        const window only = state.windows[0];
        const bool is_first = !state.has_leaves;
        walk(of, [&](const batch &mine) {
            if (is_first)
                leaves.note(mine);
            plan.each(plan.leaders, [&](u32 rank, u32 slot, position) {
                const window own = RANKS > 1 ? state.windows[rank] : only;
                const ordinal_range more = own.count(mine, bins() + (slot << plan.bin_bits), plan.bin_bits);
                if (lane() == slot)
                    range.widen(more);
            });
        });
        if (lane() < RANKS)
            range.join_into(seen()[lane()]);
        if (!zeroed)
            return;
        __syncthreads();
        u32 counts[THREAD_BINS];
#pragma unroll
        for (u32 k = 0; k < THREAD_BINS; k++)
            counts[k] = bins()[threadIdx.x + k * THREADS];
#pragma unroll
        for (u32 k = 0; k < THREAD_BINS; k++)
            if (counts[k])
                atomicAdd(zeroed->bins + threadIdx.x + k * THREADS, (position)counts[k]);
        if (threadIdx.x < RANKS)
            seen()[threadIdx.x].join_into(zeroed->seen[threadIdx.x]);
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
        if (threadIdx.x == 0)
            state.has_leaves = true;
        plan.each(plan.open, [&](u32 rank, u32 slot, position skipped) {
            counted.find(skipped + wt::shuffle(own_place, rank), [&](u32 bin, position before, position in_bin) {
                state.windows[rank].narrow(bin - (slot << plan.bin_bits), plan.bin_bits, before - skipped, in_bin,
                                           seen()[slot]);
            });
        });
        __syncthreads();
    }

    // Ends a pass, and says whether another is needed. After a pass that lists, it has called found(rank, entry) for
    // the open ranks, and passed(entry) for each entry after the first rank's.
    template <class Found, class Passed> DEVICE bool finish(Found found, Passed passed) const {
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
        sort_listed(all.items, list(), plan.total, plan.total, [&](u32 place, const entry &one) {
            for (u32 rank = 0; rank < RANKS; rank++)
                if (place == listed_places[rank])
                    found(rank, one);
            if (place > listed_places[0])
                passed(one);
        });
        return false;
    }
};
