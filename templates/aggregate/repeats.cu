// For split_rows.cu: combines the rows of a tile that have the same group, so that a common group does not crowd its
// bucket.
//
// Every fourth row claims the slot that its group hashes to, and the tile's earliest claim wins, which favours common
// groups. All the rows of the winner's group add to the slot's cell. The winner takes the total, and the others are
// dropped. A row whose float would not add exactly stays as it is. So the result does not depend on the order in which
// threads run.

constexpr u32 SLOTS = TILE / 2;

// A group's address has 31 bits, and the hash is one-to-one on those. The hash's high bits are the slot.
DEVICE u32 hash_of(u32 address) {
    return address * (0x9e3779b1u * 2);
}

DEVICE u32 slot_of(u32 address) {
    return __umulhi(hash_of(address), SLOTS);
}

// A claim has the row's rank in its high bits, and below those the bits of the hash that the slot leaves out.
constexpr u32 RANK_UNIT = (1ull << 31) / SLOTS, UNCLAIMED = ~0u;

DEVICE u32 claim_of(u32 address, u32 row) {
    return (row / STEP * THREADS + threadIdx.x) * RANK_UNIT + hash_of(address) / 2 % RANK_UNIT;
}

template <class Aggregate> DEVICE u32 tile_scale(const Aggregate &) {
    if constexpr (Aggregate::KIND == FLOAT_SUM)
        return reals_of<Aggregate>::common_scale(TILE);
    else
        return 0;
}

// The common levels must start at 0. Gives a bit for each row that may be combined with others.
DEVICE u32 find_exact_rows(const table_args &args, stored_rows &rows) {
    each_float_sum(args, [&](auto aggregate, auto fixed) {
        atomicMax(common_levels + aggregate.INDEX, fixed.finite_level(rows.operands(aggregate)) + 1);
    });
    __syncthreads();
    u32 exact = ROW_BITS;
    each_float_sum(args, [&](auto aggregate, auto fixed) {
        const auto &values = rows.operands(aggregate);
        const u32 scale = tile_scale(aggregate);
        if (RARELY(!fixed.are_finite(values) || !fixed.are_exact(values, scale)))
            each_row([&](u32 row) {
                if (!fixed.are_finite({values[row]}) || !fixed.are_exact({values[row]}, scale))
                    exact &= ~(1u << row);
            });
    });
    return exact;
}

// The whole block calls it, with `room` for the claims and the cells, and needs a barrier before it uses that again.
// Gives whether many rows were dropped.
DEVICE bool combine_repeats(const table_args &args, stored_rows &rows, u8 *room) {
    u32 *claims = (u32 *)room;
    const auto cells = [&](auto aggregate) {
        return cells_of<decltype(aggregate), SLOTS>{claims + SLOTS + aggregate.CELL_AT / 4 * SLOTS};
    };
    __syncthreads();
    fill_words<4 * SLOTS>(claims, UNCLAIMED);
    fill_words<$problem.query.cell_bytes * SLOTS>(claims + SLOTS, 0);
    const u32 exact = find_exact_rows(args, rows);
    // Rows that were dropped before match no claim.
    const auto takes_part = [&](u32 row) { return exact >> row & 1; };
    const auto claims_slot = [&](u32 row) {
        return row % STEP == 0 && takes_part(row) && rows.addresses[row] < DROPPED;
    };
    each_row([&](u32 row) {
        if (claims_slot(row))
            atomicMin(claims + slot_of(rows.addresses[row]), claim_of(rows.addresses[row], row));
    });
    __syncthreads();

    u32 winners = 0, joiners = 0;
    each_below<ROWS / STEP>([&](u32 step) {
        u32 slots[STEP];
        bool adds[STEP];
        each_below<STEP>([&](u32 k) {
            const u32 row = step * STEP + k, slot = slot_of(rows.addresses[row]);
            const u32 difference = claims[slot] ^ claim_of(rows.addresses[row], row);
            const bool wins = claims_slot(row) && !difference;
            adds[k] = takes_part(row) && difference % RANK_UNIT == 0 && claims[slot] != UNCLAIMED;
            slots[k] = adds[k] ? slot : lane();
            winners |= (u32)wins << row;
            if (adds[k] && !wins)
                rows.addresses[row] = dropped_address(), joiners = row + 1;
        });
        each_aggregate(args, [&](auto aggregate) {
            typename decltype(aggregate)::operand values[STEP];
            each_below<STEP>([&](u32 k) { values[k] = adds[k] ? rows.operands(aggregate)[step * STEP + k] : 0; });
            cells(aggregate).add_all(slots, values, 1, tile_scale(aggregate));
        });
    });
    const bool are_many = __syncthreads_count(joiners == ROWS) > THREADS / 8;

    each_aggregate(args, [&](auto aggregate) {
        each_below<ROWS / STEP>([&](u32 step) {
            const u32 row = step * STEP;
            const bool wins = winners >> row & 1;
            const auto total = cells(aggregate).get(wins ? slot_of(rows.addresses[row]) : 0);
            const auto sum = cells(aggregate).lower(total, tile_scale(aggregate));
            rows.operands(aggregate)[row] = wins ? sum : rows.operands(aggregate)[row];
        });
    });
    return are_many;
}
