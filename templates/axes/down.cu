// How the threads that share some columns combine their cells.
//@ include("axes/cells.cu")
//@ include("block/mailbox.cu")

__shared__ room_for<cell, THREADS> shared_cells;

// Of `down` threads that stand `across` apart, this is number `y`. The first gets all their cells, combined in order.
// The whole block calls this, and a barrier must come before the next use.
DEVICE void reduce_down(cell &own, u32 y, u32 down, u32 across) {
#pragma unroll 1
    for (u32 distance = 1; distance < down; distance *= 4) {
        if (y < down && (y & (distance - 1)) == 0)
            shared_cells[threadIdx.x] = own;
        __syncthreads();
#pragma unroll
        for (u32 k = 1; k < 4; k++)
            if ((y & (4 * distance - 1)) == 0 && y + k * distance < down)
                own.append(cell(shared_cells[threadIdx.x + k * distance * across]));
    }
}

// Waits for the cells of `count` boxes, and combines them in order. It ends as reduce_down
// does.
template <u32 MOST_BYTES, class BoxOf>
DEVICE cell collect_down(u32 count, u32 y, u32 down, u32 across, u32 tag, BoxOf box_of) {
    constexpr u32 AT_ONCE = sizeof(cell) * 4 <= MOST_BYTES ? 4 : sizeof(cell) * 2 <= MOST_BYTES ? 2 : 1;
    const u32 share = small_quotient(count + down - 1, down), end = y < down ? min((y + 1) * share, count) : 0;
    cell sum;
#pragma unroll 1
    for (u32 first = y * share; first < end; first += AT_ONCE) {
        box_for<cell> seen[AT_ONCE];
        for (u32 missing = 1; missing;) {
#pragma unroll
            for (u32 k = 0; k < AT_ONCE; k++)
                seen[k] = box_for<cell>::read(box_of(min(first + k, end - 1)));
            missing = 0;
#pragma unroll
            for (u32 k = 0; k < AT_ONCE; k++)
                missing |= seen[k].mismatch(tag);
        }
#pragma unroll
        for (u32 k = 0; k < AT_ONCE; k++)
            if (first + k < end)
                sum.append(seen[k].contents(sum));
    }
    reduce_down(sum, y, min(count, down), across);
    return sum;
}
