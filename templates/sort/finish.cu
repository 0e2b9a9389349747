// The last kernel: a block sorts each task's items and writes them to the output. At stage 0 the tasks are the segments
// themselves, none of which is too long for a block. Otherwise they are listed, and `stage` is how many there may be.
//@ include("sort/block.cu")
//@ include("sort/work.cu")
//@ if geometry.gathers then include("sort/overflow.cu") end

// What a block does next.
struct progress {
    u64 turn;
    position done; // of the task's items
    //@ if geometry.gathers then
    overflow sifting;
    //@ end
};

// Where the items that a block sorts at once come from, and go to.
struct part {
    u64 start, target;
    position first_index;
    u32 count, flags;
};

struct finish_room {
    // These wait here during the sort, which needs the registers.
    progress next;
    part current;
    block_sort<TASK_ITEMS, $(problem.has_payload and "staged" or "item_bits")> sorted;
    //@ if geometry.gathers then
    item_map map;
    //@ end
};

// The route of a task's items, for move_payload in sort/payload.cu.
struct task_route {
    const finish_room &room;
    const u32 *table;
    u32 first, last; // the thread's first item, and the place of the block's last

    DEVICE task_route(const finish_room &held, const u32 *distances, const share<TASK_ITEMS> &mine)
        : room(held), table(distances), first(mine.first), last(mine.count - 1) {
        last = source_of_any(last);
    }

    DEVICE u32 source_of_any(u32 i) const {
        //@ if geometry.gathers then
        i = room.map.source(table, i / 32, i % 32);
        //@ end
        return i;
    }

    DEVICE u32 source(u32 i) const {
        //@ if geometry.gathers then
        return min(room.map.source(table, first / 32 + (i - first) / 32, lane()), last);
        //@ else
        return min(i, last);
        //@ end
    }

    DEVICE u32 origin(u32 place) const {
        return room.sorted.index_at(place);
    }

    DEVICE u32 target(u32 place) const {
        return place;
    }
};

// The two numbers after the last segment's stand for the margins: see margin_at.
DEVICE task task_of_segment(const sort_args &args, u64 segment) {
    const bool is_margin = BY_OFFSETS && segment >= args.segments;
    const bounds own = is_margin ? margin_at(args, segment - args.segments) : segment_at(args, segment);
    return {own.first, (position)(own.end - own.first), 0, 0, 1, 0, is_margin ? COPIES : 0u};
}

// Finds the task's next part, which may be empty, and moves `state` past it. `table` is for the route.
DEVICE part find_part(const work &left, const task &own, finish_room &room, progress &state, const u32 *&table) {
    const position done = state.done + (position)own.share * CAPACITY;
    position total = own.count, step = (position)own.shares * CAPACITY;
    part found = {own.start + done, own.start + done, done, (u32)min(max(total, done) - done, (position)CAPACITY),
                  own.flags};
    //@ if geometry.gathers then
    table = room.map.distances;
    if (found.count && USUALLY(own.flags & GATHERS)) {
        const bool can_map = own.count <= MOST_PIECES * TILE;
        bin_extent bin = {0, 0};
        if (USUALLY(can_map))
            bin = room.map.map_pieces(left, own, done);
        found.count = min(max(bin.count, (u32)done) - (u32)done, CAPACITY);
        if (RARELY((!can_map && !own.share) || (bin.count > CAPACITY && !(own.flags & COPIES)))) {
            sift_room &sifting = *(sift_room *)room.sorted.words;
            step = found.count = state.sifting.next_part(left, own, bin, sifting, room.map.sums, room.sorted.extremes);
            table = sifting.listed;
            room.map.map_one_by_one(found.count);
        }
        found.start = own.start;
        found.target += bin.start;
        total = bin.count;
    } else if (found.count) {
        room.map.map_in_place();
    }
    //@ end
    state.done += step;
    if (done + step >= total)
        state = {state.turn + gridDim.x};
    return found;
}

DEVICE void finish_part(const sort_args &args, const work &left, const part &own, finish_room &room, const u32 *table) {
    const share<TASK_ITEMS> mine(own.count);
    const task_route route(room, table, mine);
    const source from = source_at(args, left, own.flags, own.start);
    const ordinal least = room.sorted.sort(
        mine, own.flags & COPIES, gridDim.x == 1,
        [&](u32 i) {
            const u32 item = route.source(i);
            prefetch_payload(from, item);
            return from.keys[item];
        },
        [&](u32 i) {
            return source_at(args, left, room.current.flags, room.current.start).keys[route.source_of_any(i)];
        });

    const part &kept = room.current;
    const columns<out_index> out = advanced<!HAS_PAYLOAD>(output_of(args), kept.target);
    if (!HAS_PAYLOAD || out.keys)
        mine.emit([&](u32 place) { return room.sorted.bits_at(place, least); },
                  [&](u32 place, item_bits bits) { out.keys[place] = bits; });
    //@ if problem.has_payload then
    move_payload(source_at(args, left, kept.flags, kept.start), out, mine, kept.first_index, room.sorted.staged, route);
    //@ end
}

extern "C" __global__ void __launch_bounds__(THREADS, $geometry.finish_blocks) wt_sort_finish(WORK_PARAMETERS) {
    finish_room &room = shared_room<finish_room, $geometry.shared.finish>();
    const work left = WORK;
    enter_kernel();
    for (progress state = {blockIdx.x}; state.turn < (stage ? stage : args.segments + 2 * BY_OFFSETS);) {
        // The task loads at the same time as the list's length, so it may be junk from past the list's end.
        const u32 listed = $geometry.has_lists && stage ? left.lengths->tasks : 0;
        task own;
        if (stage)
            own = left.tasks[state.turn];
        else
            own = task_of_segment(args, state.turn);
        if ($geometry.has_lists && stage && state.turn >= listed)
            break;
        const u32 *table = nullptr;
        const part found = find_part(left, own, room, state, table);
        if (!found.count)
            continue;
        if (threadIdx.x == 0) {
            room.next = state;
            room.current = found;
        }
        finish_part(args, left, found, room, table);
        state = room.next;
        __syncthreads();
    }
}
