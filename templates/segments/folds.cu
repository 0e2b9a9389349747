// A range of items, combined by any number of threads, for operators that commute.
//@ include("segments/base.cu")
//@ include("block/batch.cu")
//@ include("block/running.cu")
//@ include("block/shuffle.cu")

constexpr u32 VECTORS = $vectors;                 // the packs that a thread has in flight
constexpr u32 BATCH_ITEMS = VECTORS * PACK_ITEMS; // and so the items of one batch of loads

struct item_range {
    position segment, first, end;

    DEVICE position length() const {
        return end - first;
    }
};

// The first of each `lanes` lanes gets their total.
DEVICE inner::value reduce_team(inner::value own, u32 lanes) {
    return wt::reduce_lanes(
        own, lanes, [](const inner::value &a, const inner::value &b) { return inner::combine(a, b); },
        [](u32 distance) { return OPERATOR_IS_PURE || lane() % (2 * distance) == 0; });
}

// A range is read as the aligned packs that cover it, wherever it starts. Only the few peeled items at the two ends of
// the whole input are read one by one.
struct folder {
    const input_args &input;
    position packed_first, packed_end;

    DEVICE folder(const input_args &input, position items)
        : input(input), packed_first(min((position)items_before_pack(item_address(input, 0)), items)),
          packed_end(items - (items - packed_first) % PACK_ITEMS) {}

    // Of packs that lie `stride` items apart from item `at` on, the items from place `skip` up to place `left`. In a
    // WHOLE batch that is all of them.
    template <bool WHOLE>
    DEVICE inner::value fold_loaded(const pack (&loaded)[VECTORS], position at, i32 stride, i32 skip, i32 left) const {
        constexpr u32 GROUP = BATCH_ITEMS < 32 ? VECTORS : 32 / PACK_ITEMS; // the packs of one fold_batch
        inner::value sum = inner::neutral();
#pragma unroll
        for (u32 group = 0; group < VECTORS; group += GROUP) {
            const auto index_of = [&](u32 k) { return at + (group + k / PACK_ITEMS) * stride + k % PACK_ITEMS; };
            u32 valid = 0;
#pragma unroll
            for (u32 k = 0; k < GROUP; k++) {
                const u32 live = WHOLE ? PACK_ITEMS : min(max(left - (i32)(group + k) * stride, 0), (i32)PACK_ITEMS);
                const u32 present = valid_items<PACK_ITEMS>(input, live ? index_of(k * PACK_ITEMS) : at);
                valid |= (present & ((1u << live) - 1)) << k * PACK_ITEMS;
            }
            valid &= WHOLE || group ? ~0u : ~0u << skip;
            room_for<result, GROUP * PACK_ITEMS> items;
#pragma unroll
            for (u32 k = 0; k < GROUP * PACK_ITEMS; k++)
                items[k] = inner::convert_if(valid >> k & 1, input,
                                             item_in(loaded[group + k / PACK_ITEMS], k % PACK_ITEMS), index_of(k));
            const inner::value folded = inner::fold_batch(items, valid, index_of);
            sum = group ? inner::combine(sum, folded) : folded;
        }
        return sum;
    }

    DEVICE inner::value fold_packs(const item_range &of, u32 member, u32 members) const {
        const position first = max(of.first, packed_first), end = min(of.end, packed_end);
        const i32 stride = members * PACK_ITEMS, own = member * PACK_ITEMS;
        i32 skip = (first - packed_first) % PACK_ITEMS;
        position at = first - skip + own;
        if (at >= end)
            return inner::neutral();
        inner::running_value sum;
#pragma unroll 1
        for (bool is_first = true; at < end; is_first = false, skip = 0) {
            // With a condition on each load, the compiler waits for the first before it starts the rest.
            const i32 left = min(end - at, (position)1 << 30);
            pack loaded[VECTORS];
#pragma unroll
            for (i32 k = 0; k < (i32)VECTORS; k++)
                loaded[k] = load_pack(item_address(input, at + (k * stride < left ? k * stride : 0)));
            const inner::value batch = !skip && left + own >= (i32)VECTORS * stride
                                           ? fold_loaded<true>(loaded, at, stride, 0, left)
                                           : fold_loaded<false>(loaded, at, stride, member ? 0 : skip, left);
            at += VECTORS * stride;
            if (is_first && at >= end)
                return batch;
            sum.add(batch);
        }
        return sum.total();
    }

    // The share of one of `members` threads. Its first peeled item loads beside its packs.
    DEVICE inner::value fold(const item_range &of, u32 member, u32 members) const {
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
        inner::value sum = fold_packs(of, member, members);
#pragma unroll 1
        for (u32 peeled = member; RARELY(peeled < peeled_items); peeled += members, loaded = load_peeled(peeled))
            if (valid_items<1>(input, index_of(peeled)))
                sum = inner::combine(sum, inner::take(input, bits_as<item>(loaded), index_of(peeled)));
        return sum;
    }
};
