// Where a task's items lie, for sort/finish.cu. sort/partition.cu has put each tile of the range in the order of its
// bins. A piece is one bin's items in one tile, and a task's items are its bin's pieces, tile after tile.
//@ include("sort/work.cu")

constexpr u32 MOST_PIECES = $geometry.most_pieces;

struct piece {
    u32 start, count; // within its tile
};

DEVICE piece piece_of(const work &left, const task &own, u32 tile) {
    if (tile >= ceil_div(own.count, TILE))
        return {};
    const u16 *starts = left.piece_starts + (u64)(own.first_tile + tile) * BINS + own.bin;
    return {starts[0], (u32)starts[1] - starts[0]};
}

enum { ITEMS_SUM, STARTS_SUM, PIECES_SUM }; // the last counts pieces that are not empty
typedef block_sums<numbers<3>> piece_sums;

struct bin_extent {
    u32 start, count; // in the sorted range
};

// Maps each item that a block sorts at once to its place in the range. A row is 32 consecutive items.
struct item_map {
    struct alignas(8) row_marks {
        u32 first; // the piece of the row's first item
        u32 opens; // a bit for each later item that opens a piece
    } rows[CAPACITY / 32];
    u32 distances[MOST_PIECES + 1]; // for each piece that is not empty: an item's place minus its number
    piece_sums sums;

    // `table` is `distances`, or what was given to map_one_by_one. Places rise, and padding gets one beyond the last.
    DEVICE u32 source(const u32 *table, u32 row, u32 column) const {
        const row_marks marks = rows[row];
        return table[marks.first + __popc(marks.opens & ~0u >> (31 - column))] + 32 * row + column;
    }

    // Each of the three map_ functions ends with a barrier.
    DEVICE void map_in_place() {
#pragma unroll 1
        for (u32 row = threadIdx.x; row < CAPACITY / 32; row += THREADS)
            rows[row] = {0, 0};
        if (threadIdx.x == 0)
            distances[0] = 0;
        __syncthreads();
    }

    // For a table that has each item's own distance.
    DEVICE void map_one_by_one(u32 count) {
#pragma unroll 1
        for (u32 row = threadIdx.x; row < CAPACITY / 32; row += THREADS)
            rows[row] = 32 * row < count ? row_marks{32 * row, ~1u & ~0u >> (32 - min(count - 32 * row, 32u))}
                                         : row_marks{count - 1, 0};
        __syncthreads();
    }

    // Maps the task's items from `skipped` on. Its range has at most MOST_PIECES tiles.
    DEVICE bin_extent map_pieces(const work &left, const task &own, u32 skipped) {
        constexpr u32 OWN = MOST_PIECES / THREADS;
        piece pieces[OWN];
        numbers<3> sum = {};
#pragma unroll
        for (u32 k = 0; k < OWN; k++)
            pieces[k] = piece_of(left, own, threadIdx.x * OWN + k);
#pragma unroll
        for (u32 k = 0; k < OWN; k++)
            sum = sum + numbers<3>{pieces[k].count, pieces[k].start, pieces[k].count > 0};
#pragma unroll 1
        for (u32 row = threadIdx.x; row < CAPACITY / 32; row += THREADS)
            rows[row] = {MOST_PIECES, 0};
        if (threadIdx.x == 0)
            distances[MOST_PIECES] = 1u << 31;
        const numbers<3> before = sums.before(sum), total = sums.total();

        u32 number = before.at[PIECES_SUM];
        i32 first = (i32)before.at[ITEMS_SUM] - (i32)skipped;
#pragma unroll
        for (u32 k = 0; k < OWN; k++) {
            const i32 end = min(first + (i32)pieces[k].count, (i32)CAPACITY);
            mark_rows((max(first, 0) + 31) >> 5, (end + 31) >> 5, number);
            if (!pieces[k].count)
                continue;
            distances[number] = (threadIdx.x * OWN + k) * TILE + pieces[k].start - first;
            if (first > 0 && first < (i32)CAPACITY && first % 32)
                atomicOr(&rows[first / 32].opens, 1u << first % 32);
            first += (i32)pieces[k].count;
            number++;
        }
        __syncthreads();
        return {total.at[STARTS_SUM], total.at[ITEMS_SUM]};
    }

  private:
    // Each lane passes the rows that start in its piece `number`. Nearly sorted keys make long pieces, whose rows the
    // whole warp marks.
    DEVICE void mark_rows(i32 first, i32 end, u32 number) {
        const bool is_long = end - first > 16;
#pragma unroll 1
        for (i32 row = first; row < end && !is_long; row++)
            rows[row].first = number;
        for (u32 rest = __ballot_sync(ALL_LANES, is_long); RARELY(rest); rest &= rest - 1) {
            const u32 owner = __ffs((int)rest) - 1, its_number = wt::shuffle(number, owner);
            const i32 its_end = wt::shuffle(end, owner);
#pragma unroll 1
            for (i32 row = wt::shuffle(first, owner) + (i32)lane(); row < its_end; row += 32)
                rows[row].first = its_number;
        }
    }
};
