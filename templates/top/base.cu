// What the top kernels share: entries, segments, ranks and outputs.
//
// Items are handled as their bits. The "best" is the one that comes first in the output: that with the least ordinal,
// and among those the lowest index. An entry is an item's ordinal with its position. An item reaches a bound if its
// ordinal is at most the bound.
//@ include("common/input.cu")
#define RANK_ROOM $(problem.ranks or 1)
//@ include("top/args.h")
//@ include("block/bounds.cu")
//@ include("block/counting.cu")

typedef $(problem.wide and "u64" or "u32") position; // within a segment

constexpr bool DESCENDING = $(problem.descending ~= nil), IS_FLOAT = $(problem.item.kind == "float");

// The least and the greatest item, which pad the output, and the best and the worst ordinal that an item can have.
//@ if problem.item.kind == "float" then
constexpr item_bits LEAST_ITEM = SIGN_BIT | INFINITY_BITS, GREATEST_ITEM = INFINITY_BITS;
constexpr ordinal MINUS_INFINITY = (SIGN_BIT - INFINITY_BITS) ^ TURN;
constexpr ordinal BEST_ORDINAL = DESCENDING ? NAN_ORDINAL : MINUS_INFINITY,
                  WORST_ORDINAL = DESCENDING ? MINUS_INFINITY : NAN_ORDINAL;
//@ else
constexpr item_bits LEAST_ITEM = FLIPPED_BITS ^ TURN, GREATEST_ITEM = LEAST_ITEM ^ LAST_ORDINAL;
constexpr ordinal BEST_ORDINAL = 0, WORST_ORDINAL = LAST_ORDINAL;
//@ end

extern __shared__ __align__(128) unsigned char dynamic_shared[];

// No two entries of a segment are equal.
struct alignas(sizeof(ordinal) + sizeof(position) > 8 ? 16 : 8) entry {
    position at;
    ordinal order;
};

DEVICE bool operator<(const entry &a, const entry &b) {
    if constexpr (sizeof(entry) == 8)
        return bits_as<u64>(a) < bits_as<u64>(b);
    else
        return a.order < b.order || (a.order == b.order && a.at < b.at);
}

#define NO_ENTRY (entry{~(position)0, ~(ordinal)0})

// How many of a list's entries are better than `mine`. Lanes can share the work: each reads four entries at a time, the
// fours `first`, `first + step` and so on. The list must be padded to a multiple of four with NO_ENTRY.
DEVICE u32 count_better(const entry *list, u32 count, const entry &mine, u32 first, u32 step) {
    struct alignas(16) four {
        entry of[4];
    };
    u32 better = 0;
#pragma unroll 1
    for (u32 k = first; 4 * k < count; k += step) {
        const four others = ((const four *)list)[k];
#pragma unroll
        for (u32 j = 0; j < 4; j++)
            better += others.of[j] < mine;
    }
    return better;
}

// warp(), in a form that the compiler knows to be the same in all lanes, so that branches on it do not diverge.
DEVICE u32 uniform_warp() {
    return wt::shuffle(warp(), 0);
}

template <class Word> DEVICE Word shift_up(Word total, u32 bits) {
    return (total + ((Word)1 << bits) - 1) >> bits;
}

template <class Word> DEVICE Word warp_greatest(Word mine) {
    return ~warp_least(~mine);
}

struct segment {
    u64 number;
    const item_bits *items;
    position length;
};

DEVICE segment segment_at(const top_args &args, u64 number) {
    const bounds own = bounds_of(number, input_count(args.input), args.offsets, args.length);
    return {number, (const item_bits *)args.input.items + own.first, (position)(own.end - own.first)};
}

//@ if problem.ranks then
constexpr u32 RANKS = $problem.ranks; // at least as many as the call has

// The place that rank `which` asks for in the sorted segment. It may lie outside.
DEVICE i64 place_of_rank(const top_args &args, const segment &own, u32 which) {
    const i64 rank = args.ranks.of[which].whole, last = (i64)own.length - 1;
    if (args.ranks.has_fractions)
        return max(min((i64)(args.ranks.of[which].fraction * (f64)last) + rank, last), 0ll);
    return rank < 0 ? rank + last + 1 : rank;
}

DEVICE item_bits item_outside(i64 place) {
    return place < 0 ? LEAST_ITEM : GREATEST_ITEM;
}

DEVICE void write_rank(const top_args &args, const segment &own, u32 which, item_bits bits) {
    ((item_bits *)args.out)[own.number * args.k + which] = bits;
}
//@ else
constexpr u32 RANKS = 1;

DEVICE void write_pair(const top_args &args, const segment &own, u64 place, item_bits bits, u64 index) {
    const u64 at = own.number * args.k + place;
    //@ if not problem.no_out then
    ((item_bits *)args.out)[at] = bits;
    //@ end
    //@ if problem.indices then
    (($problem.indices *)args.out_indices)[at] = index;
    //@ end
}

// How many of its items a segment gives.
DEVICE position kept_of(const top_args &args, const segment &own) {
    return min(args.k, (u64)own.length);
}

DEVICE void write_kept(const top_args &args, const segment &own, position place, position index) {
    write_pair(args, own, place, own.items[index], index);
}

// A team of `size` threads pads the output of a segment that has fewer than k items. Where wt_sort follows, the team
// also writes offsets that make the padding a segment of its own.
DEVICE void write_padding(const top_args &args, const segment &own, u32 member, u32 size) {
    //@ if problem.sort_offsets then
    if (member == 0 && args.sort_offsets) {
        args.sort_offsets[2 * own.number] = own.number * args.k;
        args.sort_offsets[2 * own.number + 1] = own.number * args.k + kept_of(args, own);
        if (own.number + 1 == args.segments)
            args.sort_offsets[2 * args.segments] = args.segments * args.k;
    }
    //@ end
    if (RARELY(own.length < args.k))
#pragma unroll 1
        for (u64 place = (u64)own.length + member; place < args.k; place += size)
            write_pair(args, own, place, DESCENDING ? LEAST_ITEM : GREATEST_ITEM, ~0ull);
}
//@ end
