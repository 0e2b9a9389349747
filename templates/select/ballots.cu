// What select/direct.cu and table/direct.cu share: jobs whose items stay in registers. A lane's item k is the part's
// item 32 * k + lane, so a ballot gives the flags of 32 items in a row.
//@ include("arch/lean.cu")
//@ include("block/pack.cu")

constexpr u32 LANE_ITEMS = PART_ITEMS / 32;

DEVICE bool has_item(const part &at, u32 k) {
    return (i32)(32 * k) < (i32)(at.items - lane());
}

DEVICE u64 index_of(const part &at, u32 k) {
    return at.first + lane() + 32 * k;
}

// Such a job stages nothing. But while its block waits for a ticket, the items can travel to L2.
template <class Loader, u32 ITEM_BYTES> DEVICE void prefetch_lines(const void *items, const part &at) {
    if constexpr (Loader::PREFETCHES && $(policy.variant ~= "cluster"))
#pragma unroll
        for (u32 first = 0; first < PART_ITEMS * ITEM_BYTES; first += 32 * 128)
            if (first + 128 * lane() < at.items * ITEM_BYTES)
                ptx_prefetch((const u8 *)items + at.first * ITEM_BYTES + (first + 128 * lane()));
}

template <class Loader> DEVICE void prefetch_given(const select_args &args, const part &at) {
    if ($(problem.test == "flags"))
        prefetch_lines<Loader, 1>(args.marks, at);
}

// The bytes that hold an item's flag or its bit of the mask, and its bit of validity.
struct given_marks {
    u32 mark, validity;

    DEVICE void load(const select_args &args, const part &at, u32 k) {
        //@ if problem.test == "flags" then
        mark = (args.marks + at.first + lane())[32 * k];
        //@ elseif problem.test == "mask" then
        mark = (args.marks + at.first / 8 + (args.first_bit + lane()) / 8)[4 * k];
        //@ end
        //@ if problem.nullable then
        validity = (args.input.validity + at.first / 8 + (args.input.validity_first_bit + lane()) / 8)[4 * k];
        //@ end
    }

    DEVICE bool is_marked(const select_args &args) const {
        return $(problem.test == "mask" and "mark >> (args.first_bit + lane()) % 8 & 1" or "mark");
    }

    DEVICE bool is_valid(const select_args &args) const {
        return $(not problem.nullable) || validity >> (args.input.validity_first_bit + lane()) % 8 & 1;
    }
};

// The part's items that pass a test.
struct ballots {
    u32 words[LANE_ITEMS], total;

    DEVICE void vote(u32 k, bool passes) {
        words[k] = __ballot_sync(ALL_LANES, passes);
        total += __popc(words[k]);
    }

    // Calls `on_item(k, passes, rank)` for each of the lane's items. `rank` counts the part's earlier items that pass.
    template <class OnItem> DEVICE void visit(OnItem on_item) const {
        u32 before = 0;
#pragma unroll
        for (u32 k = 0; k < LANE_ITEMS; k++) {
            on_item(k, words[k] & 1u << lane(), before + __popc(words[k] & ((1u << lane()) - 1)));
            before += __popc(words[k]);
        }
    }

    // The outputs that hold no items: the count, the indices and the mask.
    DEVICE void write_numbers(const select_args &args, const part &at, u64 kept_before) const {
        if (at.last && lane() == 0 && args.out_count)
            *args.out_count = kept_before + total;
        //@ if problem.indices then
        visit([&](u32 k, bool keeps, u32 rank) {
            if (keeps)
                (($("u"..8 * problem.indices) *)args.out_indices + kept_before)[rank] = index_of(at, k);
        });
        //@ end
        //@ if problem.out_mask then
#pragma unroll
        for (u32 k = 0; k < LANE_ITEMS; k++)
            if (lane() % 8 == 0 && has_item(at, k))
                (args.out_mask + at.first / 8 + lane() / 8)[4 * k] = words[k] >> lane();
        //@ end
    }
};
