// sort/finish.cu's fallback for a bin that has more items than a block sorts at once. The block sorts it in parts, each
// an interval of keys that it sifts out of the whole bin. That needs no memory, and the pieces are only read.
//@ include("sort/pieces.cu")

constexpr u32 PART = CAPACITY / 2;

// This overlays block_sort's `words`, of which a part's sort needs only the first half and 32 more.
struct sift_room {
    u32 ends[THREADS], distances[THREADS]; // of a batch of pieces
    u32 unused[PART - 2 * THREADS + 32];
    u32 listed[PART]; // for each item of the part: its place in the range, minus its number in the part
};

struct sifted {
    bin_extent bin;
    u32 matches;
    ordinal least, greatest;
};

// Counts the task's items with ordinals from `from` to `to`, and lists as many as fit after the first `skipped`.
DEVICE sifted sift(const work &left, const task &own, ordinal from, ordinal to, u32 skipped, sift_room &room,
                   piece_sums &sums, block_extremes &extremes) {
    constexpr u32 RUN = 8;
    const item_bits *keys = left.buffer.keys + own.start;
    sifted found = {{0, 0}, 0, LAST_ORDINAL, 0};
    for (u32 first_tile = 0; first_tile < ceil_div(own.count, TILE); first_tile += THREADS) {
        const piece mine = piece_of(left, own, first_tile + threadIdx.x);
        __syncthreads();
        const u32 before = sums.before({mine.count, mine.start, 0}).at[ITEMS_SUM];
        const numbers<3> totals = sums.total();
        const u32 total = totals.at[ITEMS_SUM];
        room.ends[threadIdx.x] = before + mine.count;
        room.distances[threadIdx.x] = (first_tile + threadIdx.x) * TILE + mine.start - before;
        found.bin.start += totals.at[STARTS_SUM];
        found.bin.count += total;

        for (u32 first = 0; first < total; first += RUN * THREADS) {
            __syncthreads();
            const auto number_of = [&](u32 k) { return min(first + threadIdx.x * RUN + k, total - 1); };
            u32 places[RUN] = {}, matched = 0; // at first the pieces
#pragma unroll 1
            for (u32 step = THREADS / 2; step > 0; step /= 2)
#pragma unroll
                for (u32 k = 0; k < RUN; k++)
                    places[k] += room.ends[places[k] + step - 1] <= number_of(k) ? step : 0;
#pragma unroll
            for (u32 k = 0; k < RUN; k++)
                places[k] = room.distances[places[k]] + number_of(k);
#pragma unroll
            for (u32 k = 0; k < RUN; k++) {
                const ordinal key = ordinal_of(keys[places[k]]);
                if (first + threadIdx.x * RUN + k < total && key >= from && key <= to) {
                    matched |= 1u << k;
                    found.least = min(found.least, key);
                    found.greatest = max(found.greatest, key);
                }
            }
            u32 number = found.matches + sums.before({(u32)__popc(matched), 0, 0}).at[ITEMS_SUM] - skipped;
            found.matches += sums.total().at[ITEMS_SUM];
#pragma unroll
            for (u32 k = 0; k < RUN; k++) {
                if (matched >> k & 1 && number < PART)
                    room.listed[number] = places[k] - number;
                number += matched >> k & 1;
            }
        }
    }
    extremes.widen(found.least, found.greatest);
    return found;
}

// How far a task has come: its items below `from` are sorted, and so are the first `skipped` that equal `from`.
struct overflow {
    ordinal from;
    ordinal span; // of the last part's keys, or 0; the next part tries the same span first
    u32 skipped;

    // Lists the next part, and gives the number of its items.
    DEVICE u32 next_part(const work &left, const task &own, bin_extent &bin, sift_room &room, piece_sums &sums,
                         block_extremes &extremes) {
        for (ordinal to = skipped ? from : span && span < LAST_ORDINAL - from ? from + span : LAST_ORDINAL;;) {
            const sifted found = sift(left, own, from, to, skipped, room, sums, extremes);
            bin = found.bin;
            if (!found.matches && to != LAST_ORDINAL) {
                to = LAST_ORDINAL;
            } else if (found.matches > PART && found.least != found.greatest) {
                // As much of the range as would nearly fill a part, if the keys were spread evenly.
                const ordinal range = found.greatest - found.least;
                const u32 share = max(PART * 224 / found.matches, 1u); // of 256
                to = found.least + (range >> 8) * share + ((range & 255) * share >> 8);
            } else {
                const u32 count = min(found.matches - skipped, PART);
                span = found.matches > PART / 4 ? found.greatest - found.least : 0;
                skipped = skipped + count < found.matches ? skipped + count : 0;
                from = skipped ? found.least : found.greatest + 1;
                return count;
            }
        }
    }
};
