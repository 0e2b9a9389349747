// Scans of segments, and the reduce by keys, as a job for any driver of block/tiles.cu. All need a prefix from the
// parts before: the open segment's items so far, and for the reduce also how many segments have ended.
//@ include(problem.by == "keys" and "segments/keys.cu" or "segments/starts.cu")

constexpr u32 HEADS_AT = $geometry.part.heads_at; // where in a part's room the keys or the head flags lie

struct segments_job {
    const segments_args &args;
    u64 count;
    initial_value start;

    struct kept {
        value before; // the part's earlier runs
        u32 heads;
    };

    DEVICE segments_job(const segments_args &given) : args(given), count(input_count(given.input)), start(given.init) {}

    template <class Loader>
    static DEVICE void stage(Loader &loader, const segments_args &args, u64 count, const part &at) {
        stage_heads(loader, args, count, at, at.room + HEADS_AT);
        if (HAS_ITEMS)
            loader.template load<PART_ITEMS * sizeof(item)>(at.room, args.input.items, count * sizeof(item),
                                                            at.first * sizeof(item), at.items * sizeof(item));
    }

    DEVICE run own_run(const part &at, u32 heads) const {
        return run(args.input, at.room, at.first, at.items, heads);
    }

    DEVICE value reduce(const part &at, kept &state) const {
        state.heads = find_heads(args, count, at, at.room + HEADS_AT);
        map_part(args.input, at.room, at.first, at.items);
        const value through = warp_scan(own_run(at, state.heads).fold());
        state.before = before_lane(through);
        return through;
    }

    DEVICE inner::value open_segment(const value &prefix, const kept &state) const {
        return inner::combine(start.init, combine(prefix, state.before).open);
    }

    //@ if problem.scans then
    DEVICE void finish(const part &at, const kept &state, const value &prefix) const {
        run_of<RUN_ITEMS * sizeof(result)> results = {};
        own_run(at, state.heads)
            .walk(open_segment(prefix, state), start.init, [&](u32 k, const auto &before, const auto &through) {
                //@ if problem.exclusive then
                put_element(results.words, k, state.heads >> k & 1 ? start.empty : inner::lower(before));
                //@ else
                put_element(results.words, k, inner::lower(through));
                //@ end
            });
        __syncwarp();
        store_words(at.room + lane() * RUN_ITEMS * sizeof(result), results);
        store_staged((result *)args.out + at.first, at.room, at.items * sizeof(result));
    }
    //@ else
    // The keys of the segments that end in the part are packed where its keys were. So are single results.
    DEVICE void finish(const part &at, const kept &state, const value &prefix) const {
        const u32 slot = state.before.heads, ended = shuffle(slot + __popc(state.heads), 31);
        if (at.last && lane() == 0 && args.out_count)
            *args.out_count = prefix.heads + ended;
        if (!ended)
            return;

        //@ if problem.operator.indexed or problem.operator.outputs then
        position segment = prefix.heads + slot;
        own_run(at, state.heads)
            .walk(combine(prefix, state.before).open, inner::neutral(), [&](u32 k, const auto &, const auto &through) {
                if (state.heads >> k & 2)
                    write_result(args, segment++, through);
            });
        //@ else
        result *out = (result *)args.out + prefix.heads, *packed = (result *)staged(at.room, out), *to = packed + slot;
        const run own = own_run(at, state.heads);
        __syncwarp();
        own.walk(open_segment(prefix, state), start.init, [&](u32 k, const auto &, const auto &through) {
            if (state.heads >> k & 2)
                *to++ = inner::lower(through);
        });
        store_staged(out, (const u8 *)packed, ended * sizeof(result));
        //@ end
        //@ if problem.out_keys then
        write_keys(at.room + HEADS_AT, (key_bits *)args.out_keys + prefix.heads, state.heads, slot, ended);
        //@ end
    }

    DEVICE void write_keys(u8 *room, key_bits *out, u32 heads, u32 slot, u32 ended) const {
        const key_run keys = load_keys(own_keys(args, room));
        key_bits *packed = (key_bits *)staged(room, out), *to = packed + slot;
        __syncwarp();
#pragma unroll
        for (u32 k = 0; k < RUN_ITEMS; k++)
            if (heads >> k & 2)
                *to++ = element_in<key_bits>(keys.words, k);
        store_staged(out, (const u8 *)packed, ended * sizeof(key_bits));
    }
    //@ end
};
//@ include("block/tiles/" .. policy.variant .. ".cu")

KERNEL $(problem.width and "wt_axes" or "wt_segments")(const __grid_constant__ segments_args args) {
    open_operator(args.input);
    run_tiles<segments_job>(args);
}
