// The job for `fetch=staged`: all of a part's items go to shared memory. They are tested and compacted there before the
// part's prefix is known, so that only a copy is left to do once it is.
//@ include("select/compact.cu")
//@ local room = problem.room(policy)
//@ if room.bitmap then include("select/listed.cu") end

struct job {
    const select_args &args;
    u64 count;
    const item_test test;
    const compactor mover{};

    struct kept {
        run mine;
        u32 own, through, total; // the items that the lane keeps, with those of the lanes below it, and the warp's
        //@ if room.bitmap then
        listed_outputs listed;
        //@ end
    };

    DEVICE job(const select_args &args) : args(args), count(input_count(args.input)), test{args} {}

    // Unique also needs the item before the part. In place, an earlier part may overwrite that item first, but only if
    // every item up to it is kept, and then it writes the same value.
    static DEVICE u32 bytes_before(const part &at) {
        return $(problem.test == "unique") && at.first ? sizeof(item) : 0;
    }

    template <class Loader>
    static DEVICE void stage(Loader &loader, const select_args &args, u64 count, const part &at) {
        if (HAS_ITEMS)
            loader.template load<$room.item_bytes>(at.room + $room.lead, args.input.items, count * sizeof(item),
                                                   at.first * sizeof(item) - bytes_before(at),
                                                   at.items * sizeof(item) + bytes_before(at));
        stage_given(loader, args, count, at);
    }

    //@ if room.bitmap then
    static DEVICE void join_flags(u32 *bitmap, const run &mine) {
        for (u32 word = lane(); word < BITMAP_WORDS; word += 32)
            bitmap[word] = 0;
        __syncwarp();
#pragma unroll
        for (u32 k = 0; k < FLAG_WORDS; k++) {
            const u32 bit = lane() * RUN_ITEMS + 32 * k;
            const u32 low = mine.flags[k] << bit % 32, high = __funnelshift_l(mine.flags[k], 0, bit);
            if (low)
                atomicOr(bitmap + bit / 32, low);
            if (high)
                atomicOr(bitmap + bit / 32 + 1, high);
        }
        __syncwarp();
    }
    //@ end

    DEVICE void compact(const part &at, kept &state) const {
        //@ if not problem.no_items then
        __syncwarp();
        if (state.total || PARTITIONS)
            mover.compact(at.room, state.mine, state.own, state.through - state.own, state.total);
        //@ end
        //@ if room.bitmap then
        join_flags(bitmap_of(at), state.mine);
        u32 words[OWN_WORDS], flags = 0;
#pragma unroll
        for (u32 k = 0; k < OWN_WORDS; k++) {
            words[k] = lane() * OWN_WORDS + k < BITMAP_WORDS ? bitmap_of(at)[lane() * OWN_WORDS + k] : 0;
            flags += __popc(words[k]);
        }
        state.listed.prepare(args, at, words, count_through(flags), state.total);
        //@ end
    }

    DEVICE value reduce(const part &at, kept &state) const {
        const u8 *start = (const u8 *)args.input.items + (at.first * sizeof(item) - bytes_before(at));
        const run &mine = state.mine =
            test.load(at, (const item *)(staged(at.room + $room.lead, start) + bytes_before(at)));
        state.own = 0;
#pragma unroll
        for (u32 k = 0; k < FLAG_WORDS; k++)
            state.own += __popc(mine.flags[k]);
        state.through = count_through(state.own);
        state.total = shuffle(state.through, 31);
        //@ if room.held then
        compact(at, state);
        //@ end
        //@ if problem.lengths then
        tally last_index = 0;
#pragma unroll
        for (u32 k = 0; k < FLAG_WORDS; k++)
            if (mine.flags[k])
                last_index = at.first + lane() * RUN_ITEMS + 32 * k + 31 - __clz(mine.flags[k]);
        return {state.total, wt::scan_lanes(last_index, [](tally a, tally b) { return max(a, b); })};
        //@ else
        return state.total;
        //@ end
    }

    //@ if not room.held then
    DEVICE void arrange(const part &at, kept &state) const {
        compact(at, state);
    }
    //@ end

    DEVICE void finish(const part &at, const kept &state, const value &prefix) const {
        const u64 before = kept_by(prefix);
        if (at.last && lane() == 0 && args.out_count)
            *args.out_count = before + state.total;
        //@ if not problem.no_items then
        if ($(problem.rejects ~= "apart") || args.out)
            store_staged((item *)args.out + before, at.room, state.total * sizeof(item));
        //@ end
        //@ if problem.rejects then
        const u32 rejected = at.items - state.total;
        item *to = REVERSES ? (item *)args.out + (count - (at.first - before) - rejected)
                            : (item *)args.out_rejected + (at.first - before);
        store_staged(to, compactor::rejects(at, state.total), rejected * sizeof(item));
        //@ end
        //@ if room.bitmap then
        state.listed.write(args, at, state.total, prefix);
        //@ end
    }
};
