// segments/tiled.cu's head flags, for a scan by offsets or by a length. Each part looks for its own first boundary.
//@ include("segments/heads.cu")
//@ include("block/tiles.cu")

// The offsets that the search will try first travel with the items.
template <class Loader> DEVICE void stage_heads(Loader &, const segments_args &args, u64 count, const part &at, u8 *) {
    //@ if problem.by == "offsets" then
    boundaries(args, count).prefetch(at.first);
    //@ end
}

DEVICE u32 find_heads(const segments_args &args, u64 count, const part &at, u8 *room) {
    const boundaries list(args, count);
    u32 *words = (u32 *)room;
    clear_heads(words);
    position next = at.first ? list.rank(at.first - 1) : 0;
    while (set_heads(list, words, next, list.count, at.first, at.items)) {
        //@ if problem.by == "offsets" then
        // A whole batch of empty segments may be the first of millions, and a scan has nothing to write for them.
        const position place = list.at(next - 1);
        if (RARELY(place < at.first)) // offsets that fall would have every part read them all
            break;
        if (RARELY(place == list.at(next - 32 * REACH)))
            next = max(next, list.rank(place));
        //@ end
    }
    return read_heads(words) | (at.first == 0 && lane() == 0);
}
