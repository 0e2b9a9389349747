// A block's queue of the segments that are too long for one warp, for segments/whole.cu. Each is split into interleaved
// parts, at most one for each warp, and the parts of all of them are dealt to the warps in turn. How a segment is split
// does not depend on the order of the queue.
//@ include("segments/folds.cu")

constexpr u32 MOST_QUEUED = 256, MOST_PARTS = 2 * MOST_QUEUED;
constexpr u32 WARP_BATCH_ITEMS = 32 * BATCH_ITEMS;
constexpr u32 MOST_WARP_BATCHES = 2; // up to this many batches, one warp is about as fast as the queue

struct queue_room {
    u32 size, batches;
    position spent; // the items of the segments that afford() has accepted
    item_range waiting[MOST_QUEUED];
    u16 first_parts[MOST_QUEUED];
    room_for<inner::value, MOST_PARTS> sums;

    // A barrier comes between this and the first add.
    DEVICE void clear() {
        if (threadIdx.x == 0)
            size = batches = 0, spent = 0;
    }
};

struct block_queue {
    queue_room &room;
    position most_segments, most_items; // that the block has, if offsets rise

    // Segments overlap only where offsets fall, and might then each span the input. So a block reads no more items in
    // long segments than rising offsets could give it.
    DEVICE bool afford(const item_range &of) const {
        if (USUALLY(atomicAdd(&room.spent, of.length()) + of.length() <= most_items) && of.length() <= most_items)
            return true;
        atomicAdd(&room.spent, 0 - of.length());
        return false;
    }

    // Whether a segment should be queued. The queue has room for all the segments that pass this test.
    DEVICE bool takes(const item_range &of) const {
        return of.length() > MOST_WARP_BATCHES * WARP_BATCH_ITEMS &&
               (most_segments <= MOST_QUEUED || of.length() > most_items / MOST_QUEUED);
    }

    DEVICE void add(const item_range &of) {
        const u32 place = atomicAdd(&room.size, 1u);
        atomicAdd(&room.batches, (u32)(of.length() / WARP_BATCH_ITEMS));
        if (place < MOST_QUEUED)
            room.waiting[place] = of;
    }

    // A barrier must come between the last add and these two.
    DEVICE u32 size() const {
        return min(room.size, MOST_QUEUED);
    }

    // One thread calls `deliver(range, sum)` for each.
    template <class Deliver> DEVICE void reduce(const folder &items, Deliver deliver) const {
        const u32 count = size(), batch_bits = 32 - __clz(room.batches / MOST_QUEUED);
        const auto parts_of = [&](const item_range &of) {
            return (u32)min(of.length() / WARP_BATCH_ITEMS >> batch_bits, (position)(WARPS - 1)) + 1;
        };
        for (u32 place = 0, dealt = 0; place < count; place++) {
            const item_range next = room.waiting[place];
            const u32 parts = parts_of(next), first = min(dealt, MOST_PARTS - parts), part = (warp() - first) % WARPS;
            dealt += parts;
            if (part >= parts)
                continue;
            const inner::value sum = reduce_team(items.fold(next, 32 * part + lane(), 32 * parts), 32);
            if (lane() == 0)
                room.sums[first + part] = sum;
            if (lane() == 0 && part == 0)
                room.first_parts[place] = first;
        }
        __syncthreads();
        for (u32 place = warp(); place < count; place += WARPS) {
            const item_range next = room.waiting[place];
            const bool holds = lane() < parts_of(next);
            const inner::value sum =
                reduce_team(holds ? room.sums[room.first_parts[place] + lane()] : inner::neutral(), WARPS);
            if (lane() == 0)
                deliver(next, sum);
        }
    }
};
