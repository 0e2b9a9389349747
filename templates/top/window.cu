// The search for the entry at some place in sorted order. A window holds it, and each pass over the items counts the
// window's entries in even bins and narrows it to one of those: first by ordinal, and once one ordinal is left, by
// position.
//@ include("top/bins.cu")
//@ include("top/walk.cu")

// The least and the greatest of some ordinals, held so that zeros stand for none.
struct ordinal_range {
    ordinal inverted_least, most;

    DEVICE void widen(const ordinal_range &other) {
        inverted_least = max(inverted_least, other.inverted_least);
        most = max(most, other.most);
    }

    DEVICE void join_into(ordinal_range &all) const {
        atomicMax(&all.inverted_least, inverted_least);
        atomicMax(&all.most, most);
    }
};

struct batch_ordinals {
    ordinal of[BATCH_ITEMS];

    DEVICE batch_ordinals(const batch &mine) {
#pragma unroll
        for (u32 k = 0; k < BATCH_ITEMS; k++)
            of[k] = ordinal_of(mine.item_at(k));
    }

    // A bit for each.
    DEVICE u32 between(ordinal least, ordinal most) const {
        u32 chosen = 0;
#pragma unroll
        for (u32 k = 0; k < BATCH_ITEMS; k++)
            chosen |= of[k] - least <= most - least ? 1u << k : 0;
        return chosen;
    }
};

// Of the chosen items, those from position `first` to `last`.
DEVICE u32 chosen_within(const view &of, const batch &mine, u32 chosen, position first, position last) {
    u32 rest = chosen;
    mine.each_position(of, chosen, [&](position at) {
        chosen ^= at - first > last - first ? rest & (0 - rest) : 0;
        rest &= rest - 1;
    });
    return chosen;
}

// The entries with ordinals from `least` to `most` and positions from `first` to `last`. Positions are narrowed only
// when there is one ordinal, so the entries are consecutive in sorted order.
struct window {
    ordinal least, most;
    position first, last;
    position before, inside; // how many entries

    DEVICE u32 bin_shift(u32 bin_bits) const {
        return max(least != most ? bit_length(most - least) : bit_length(last - first), bin_bits) - bin_bits;
    }

    DEVICE u32 chosen(const view &of, const batch &mine, const batch_ordinals &ordinals) const {
        const u32 in_range = ordinals.between(least, most) & mine.inside;
        return least != most ? in_range : chosen_within(of, mine, in_range, first, last);
    }

    // The whole warp counts its batches' entries in the window, and gets the range of their ordinals.
    DEVICE ordinal_range count(const view &of, const batch &mine, const batch_ordinals &ordinals, u32 *bins,
                               u32 bin_bits) const {
        const u32 shift = bin_shift(bin_bits), in_range = ordinals.between(least, most) & mine.inside;
        if (!__any_sync(ALL_LANES, in_range))
            return {};
        if (RARELY(least == most)) {
            mine.each_position(of, in_range, [&](position at) {
                if (at - first <= last - first)
                    atomicAdd(bins + ((at - first) >> shift), 1);
            });
            return {};
        }
        ordinal low = most, high = least;
#pragma unroll
        for (u32 k = 0; k < BATCH_ITEMS; k++)
            if (in_range >> k & 1) {
                atomicAdd(bins + ((ordinals.of[k] - least) >> shift), 1);
                low = min(low, ordinals.of[k]);
                high = max(high, ordinals.of[k]);
            }
        return {~warp_min(low), warp_max(high)};
    }

    // Narrows it to a bin, and to the ordinals that the pass saw: equal ordinals then take no further passes.
    DEVICE void narrow(u32 bin, u32 bin_bits, position skipped, position in_bin, const ordinal_range &seen) {
        const u32 shift = bin_shift(bin_bits);
        if (least != most) {
            least += (ordinal)bin << shift;
            most = min(least + min(most - least, ((ordinal)1 << shift) - 1), seen.most);
            least = max(least, ~seen.inverted_least);
        } else {
            first += (position)bin << shift;
            last = first + min(last - first, ((position)1 << shift) - 1);
        }
        before += skipped;
        inside = in_bin;
    }
};

// The items of a batch that sort no later than `last`.
DEVICE u32 chosen_through(const view &of, const batch &mine, const entry &last) {
    const batch_ordinals ordinals(mine);
    const u32 ties = ordinals.between(last.order, last.order) & mine.inside;
    return (ordinals.between(0, last.order) & mine.inside & ~ties) | chosen_within(of, mine, ties, 0, last.at);
}
