// The outputs that come from a part's listing, which select/listing.cu makes: the mask, indices, run lengths, and the
// kept elements of an array that is not staged.
//@ include("arch/lean.cu")
//@ include("select/listing.cu")
//@ local room, gathered = problem.room(policy), problem.gathered(policy)
//@ local lists = problem.indices or problem.lengths or gathered
//@ local early = gathered and not room.held and gathered.size == gathered.piece and gathered.size <= 8

//@ if gathered then
struct element {
    piece<$gathered.piece>::type pieces[$(gathered.size // gathered.piece)];
};

DEVICE const element *gathered_from(const select_args &args, const part &at) {
    return ptx_settle((const element *)args.$gathered.from + at.first);
}

DEVICE void gather(element *to, const element *from, const listing &list) {
    //@ local words = gathered.size // math.min(gathered.piece, 4)
    constexpr u32 BATCH = $(words <= 2 and 8 or words <= 4 and 4 or words <= 8 and 2 or 1);
    list.visit<BATCH>([=](u64 position) { return from[position]; },
                      [=](u32 rank, u32, const element &loaded) { to[rank] = loaded; });
}
//@ end

//@ if problem.lengths then
// A run's length is written by the part in which the next run starts, or the input ends.
DEVICE void write_lengths(const select_args &args, const part &at, const listing &list, const value &prefix) {
    typedef $("u"..8 * problem.lengths) length;
    length *lengths = ptx_settle((length *)args.out_lengths + prefix.kept);
    const auto length_before = [&](u32 position) -> length {
        const i32 start = list.previous(position);
        return start < 0 ? at.first + position - prefix.last_index : position - start;
    };
    list.visit<2>([&](u32 rank, u32 position) {
        if (rank || prefix.kept)
            lengths[(i32)rank - 1] = length_before(position);
    });
    if (at.last && at.items && lane() == 0)
        lengths[(i32)list.total - 1] = length_before(at.items);
}
//@ end

//@ if problem.indices then
DEVICE void write_indices(const select_args &args, const part &at, const listing &list, const value &prefix) {
    typedef $("u"..8 * problem.indices) index;
    index *indices = ptx_settle((index *)args.out_indices + kept_by(prefix));
    list.visit<8>([&](u32 rank, u32 position) { indices[rank] = (index)at.first + position; });
}
//@ end

//@ if early then
// The elements of a part that keeps few. They load at once, and travel while the part waits for its prefix.
struct few_elements {
    static constexpr u32 ROWS = $(math.max(math.min(room.list_items // 32, 3), 1));
    element rows[ROWS];

    static DEVICE bool holds(const listing &list) {
        return list.total <= 32 * ROWS && list.is_sparse();
    }

    DEVICE void load(const element *from, const listing &list) {
#pragma unroll
        for (u32 row = 0; row < ROWS; row++)
            if (holds(list) && 32 * row + lane() < list.total)
                rows[row] = from[list.position(32 * row + lane())];
    }

    DEVICE void store(element *to, const element *from, const listing &list) const {
        if (!holds(list))
            return gather(to, from, list);
#pragma unroll
        for (u32 row = 0; row < ROWS; row++)
            if (32 * row + lane() < list.total)
                to[32 * row + lane()] = rows[row];
    }
};
//@ end

struct listed_outputs {
    //@ if early then
    few_elements few;
    //@ end

    // `words` are the lane's own of the bitmap, and `rank` counts the flags up to their end. In place, this must come
    // before the part's count is posted, since other parts may overwrite its elements from then on.
    DEVICE void prepare(const select_args &args, const part &at, const u32 (&words)[OWN_WORDS], u32 rank, u32 total) {
        //@ if lists then
        const listing list(at, total);
        list.build(words, rank);
        //@ end
        //@ if room.held then
        gather((element *)(at.room + $room.held), gathered_from(args, at), list);
        //@ elseif early then
        few.load(gathered_from(args, at), list);
        //@ end
    }

    DEVICE void write(const select_args &args, const part &at, u32 total, const value &prefix) const {
        //@ if problem.out_mask then
        store_staged(args.out_mask + at.first / 8, (const u8 *)bitmap_of(at), (at.items + 7) / 8);
        //@ end
        //@ if room.held then
        store_staged((element *)args.$gathered.to + kept_by(prefix), at.room + $room.held, total * sizeof(element));
        //@ elseif gathered then
        element *to = ptx_settle((element *)args.$gathered.to + kept_by(prefix));
        $(early and "few.store" or "gather")(to, gathered_from(args, at), listing(at, total));
        //@ end
        //@ if problem.indices then
        write_indices(args, at, listing(at, total), prefix);
        //@ elseif problem.lengths then
        write_lengths(args, at, listing(at, total), prefix);
        //@ end
    }
};
