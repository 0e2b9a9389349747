// A block's stable sort of up to THREADS * ITEMS keys, in shared memory.
//
// Each key becomes a 32-bit word that holds the top bits of its distance from the least key. The words are sorted by
// sort/spread.cu if they are spread evenly, and else by two radix passes. Few words then tie, and each run of ties is
// finished by insertion. If a run is too long for that, and out of order, the block sorts by every digit instead.
//@ include("sort/plain.cu")
//@ include("sort/rank.cu")
//@ include("sort/spread.cu")

constexpr u32 DIGIT_BITS = $geometry.digit_bits;

// With BARE a word is a key's whole ordinal, minus the least ordinal. Otherwise it is two digits of that difference
// above the key's index, and the keys stay in shared memory.
constexpr bool BARE = $geometry.is_bare, BARE_FLOATS = BARE && TIES_SHOW;

DEVICE ordinal sorted_ordinal(item_bits bits) {
    return BARE_FLOATS ? plain_ordinal(bits) : ordinal_of(bits);
}

DEVICE item_bits sorted_bits(ordinal key) {
    return BARE_FLOATS ? plain_bits(key) : bits_of(key);
}

// Floats of several exponents are spread more evenly by their values than by their ordinals. This maps them to the
// numbers from 0 to `most`.
struct value_scale {
    float start = 0, scale = 0; // 0 if an end is not finite

    //@ if problem.has_wide_floats then
    DEVICE value_scale(ordinal least, ordinal greatest, float most) : start(value_of(sorted_bits(least))) {
        const float span = value_of(sorted_bits(greatest)) - start;
        if (is_moderate(span) && (BARE || (greatest - least) >> $problem.item.fraction_bits))
            scale = __fdividef(most, span);
    }

    DEVICE u32 number_of(item_bits bits) const {
        return __float_as_uint(fmaf(value_of(bits) - start, scale, 0x1p23f)) & 0x7fffff;
    }
    //@ else
    DEVICE value_scale(ordinal, ordinal, float) {}

    DEVICE u32 number_of(item_bits) const {
        return 0;
    }
    //@ end
};

// As word_bins, for bare floats.
struct value_bins {
    value_scale values;
    u32 least;
    bool is_exact;

    DEVICE u32 slot_of(u32 word) const {
        return values.number_of(plain_bits(least + word)) & ~3u;
    }

    DEVICE void forget() {
        hold_until_here(least);
    }
};

// A sorting network's time does not depend on the keys, so it serves small counts that sort/spread.cu cannot sort.
constexpr u32 NETWORK_RUN = $geometry.network_run;
typedef indexed<ordinal, u32> network_entry;

// After a sort, the caller may use `keys` as room for `Staged` things.
template <u32 ITEMS, class Staged> struct block_sort {
    static constexpr u32 CAPACITY = THREADS * ITEMS, INDEX_BITS = 32 - 2 * DIGIT_BITS, LONGEST_RUN = 6;
    static constexpr u32 INDEX_MASK = (1u << INDEX_BITS) - 1, DIGIT_MASK = (1u << DIGIT_BITS) - 1;
    static_assert(share<ITEMS>::GROUP % 2 == 0, "rows must come in pairs");
    static_assert(CAPACITY <= 1u << INDEX_BITS, "a word has no room for the index");

    alignas(16) u32 words[CAPACITY + 32];
    union {
        item_bits keys[BARE ? 1 : CAPACITY];
        Staged staged[BARE ? 1 : CAPACITY];
    };
    union {
        spreader<ITEMS> spread;
        ranker<1u << DIGIT_BITS> ranks;
        alignas(8) network_entry entries[THREADS * NETWORK_RUN];
    };
    block_extremes extremes;
    u32 ties[CAPACITY / 32 + 2]; // a bit for each word that ties with the next, from the second entry on

    DEVICE ordinal key_of(u32 word) const {
        return BARE ? word : ordinal_of(keys[word & INDEX_MASK]);
    }

    // After the sort, with the `least` that it gave.
    DEVICE item_bits bits_at(u32 place, ordinal least) const {
        return BARE ? sorted_bits(least + words[place]) : keys[index_at(place)];
    }

    DEVICE u32 index_at(u32 place) const {
        return words[place] & INDEX_MASK;
    }

    // `load(i)` gives the bits of one of the thread's keys, and for padding those of any key. `load_any(i)` may be
    // asked for another thread's. With `copies` the keys keep their order. `is_alone` says that no other block has
    // work. The sort ends with a barrier, and gives the least ordinal.
    template <class Load, class LoadAny>
    DEVICE ordinal sort(const share<ITEMS> &mine, bool copies, bool is_alone, Load load, LoadAny load_any) {
        item_bits loaded[ITEMS] = {};
        mine.each_at_least([&](u32 k, u32 i) { loaded[k] = load(i); });
        spread.clear();
        if (threadIdx.x < 32)
            words[mine.padded() + threadIdx.x] = ~0u;
        ordinal least = LAST_ORDINAL, greatest = 0;
        bool has_negative_zero = false;
        mine.each_at_least([&](u32 k, u32) {
            least = min(least, sorted_ordinal(loaded[k]));
            greatest = max(greatest, sorted_ordinal(loaded[k]));
            has_negative_zero |= BARE_FLOATS && loaded[k] == SIGN_BIT;
        });
        if (!BARE)
            mine.each([&](u32 k, u32 i) { keys[i] = loaded[k]; });
        greatest = has_negative_zero ? LAST_ORDINAL : greatest; // so that it shows as a NaN does
        extremes.widen(least, greatest);

        //@ if geometry.is_bare and problem.ties_show then
        const bool is_spaced = !copies && (is_nan(plain_bits(least)) || is_nan(plain_bits(greatest)));
        if (RARELY(is_spaced))
            space_out(mine, loaded, least, greatest);
        //@ end
        sort_words(mine, loaded, least, greatest, copies, is_alone);
        //@ if geometry.is_bare and problem.ties_show then
        if (RARELY(is_spaced)) {
#pragma unroll 1
            for (u32 place = threadIdx.x; place < mine.count; place += THREADS)
                words[place] = plain_ordinal(spaced_bits(least + words[place], load_any)) - least;
            __syncthreads();
        }
        //@ end
        return least;
    }

  private:
    //@ if geometry.is_bare and problem.ties_show then
    // Replaces each key by the float whose plain_ordinal is the key's spaced_ordinal: see sort/plain.cu.
    DEVICE void space_out(const share<ITEMS> &mine, item_bits (&loaded)[ITEMS], ordinal &least, ordinal &greatest) {
        least = LAST_ORDINAL, greatest = 0;
        mine.each([&](u32 k, u32 i) { words[i] = loaded[k]; });
#pragma unroll 1
        for (u32 i = mine.first; i < mine.first + 32 * mine.rows; i += 32) {
            const ordinal key = spaced_ordinal(ordinal_of(words[i]), i);
            least = min(least, key), greatest = max(greatest, key);
            words[i] = plain_bits(key);
        }
        mine.each([&](u32 k, u32 i) { loaded[k] = words[i]; });
        __syncthreads();
        extremes.widen(least, greatest);
    }
    //@ end

    DEVICE void sort_words(const share<ITEMS> &mine, const item_bits (&loaded)[ITEMS], ordinal least, ordinal greatest,
                           bool copies, bool is_alone) {
        constexpr u32 SPREAD_BINS = spreader<ITEMS>::SPREAD_BINS;
        u32 width = copies ? 0 : bit_width(greatest - least), held[ITEMS];
        const u32 low = max(width, 2 * DIGIT_BITS) - 2 * DIGIT_BITS;
        const value_scale values(least, greatest, BARE ? 4 * SPREAD_BINS - 4 : (1 << 2 * DIGIT_BITS) - 2);
        const auto make_words = [&](auto digits_of) {
#pragma unroll
            for (u32 k = 0; k < ITEMS; k++)
                held[k] = (digits_of(loaded[k]) << (BARE ? 0 : INDEX_BITS)) + (BARE ? 0 : mine.first + 32 * k);
        };
        if (!BARE && values.scale)
            make_words([&](item_bits bits) { return values.number_of(bits); });
        else
            make_words([&](item_bits bits) { return (u32)((sorted_ordinal(bits) - least) >> (BARE ? 0 : low)); });
        if (mine.has_padding())
            mine.each([&](u32 k, u32 i) { held[k] = mine.is_real(k) ? held[k] : BARE ? ~0u : ~INDEX_MASK | i; });
        if (width == 0) {
            mine.each([&](u32 k, u32 i) { words[i] = held[k]; });
            __syncthreads();
            return;
        }

        bool is_spread = USUALLY(mine.count > 64);
        if constexpr (BARE_FLOATS) {
            const value_bins bins = {values, (u32)least, greatest - least < SPREAD_BINS / 4};
            is_spread = USUALLY(is_spread && values.scale) && spread.sort(mine, held, bins, words);
        } else {
            const u32 top = values.scale ? ~0u
                            : BARE       ? (u32)(greatest - least)
                                         : (u32)((greatest - least) >> low) << INDEX_BITS | INDEX_MASK;
            is_spread = USUALLY(is_spread && (BARE || greatest - least >= mine.count / 4)) &&
                        spread.sort(mine, held, word_bins(top, SPREAD_BINS), words);
        }
        if (USUALLY(is_spread) && (BARE || low == 0))
            return;

        if (!is_spread && mine.count <= THREADS * NETWORK_RUN && (width > DIGIT_BITS || mine.count <= THREADS)) {
            mine.each([&](u32 k, u32 i) { words[i] = held[k]; });
            __syncthreads();
            mine.count <= THREADS ? sort_by_network<1>(mine.count) : sort_by_network<NETWORK_RUN>(mine.count);
            return;
        }

        // Radix passes, in up to three attempts. Attempt 0 sorts by the top two digits, attempt 1 by every digit, and
        // attempt 2 also does not rely on the order of atomics. Attempt 0 is skipped where it would save one pass only,
        // or two in a lone block, whose worst case is the call's. Bare floats skip it too: with both signs, too few top
        // bits differ.
        const bool is_futile = BARE_FLOATS || width <= (is_alone ? 4 : 3) * DIGIT_BITS;
        const bool skips_first = !is_spread && low > 0 && is_futile;
        if (skips_first && !BARE)
            take_back(mine, held, least, 0, true);
        for (u32 attempt = skips_first, at = skips_first ? 0 : low;; is_spread = false) {
            for (u32 second = 0; !is_spread; second ^= 1) {
                ranks.clear();
                __syncthreads();
                sort_by_digit(mine, held, BARE ? at : INDEX_BITS + second * DIGIT_BITS, attempt == 2);
                if ((at += DIGIT_BITS) >= width)
                    break;
                take_back(mine, held, least, at, second);
            }
            if (USUALLY(attempt == 0 ? settle_ties(mine, low) : attempt == 2 || is_sorted(mine)))
                return;
            // Once bare padding has been moved among the keys, only its top bits tell it from a key, so sort by all 32.
            width = ++attempt == 2 && BARE ? 32 : width;
            take_back(mine, held, least, at = 0, true);
        }
    }

    template <u32 RUN> DEVICE void sort_by_network(u32 count) {
        const auto sort_entries = [&](auto last, auto entry_at, auto word_in) {
            decltype(last) run[RUN];
#pragma unroll
            for (u32 k = 0, i = threadIdx.x * RUN; k < RUN; k++, i++)
                run[k] = i < count ? entry_at(i) : last;
            sort_in_teams(run, 1u << bit_width((count - 1) / RUN), (decltype(last) *)entries);
#pragma unroll
            for (u32 k = 0; k < RUN; k++)
                words[threadIdx.x * RUN + k] = threadIdx.x * RUN + k < count ? word_in(run[k]) : 0;
            __syncthreads();
        };
        if constexpr (BARE)
            sort_entries(~0u, [&](u32 i) { return words[i]; }, [](u32 word) { return word; });
        else if constexpr (sizeof(ordinal) == 4)
            sort_entries(~0ull, [&](u32 i) { return (u64)key_of(i) << 32 | i; }, [](u64 own) { return (u32)own; });
        else
            sort_entries(
                network_entry{LAST_ORDINAL, ~0u}, [&](u32 i) { return network_entry{key_of(i), i}; },
                [](network_entry own) { return own.index; });
    }

    DEVICE void sort_by_digit(const share<ITEMS> &mine, const u32 (&held)[ITEMS], u32 shift, bool in_order) {
        const u32 mask = 4 * (BARE ? min(DIGIT_MASK, ~0u >> shift) : DIGIT_MASK);
        const auto slot_of = [&](u32 k) { return __funnelshift_r(held[k], held[k], shift - 2) & mask; };
        u32 turns[(ITEMS + 1) / 2] = {}; // two to a register
        ranks.take_turns(
            mine, slot_of, in_order, [](u32) { return true; },
            [&](u32 k, u32 turn) { turns[k / 2] = k % 2 ? ranks.own_halves(turns[k / 2], turn) : turn; });
        __syncthreads();
        ranks.scan(DIGIT_MASK + 1, [](u32, u32, u32) {});
        __syncthreads();
        // Working the slots out again costs less than the registers to keep them.
        hold_until_here(shift);
        mine.each([&](u32 k, u32) {
            if (k % 2)
                turns[k / 2] += ranks.own_halves(ranks.word_at(slot_of(k - 1)), ranks.word_at(slot_of(k)));
        });
        mine.each([&](u32 k, u32) { words[k % 2 ? turns[k / 2] >> 16 : turns[k / 2] & 0xffff] = held[k]; });
        __syncthreads();
    }

    // Reloads `held` from the words. With `renews`, words that hold an index first get their keys' digits from bit `at`
    // on, and if `at` is 0 they also go back to the input's order.
    DEVICE void take_back(const share<ITEMS> &mine, u32 (&held)[ITEMS], ordinal least, u32 at, bool renews) {
#pragma unroll 2
        for (u32 i = mine.first; !BARE && renews && i < mine.first + 32 * mine.rows; i += 32) {
            const u32 index = at ? index_at(i) : i;
            words[i] = (index < mine.count ? (u32)((key_of(index) - least) >> at) : ~0u) << INDEX_BITS | index;
        }
#pragma unroll
        for (u32 k = 0; k < ITEMS; k++)
            held[k] = k < mine.rows ? words[mine.first + 32 * k] : 0;
    }

    DEVICE bool is_padding_moved(const share<ITEMS> &mine) const {
        const u32 place = mine.count + threadIdx.x;
        return place < mine.padded() && (BARE ? words[place] != ~0u : index_at(place) != place);
    }

    DEVICE bool is_sorted(const share<ITEMS> &mine) const {
        bool wrong = is_padding_moved(mine);
#pragma unroll 1
        for (u32 place = threadIdx.x + 1; place < mine.count; place += THREADS) {
            const ordinal earlier = key_of(words[place - 1]), later = key_of(words[place]);
            wrong |= later < earlier || (!BARE && later == earlier && index_at(place) < index_at(place - 1));
        }
        return !__syncthreads_or(wrong);
    }

    // Checks the order of the words, whose digits leave out the `low` bits. Gives whether all is sorted in the end.
    DEVICE bool settle_ties(const share<ITEMS> &mine, u32 low) {
        bool wrong = is_padding_moved(mine);
        if (BARE_FLOATS || low == 0) {
            mine.each([&](u32, u32 i) { wrong |= words[i] > words[i + 1]; });
            return !__syncthreads_or(wrong);
        }
        const u32 unsorted_bits = BARE ? (1u << low) - 1 : INDEX_MASK;
        mine.each([&](u32 k, u32 i) {
            const u32 word = words[i], next = words[i + 1];
            wrong |= word > (BARE ? next | unsorted_bits : next);
            const u32 tied = __ballot_sync(ALL_LANES, ((word ^ next) & ~unsorted_bits) == 0);
            if (lane() == 0)
                ties[1 + mine.first / 32 + k] = tied;
        });
        if (RARELY(__syncthreads_or(wrong)))
            return false;

        bool too_long = false;
#pragma unroll 1
        for (u32 row = threadIdx.x; 32 * row + 1 < mine.count; row += THREADS) {
            const u32 pairs = mine.count - 1 - 32 * row, tied = ties[1 + row] & ~0u >> (32 - min(pairs, 32u));
            for (u32 heads = tied & ~(tied << 1 | (row ? ties[row] >> 31 : 0)); heads; heads &= heads - 1) {
                const u32 head = __ffs((int)heads) - 1;
                const u32 untied = ~__funnelshift_r(tied, ties[2 + row], head) | 1u << min(LONGEST_RUN, pairs - head);
                const u32 length = __ffs((int)untied);
                too_long |= length > LONGEST_RUN;
                if (length <= LONGEST_RUN)
                    insert_each(words + 32 * row + head, length);
            }
        }
        return !RARELY(__syncthreads_or(too_long)) || is_sorted(mine);
    }

    DEVICE void insert_each(u32 *run, u32 length) const {
#pragma unroll 1
        for (u32 next = 1; next < length; next++) {
            const u32 word = run[next];
            const ordinal key = key_of(word);
            u32 place = next;
#pragma unroll 1
            for (; place > 0 && key < key_of(run[place - 1]); place--)
                run[place] = run[place - 1];
            run[place] = word;
        }
    }
};
