// A range of items, combined by any number of threads, for operators that commute.
//@ include("segments/base.cu")
//@ include("block/batch.cu")
//@ include("block/running.cu")
//@ include("block/shuffle.cu")

constexpr u32 VECTORS = $vectors;                 // the packs that a thread has in flight
constexpr u32 BATCH_ITEMS = VECTORS * PACK_ITEMS; // and so the items of one batch of loads

// Whether every range is known to be whole packs, and to need only one batch of its threads' loads.
constexpr bool ALIGNED = $(geometry.is_aligned == true), ONE_BATCH = $(geometry.is_one_batch == true);

// Whether whole packs get a path with no masks. Teams whose segments have many lengths would run both paths.
constexpr bool SPARES_MASKS =
    $(policy.variant == "rows" or problem.mean ~= nil and (problem.item.size < 4 or problem.value_size > 4));

// Short segments at any offsets often share a sector, so their loads keep it in L1.
constexpr bool SHARES_SECTORS = $(problem.by == "offsets" and not problem.mean);

struct item_range {
    position segment, first, end;

    DEVICE position length() const {
        return end - first;
    }
};

// Whether a lane combines at this level of a team's tree. A user's operator must not see operands that go unused.
DEVICE bool takes_operand(u32 distance) {
    return OPERATOR_IS_PURE || lane() % (2 * distance) == 0;
}

// The first of each `lanes` lanes gets their total.
DEVICE inner::value reduce_team(inner::value own, u32 lanes) {
    return wt::reduce_lanes(
        own, lanes, [](const inner::value &a, const inner::value &b) { return inner::combine(a, b); },
        [](u32 distance) { return takes_operand(distance); });
}

// Combines loads of WIDTH items that lie `stride` items apart from item `at` on. Only the items from place `skip` up to
// place `left` count. With WHOLE_LOADS, neither place lies within a load. With HAS_FIRST, `left` is above 0.
template <bool WHOLE_LOADS, u32 WIDTH = PACK_ITEMS, bool HAS_FIRST = true, u32 LOADS>
DEVICE inner::value fold_loaded(const input_args &input, const pack (&loaded)[LOADS], position at, i32 stride, i32 skip,
                                i32 left) {
    constexpr u32 GROUP = LOADS * WIDTH < 32 ? LOADS : 32 / WIDTH; // more would take too many registers
    inner::value sum = inner::neutral();
#pragma unroll
    for (u32 group = 0; group < LOADS; group += GROUP) {
        const auto index_of = [&](u32 k) { return at + (group + k / WIDTH) * stride + k % WIDTH; };
        inner::batch_of<GROUP * WIDTH> batch;
#pragma unroll
        for (u32 k = 0; k < GROUP; k++) {
            const i32 live = left - (i32)(group + k) * stride;
            const bool exists = (HAS_FIRST && group + k == 0) || live > 0;
            const u32 valid = valid_items<WIDTH>(input, exists ? index_of(k * WIDTH) : HAS_FIRST ? at : 0);
#pragma unroll
            for (i32 j = 0; j < (i32)WIDTH; j++) {
                const bool is_inside = WHOLE_LOADS ? exists : (j < live) & (group + k > 0 || j >= skip);
                batch.put(k * WIDTH + j, is_inside & (valid >> j & 1), input, item_in(loaded[group + k], j),
                          index_of(k * WIDTH + j));
            }
        }
        sum = group ? inner::combine(sum, batch.fold(index_of)) : batch.fold(index_of);
    }
    return sum;
}

// A range is read as the aligned packs that cover it, wherever it starts. Only the few peeled items at the two ends of
// the whole input are read one by one.
struct folder {
    const input_args &input;
    position packed_first, packed_end;

    DEVICE folder(const input_args &input, position items)
        : input(input), packed_first(min((position)items_before_pack(item_address(input, 0)), items)),
          packed_end(items - (items - packed_first) % PACK_ITEMS) {}

    template <bool FEW_BATCHES>
    DEVICE inner::value fold_packs(position first, position end, u32 member, u32 members) const {
        const i32 stride = members * PACK_ITEMS, own = member * PACK_ITEMS;
        i32 skip = ALIGNED ? 0 : (first - packed_first) % PACK_ITEMS;
        position at = first - skip + own;
        inner::value short_sum = inner::neutral();
        inner::running_value sum;
#pragma unroll 1
        for (; at < end; at += VECTORS * stride, skip = 0) {
            // With a condition on each load, the compiler waits for the first before it starts the rest.
            const i32 left = min(end - at, (position)1 << 30);
            pack loaded[VECTORS];
#pragma unroll
            for (i32 k = 0; k < (i32)VECTORS; k++)
                loaded[k] = load_pack<SHARES_SECTORS>(item_address(input, at + (k * stride < left ? k * stride : 0)));
            // This condition is the same in all of the range's threads.
            const bool has_whole_packs =
                ALIGNED || (SPARES_MASKS && !skip && (left % PACK_ITEMS == 0 || left + own >= (i32)VECTORS * stride));
            const inner::value batch = has_whole_packs
                                           ? fold_loaded<true>(input, loaded, at, stride, 0, left)
                                           : fold_loaded<false>(input, loaded, at, stride, skip - own, left);
            if (ONE_BATCH)
                return batch;
            if (FEW_BATCHES)
                short_sum = inner::combine(short_sum, batch);
            else
                sum.add(batch);
        }
        return FEW_BATCHES || ONE_BATCH ? short_sum : sum.total();
    }

    // The share of one of `members` threads. Its first peeled item loads beside its packs. With FEW_BATCHES the thread
    // has 9 batches at most, whose sum needs no extra precision.
    template <bool FEW_BATCHES = false> DEVICE inner::value fold(const item_range &of, u32 member, u32 members) const {
        if (ALIGNED)
            return fold_packs<FEW_BATCHES>(of.first, of.end, member, members);
        const position back_first = max(of.first, packed_end);
        const u32 front = min(of.end, packed_first) - min(of.first, packed_first);
        const u32 peeled_items = PACK_ITEMS > 1 ? front + (max(of.end, packed_end) - back_first) : 0;
        const auto index_of = [&](u32 peeled) {
            return peeled < front ? of.first + peeled : back_first + (peeled - front);
        };
        const auto load_peeled = [&](u32 peeled) {
            return peeled < peeled_items ? to_words(load_item(item_address(input, index_of(peeled))))
                                         : words_of<item>{};
        };
        words_of<item> loaded = {};
        if (RARELY(peeled_items))
            loaded = load_peeled(member);
        inner::value sum =
            fold_packs<FEW_BATCHES>(max(of.first, packed_first), min(of.end, packed_end), member, members);
#pragma unroll 1
        for (u32 peeled = member; RARELY(peeled < peeled_items); peeled += members, loaded = load_peeled(peeled))
            if (valid_items<1>(input, index_of(peeled)))
                sum = inner::combine(sum, inner::take(input, bits_as<item>(loaded), index_of(peeled)));
        return sum;
    }
};
