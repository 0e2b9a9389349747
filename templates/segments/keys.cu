// segments/tiled.cu's head flags, where segments are runs of equal keys. A part's keys are staged with one neighbouring
// key, which decides the head flag at that end.
//@ include("segments/run.cu")
//@ include("block/tiles.cu")
//@ include("segments/key.cu")

typedef run_of<RUN_ITEMS * sizeof(key_bits)> key_run;

constexpr u32 KEYS_BEHIND = HEAD_SHIFT ? 0 : 16; // bytes of the room that come before the part's own keys

// A whole vector stands in for the extra key, which keeps the copy off the loader's ragged path.
template <class Loader>
DEVICE void stage_heads(Loader &loader, const segments_args &args, u64 count, const part &at, u8 *room) {
    const u32 behind = at.first ? KEYS_BEHIND : 0;
    const u32 ahead = HEAD_SHIFT ? min((count - at.first - at.items) * sizeof(key_bits), 16ull) : 0;
    loader.template load<PART_ITEMS * sizeof(key_bits) + 16>(
        room + KEYS_BEHIND - behind, args.marks, count * sizeof(key_bits), at.first * sizeof(key_bits) - behind,
        behind + at.items * sizeof(key_bits) + ahead);
}

DEVICE const key_bits *own_keys(const segments_args &args, u8 *room) {
    return (const key_bits *)staged(room + KEYS_BEHIND, args.marks) + lane() * RUN_ITEMS;
}

DEVICE key_run load_keys(const key_bits *from) {
    return load_words<RUN_ITEMS * sizeof(key_bits), sizeof(key_bits)>(from);
}

// The first item of the input is a head. With HEAD_SHIFT, the place after the last item is one instead.
DEVICE u32 find_heads(const segments_args &args, u64, const part &at, u8 *room) {
    const key_bits *own = own_keys(args, room);
    const key_run keys = load_keys(own);
    const key_bits beyond = HEAD_SHIFT ? own[RUN_ITEMS] : own[-1];
    const auto key_at = [&](u32 k) { return k < RUN_ITEMS ? element_in<key_bits>(keys.words, k) : beyond; };
    u32 heads = 0;
#pragma unroll
    for (u32 k = HEAD_SHIFT; k < RUN_ITEMS + HEAD_SHIFT; k++)
        if (differ(key_at(k - 1), key_at(k)))
            heads |= 1u << k;
    if (!HEAD_SHIFT && at.first == 0 && lane() == 0)
        heads |= 1;
    if (at.last) {
        const u32 live = live_items(at.items);
        heads &= (1u << live << HEAD_SHIFT) - 1;
        if (HEAD_SHIFT)
            heads |= (u32)(live && lane() * RUN_ITEMS + live == at.items) << live;
    }
    return heads;
}
