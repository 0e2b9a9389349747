// A call's flags, mask and validity. Each is staged in a part's shared memory, and read as words that have a bit for
// each item.
//@ include("select/packed.cu")
//@ local room = problem.room(policy)

template <class Loader>
DEVICE void stage_bits(Loader &loader, u8 *room, const u8 *bits, u32 first_bit, u64 count, const part &at) {
    loader.template load<$room.bit_bytes>(room, bits, count ? (first_bit + count + 7) / 8 : 0, at.first / 8,
                                          at.items ? (first_bit + at.items + 7) / 8 : 0);
}

template <class Loader> DEVICE void stage_validity(Loader &loader, const select_args &args, u64 count, const part &at) {
    //@ if problem.nullable then
    stage_bits(loader, at.room + $room.validity, args.input.validity, args.input.validity_first_bit, count, at);
    //@ end
}

template <class Loader> DEVICE void stage_given(Loader &loader, const select_args &args, u64 count, const part &at) {
    //@ if problem.test == "flags" then
    loader.template load<PART_ITEMS>(at.room + $room.given, args.marks, count, at.first, at.items);
    //@ elseif problem.test == "mask" then
    stage_bits(loader, at.room + $room.given, args.marks, args.first_bit, count, at);
    //@ end
    stage_validity(loader, args, count, at);
}

// The staged bits of the part's 32 items from `offset` on.
DEVICE u32 staged_bits(const u8 *room, const u8 *bits, u32 first_bit, const part &at, u32 offset) {
    const u32 bit = 8 * (((u32)(u64)bits + (u32)(at.first / 8)) % 16) + first_bit + offset % 32;
    const u32 *words = (const u32 *)room + bit / 32 + offset / 32;
    return __funnelshift_r(words[0], words[1], bit);
}

// Which of `most` items, up to 32, from the part's item `offset` on, exist and are not null.
DEVICE u32 live_flags(const select_args &args, const part &at, u32 offset, u32 most) {
    u32 flags = __funnelshift_lc(~0u, 0, min(max(at.items, offset) - offset, most));
    //@ if problem.nullable then
    flags &= staged_bits(at.room + $room.validity, args.input.validity, args.input.validity_first_bit, at, offset);
    //@ end
    return flags;
}

//@ if room.given then
// The flags of COUNT items, up to 32, from the part's item `offset` on. Higher bits are junk.
template <u32 COUNT> DEVICE u32 given_flags(const select_args &args, const part &at, u32 offset) {
    //@ if problem.test == "flags" then
    const u8 *bytes = staged(at.room + $room.given, args.marks + at.first) + offset;
    const auto loaded = load_words<(COUNT + 3) / 4 * 4, 1>(bytes);
    return packed<1>::collect<0, COUNT>([&](u32 k) { return packed<1>::not_zero(loaded.words[k]); });
    //@ else
    return staged_bits(at.room + $room.given, args.marks, args.first_bit, at, offset);
    //@ end
}
//@ end
