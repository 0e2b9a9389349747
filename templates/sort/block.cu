// A block's stable sort of up to THREADS * ITEMS keys, in shared memory.
//
// It sorts 32-bit words that hold the top bits of the range that the keys have: as sort/spread.cu does if it can, and
// else by two digits. That leaves few words tied, and each run of those is put in order by insertion. If a run is too
// long for that, and out of order, it sorts by every digit instead.
//@ include("sort/rank.cu")
//@ include("sort/spread.cu")

constexpr u32 DIGIT_BITS = $geometry.digit_bits;

// Floats of several exponents are spread more evenly by their values than by their ordinals.
struct value_scale {
    float start = 0, scale = 0; // 0 where ordinals are better, or an end is not finite

    //@ if problem.has_values_as_floats then
    DEVICE value_scale(ordinal least, ordinal greatest) : start(value_of(bits_of(least))) {
        const float span = value_of(bits_of(greatest)) - start;
        if ((greatest - least) >> $problem.item.fraction_bits && fabsf(span) > 0x1p-100f && fabsf(span) < 0x1p100f)
            scale = __fdividef((1 << 2 * DIGIT_BITS) - 2, span);
    }

    DEVICE u32 digits_of(item_bits bits) const {
        return __float2uint_rz((value_of(bits) - start) * scale);
    }
    //@ else
    DEVICE value_scale(ordinal, ordinal) {}

    DEVICE u32 digits_of(item_bits) const {
        return 0;
    }
    //@ end
};

// A network takes as long on any keys, so it serves small counts that do not spread.
constexpr u32 NETWORK_RUN = $geometry.network_run;
typedef indexed<ordinal, u32> network_entry;

// With BARE a word is a whole ordinal, less the least. Otherwise it is two digits of that, above the key's index, and
// the keys stay in `keys`. Afterwards the caller may use `keys` as room for `Staged` things.
template <u32 ITEMS, bool BARE, class Staged = item_bits> struct block_sort {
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
        return BARE ? bits_of(least + words[place]) : keys[index_at(place)];
    }

    DEVICE u32 index_at(u32 place) const {
        return words[place] & INDEX_MASK;
    }

    // `load(i)` gives a key's bits, and for padding those of any key. With `copies` the keys keep their order.
    // `is_alone` says that no other block has work. It ends with a barrier, and gives the least ordinal.
    template <class Load> DEVICE ordinal sort(const share<ITEMS> &mine, bool copies, bool is_alone, Load load) {
        item_bits loaded[ITEMS] = {};
        mine.each_at_least([&](u32 k, u32 i) { loaded[k] = load(i); });
        spread.clear();
        if (threadIdx.x < 32)
            words[mine.padded() + threadIdx.x] = ~0u;
        ordinal least = LAST_ORDINAL, greatest = 0;
        mine.each_at_least([&](u32 k, u32) {
            least = min(least, ordinal_of(loaded[k]));
            greatest = max(greatest, ordinal_of(loaded[k]));
        });
        if (!BARE)
            mine.each([&](u32 k, u32 i) { keys[i] = loaded[k]; });
        extremes.widen(least, greatest);

        u32 width = copies ? 0 : bit_width(greatest - least), held[ITEMS];
        const u32 low = max(width, 2 * DIGIT_BITS) - 2 * DIGIT_BITS;
        const value_scale values(least, greatest);
        const auto make_words = [&](auto digits_of) {
#pragma unroll
            for (u32 k = 0; k < ITEMS; k++)
                held[k] = (digits_of(loaded[k]) << (BARE ? 0 : INDEX_BITS)) + (BARE ? 0 : mine.first + 32 * k);
        };
        if (values.scale)
            make_words([&](item_bits bits) { return values.digits_of(bits); });
        else
            make_words([&](item_bits bits) { return (u32)((ordinal_of(bits) - least) >> (BARE ? 0 : low)); });
        if (mine.has_padding())
            mine.each([&](u32 k, u32 i) { held[k] = mine.is_real(k) ? held[k] : BARE ? ~0u : ~INDEX_MASK | i; });
        if (width == 0) {
            mine.each([&](u32 k, u32 i) { words[i] = held[k]; });
            __syncthreads();
            return least;
        }

        const u32 top = values.scale ? ~0u
                        : BARE       ? (u32)(greatest - least)
                                     : (u32)((greatest - least) >> low) << INDEX_BITS | INDEX_MASK;
        const bool may_spread = mine.count > 64 && (BARE || greatest - least >= mine.count / 4);
        bool is_spread = USUALLY(may_spread) && spread.sort(mine, held, top, words);
        if (USUALLY(is_spread) && (BARE || low == 0))
            return least;

        if (!is_spread && mine.count <= THREADS * NETWORK_RUN && (width > DIGIT_BITS || mine.count <= THREADS)) {
            mine.each([&](u32 k, u32 i) { words[i] = held[k]; });
            __syncthreads();
            mine.count <= THREADS ? sort_by_network<1>(mine.count) : sort_by_network<NETWORK_RUN>(mine.count);
            return least;
        }

        // The second attempt takes every digit, and the third does not rely on the order of atomics either.
        // The first is left out where it would save one pass only, or two for a block whose worst case is the call's.
        const bool skips_first = !is_spread && low > 0 && width <= (is_alone ? 4 : 3) * DIGIT_BITS;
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
                return least;
            // Bare padding that has been moved is told from a key only by its top bits.
            width = ++attempt == 2 && BARE ? 32 : width;
            take_back(mine, held, least, at = 0, true);
        }
    }

  private:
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
        ranks.take_turns(mine, in_order, slot_of,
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

    // With `renews` the words get the digits from the bit `at` on. At 0 they go back to the order that the keys came
    // in.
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
        if (low == 0) {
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
