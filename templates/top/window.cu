// The search for the entry at some place in sorted order. A window is a range of the sorted order that holds the entry.
// Each pass over the items counts the window's entries in even bins, and narrows the window to one bin: first by
// ordinal, and once one ordinal is left, by position.
//@ include("top/bins.cu")
//@ include("top/walk.cu")

// The least and the greatest of some ordinals, held so that zeros stand for none.
struct alignas(2 * sizeof(ordinal)) ordinal_range {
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

// The entries with ordinals from `least` to `most`, in the vectors from `first` to `last`. The vectors are narrowed
// only when there is one ordinal, so the entries are consecutive in sorted order.
//
// The struct fills whole vectors. Otherwise the compiler's wide loads of a window in shared memory take in its
// neighbours too, and race with their writers.
struct alignas(16) window {
    ordinal least, most;
    position first, last;
    position before, inside; // how many entries

    DEVICE u32 bin_shift(u32 bin_bits) const {
        return max(least != most ? bit_width(most - least) : bit_width(last - first), bin_bits) - bin_bits;
    }

    DEVICE entry last_entry() const {
        return {last * PACK_ITEMS + PACK_ITEMS - 1, most};
    }

    DEVICE u32 chosen(const batch &mine) const {
        const u32 in_range = mine.between(least, most);
        if (USUALLY(least != most))
            return in_range;
        return in_range & mine.before((last + 1) * PACK_ITEMS) & ~mine.before(first * PACK_ITEMS);
    }

    // The whole warp counts its batches' entries in the window, and gets the range of their ordinals.
    // No item may be better than `best`.
    DEVICE ordinal_range count(const batch &mine, u32 *bins, u32 bin_bits, ordinal best = BEST_ORDINAL) const {
        const u32 shift = bin_shift(bin_bits), in_range = mine.between(least == best ? BEST_ORDINAL : least, most);
        if (!__any_sync(ALL_LANES, in_range))
            return {};
        if (RARELY(least == most)) {
#pragma unroll
            for (u32 j = 0; j < BATCH; j++)
                count_vector(mine.vectors[j] - first, __popc(in_range & WHOLE_PACK << j * PACK_ITEMS), bins, shift);
            return {};
        }
        ordinal low = most, high = least;
#pragma unroll
        for (u32 k = 0; k < BATCH_ITEMS; k++)
            if (const ordinal order = ordinal_of(mine.item_at(k)); in_range >> k & 1) {
                atomicAdd(bins + ((order - least) >> shift), 1);
                low = min(low, order);
                high = max(high, order);
            }
        return {~warp_least(low), warp_greatest(high)};
    }

    // A warp's vectors are often all in one bin, where their additions would take turns.
    DEVICE void count_vector(position offset, u32 entries, u32 *bins, u32 shift) const {
        const u32 bin = min(offset, last - first) >> shift;
        entries = offset <= last - first ? entries : 0;
        if (__all_sync(ALL_LANES, bin == wt::shuffle(bin, 0)))
            entries = warp_sum(entries) * (lane() == 0);
        if (entries)
            atomicAdd(bins + bin, entries);
    }

    // Narrows the window to a bin, and to the ordinals that the pass saw: equal ordinals then take no further passes.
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
