// The job for `fetch=gathered`: only a part's flags or mask go to shared memory, as bits. Items that are not kept are
// never loaded.
//@ include("select/given.cu")
//@ include("select/listed.cu")

//@ local streams = problem.test == "flags"

//@ if streams then
// Turns the part's flags into bits as they arrive, and leaves those in its room. Returns the place of the first.
DEVICE u32 stream_flags(const select_args &args, u64 count, const part &at) {
    constexpr u32 BATCH = $(vectors <= 3 and 2 * vectors or vectors);
    const cover span(args.marks, count, at.first, at.items);
    const uint4 *from = (const uint4 *)span.at(0) + lane();
    u16 *to = (u16 *)at.room + lane();
    const u32 vectors = (span.high - span.low) / 16;
    from += span.low / 16, to += span.low / 16;
#pragma unroll 1
    for (i32 left = vectors - lane(); left > 0; left -= 32 * BATCH, from += 32 * BATCH, to += 32 * BATCH) {
        uint4 loaded[BATCH];
#pragma unroll
        for (i32 k = 0; k < (i32)BATCH; k++)
            if (32 * k < left)
                loaded[k] = ptx_load_once(from + 32 * k);
#pragma unroll
        for (i32 k = 0; k < (i32)BATCH; k++)
            if (32 * k < left)
                to[32 * k] =
                    packed<1>::collect<0, 16>([&](u32 j) { return packed<1>::not_zero(to_words(loaded[k]).words[j]); });
    }
    if (RARELY(span.ragged && (span.low || span.high < span.end))) {
        const u32 place = lane() < 16 ? lane() : span.high + lane() - 16;
        const bool is_peeled = place >= span.start && place < (lane() < 16 ? min(span.low, span.end) : span.end);
        const u32 bits = __ballot_sync(ALL_LANES, is_peeled && *span.at(place));
        if (lane() == 16 || (lane() == 0 && span.low))
            ((u16 *)at.room)[place / 16] = bits >> lane();
    }
    __syncwarp();
    return span.start;
}
//@ end

struct job {
    const select_args &args;
    u64 count;

    struct kept {
        u32 words[OWN_WORDS];
        u32 through, total; // the flags up to the end of the lane's words, and the warp's
        listed_outputs listed;
    };

    DEVICE job(const select_args &args) : args(args), count(input_count(args.input)) {}

    template <class Loader>
    static DEVICE void stage(Loader &loader, const select_args &args, u64 count, const part &at) {
        // Prefetching the flags of long parts slows the loads of those that are running.
        if ($(not streams) || (Loader::PREFETCHES && $(vectors < 3)))
            stage_given(loader, args, count, at);
        else
            stage_validity(loader, args, count, at);
    }

    DEVICE value reduce(const part &at, kept &state) const {
        const u32 first = lane() * OWN_WORDS;
        u32(&words)[OWN_WORDS] = state.words, own = 0;
        //@ if streams then
        const u32 shift = stream_flags(args, count, at), *bits = (const u32 *)at.room + first;
#pragma unroll
        for (u32 k = 0; k < OWN_WORDS; k++)
            words[k] = __funnelshift_r(bits[k], bits[k + 1], shift);
        //@ else
#pragma unroll
        for (u32 k = 0; k < OWN_WORDS; k++)
            words[k] = given_flags<32>(args, at, 32 * (first + k));
        //@ end
        if ($(problem.nullable ~= nil) || at.items < PART_ITEMS)
#pragma unroll
            for (u32 k = 0; k < OWN_WORDS; k++)
                words[k] &= live_flags(args, at, 32 * (first + k), 32);

        // The bitmap takes the place of what it was made from.
        __syncwarp();
#pragma unroll
        for (u32 k = 0; k < OWN_WORDS; k++) {
            bitmap_of(at)[first + k] = words[k];
            own += __popc(words[k]);
        }
        state.through = count_through(own);
        state.total = shuffle(state.through, 31);
        //@ if problem.room(policy).held then
        state.listed.prepare(args, at, words, state.through, state.total);
        //@ end
        return state.total;
    }

    //@ if not problem.room(policy).held then
    DEVICE void arrange(const part &at, kept &state) const {
        state.listed.prepare(args, at, state.words, state.through, state.total);
    }
    //@ end

    DEVICE void finish(const part &at, const kept &state, const value &prefix) const {
        if (at.last && lane() == 0 && args.out_count)
            *args.out_count = (u64)prefix + state.total;
        state.listed.write(args, at, state.total, prefix);
    }
};
