// Puts one tile in the order of its bins, in shared memory, and writes it out: for sort/partition.cu and
// sort/scatter.cu. The split is stable for all items that tie and can be told apart.
//@ include("sort/rank.cu")
//@ include("sort/work.cu")

constexpr bool SPLITS_STABLY = $geometry.splits_stably;

DEVICE bool is_zero_or_nan(item_bits bits) {
    //@ if problem.item.name == "f32" then
    return !(fabsf(value_of(bits)) > 0);
    //@ else
    return !(bits & (SIGN_BIT - 1)) || is_nan(bits);
    //@ end
}

// With SCATTERS each bin goes to a place of its own. Otherwise the tile stays in one piece.
template <bool SCATTERS> struct tile_split {
    // A stable split leaves the keys where they are, and sorts words that hold a bin's slot above an index.
    union {
        item_bits keys[TILE];
        staged payload[HAS_PAYLOAD ? TILE : 1];
    };
    u32 words[SPLITS_STABLY ? TILE + 1 : 1];
    ranker<BINS> ranks;
    position moves[SCATTERS ? BINS : 1]; // from a place in the tile to that in the range

    DEVICE position move_of(u32 slot) const {
        return *(const position *)((const u8 *)moves + slot * (sizeof(position) / 4));
    }

    struct route {
        const tile_split &split;
        u32 count;

        DEVICE u32 source(u32 i) const {
            return min(i, count - 1);
        }

        DEVICE u32 origin(u32 place) const {
            return SPLITS_STABLY ? split.words[place] & 0xffff : place;
        }

        DEVICE position target(u32 place) const {
            return SCATTERS ? split.move_of(split.words[place] >> 16) + place : place;
        }
    };

    // `ranks` must be clear, and `slots` holds 4 times each item's bin. `visit(bin, start, count)` is called as by
    // ranker::scan, and with SCATTERS must complete `moves`.
    template <class Visit>
    DEVICE void arrange(const share<TILE_ITEMS> &mine, const item_bits (&loaded)[TILE_ITEMS], u32 (&slots)[TILE_ITEMS],
                        u32 used, Visit visit) {
        if (mine.has_padding())
            mine.each([&](u32 k, u32) { slots[k] = mine.is_real(k) ? slots[k] : 4 * min(used, BINS - 1); });
        if (SPLITS_STABLY) {
            mine.each([&](u32 k, u32 i) { keys[i] = loaded[k]; });
            if (threadIdx.x == 0)
                words[mine.padded()] = ~0u;
        }
        // Of floats with no payload, only the zeros and the NaNs must keep their order.
        constexpr bool HAS_FEW_TIES = TIES_SHOW && !SPLITS_STABLY;
        const auto matters = [&](u32 k) { return !HAS_FEW_TIES || is_zero_or_nan(loaded[k]); };
        bool has_ties = false;
#pragma unroll
        for (u32 k = 0; k < TILE_ITEMS && HAS_FEW_TIES; k++)
            has_ties |= matters(k);
        ranks.take_turns(
            mine, [&](u32 k) { return slots[k]; }, HAS_FEW_TIES && __any_sync(ALL_LANES, has_ties), matters,
            [&](u32 k, u32 turns) { slots[k] = ranks.own_half(turns, slots[k]); });
        __syncthreads();
        ranks.scan(min(used + 1, BINS), visit);
        __syncthreads();
        mine.each([&](u32 k, u32) { slots[k] += ranks.own_half(ranks.word_at(slots[k] >> 16)); });
        mine.each([&](u32 k, u32 i) {
            const u32 place = slots[k] & 0xffff;
            if (SPLITS_STABLY)
                words[place] = (slots[k] & 0xffff0000) + i;
            else
                keys[place] = loaded[k];
        });
        __syncthreads();
    }

    // `from` is the tile's input. `to` is the tile's output, or with SCATTERS that of its whole range.
    DEVICE void write(const source &from, const source &to, const share<TILE_ITEMS> &mine, position first_index,
                      bool writes_keys) {
        const route way = {*this, mine.count};
        for (;;) {
            bool wrong = false;
            mine.emit(
                [&](u32 place) {
                    if (SPLITS_STABLY)
                        wrong |= words[place] > words[place + 1];
                    return addressed<item_bits>{way.target(place), keys[way.origin(place)]};
                },
                [&](u32, addressed<item_bits> own) {
                    if (writes_keys)
                        to.keys[own.target] = own.thing;
                });
            if (!SPLITS_STABLY || !RARELY(__syncthreads_or(wrong)))
                break;
            repair(mine.padded());
        }
        if (HAS_PAYLOAD)
            move_payload(from, to, mine, first_index, payload, way);
    }

  private:
    // Restores stability by an odd-even transposition sort. Atomics can only have changed the order within a row of 32.
    DEVICE void repair(u32 count) {
#pragma unroll 1
        for (u32 round = 0; round < 32; round++) {
#pragma unroll 1
            for (u32 place = 2 * threadIdx.x + round % 2; place + 1 < count; place += 2 * THREADS) {
                const u32 word = words[place], next = words[place + 1];
                words[place] = min(word, next);
                words[place + 1] = max(word, next);
            }
            __syncthreads();
        }
    }
};

// Padding, and what lies beyond it, is a copy of the last key.
DEVICE void load_tile(const item_bits *keys, const share<TILE_ITEMS> &mine, item_bits (&loaded)[TILE_ITEMS]) {
    if (USUALLY(mine.count == TILE))
#pragma unroll
        for (u32 k = 0; k < TILE_ITEMS; k++)
            loaded[k] = keys[mine.first + 32 * k];
    else
#pragma unroll
        for (u32 k = 0; k < TILE_ITEMS; k++)
            loaded[k] = keys[min(mine.first + 32 * k, mine.count - 1)];
}

// Starts to bring `count` elements into L2.
template <u32 BYTES> DEVICE void prefetch_lines(const void *start, u32 count) {
#pragma unroll 1
    for (u32 byte = 128 * threadIdx.x; byte < count * BYTES; byte += 128 * THREADS)
        ptx_prefetch((const u8 *)start + byte);
}

DEVICE void prefetch_tile_payload(const source &from, u32 count) {
    if (VALUE_BYTES)
        prefetch_lines<VALUE_BYTES>(from.values, count);
    if (HAS_INDICES && from.indices)
        prefetch_lines<sizeof(carried_index)>(from.indices, count);
}
