// The variant `strips`: the indices of the set bits of a long field. Each warp has one strip of it, and a grid that
// covers the field is often resident all at once, so the blocks exchange their counts only once.
//
// A row is a word for each lane. While its strip loads, a warp lists as much of it as is sparse and fits, and only
// counts the rest. After the exchange it writes the list, and reads that rest again, two rows at a time.
//@ include("bits/lists.cu")
//@ include("bits/exchange.cu")

constexpr u32 BATCH_ROWS = $rows, PAIR_WORDS = 64;
constexpr u32 CROWDED = 8; // a word with this many set bits ends the sparse part

// A warp's room is its shared memory. First comes its list, which holds the offsets of a full pair of rows, after the
// fewer than 32 that strip::write keeps back. Then comes a queue of sparse words that are not 0, each with the offset
// of its bit 0, so that no lane spends a turn on an empty word.
constexpr u32 ROOM_BYTES = $geometry.room_bytes, LIST_ENTRIES = 32 + 32 * PAIR_WORDS;
constexpr u32 QUEUE_WORDS = (ROOM_BYTES - 2 * LIST_ENTRIES) / 8;

extern __shared__ __align__(128) unsigned char dynamic_shared[];

// The lane's words of the rows from the word `first` on. Those from `end` on are 0.
template <u32 ROWS> DEVICE void load_rows(u32 (&words)[ROWS], const bit_field &field, u32 first, u32 end) {
    const u32 own = first + lane(), whole_end = min(end, field.first_whole + field.whole_words);
    const u32 *from = ptx_settle(field.words + own);
    if (USUALLY(first >= field.first_whole && first + 32 * ROWS <= whole_end)) {
#pragma unroll
        for (u32 row = 0; row < ROWS; row++)
            words[row] = from[32 * row];
        return;
    }
    const i32 left = whole_end - own;
#pragma unroll
    for (i32 row = 0; row < (i32)ROWS; row++) {
        words[row] = 0;
        if ((32 * row < left) & (row || own >= field.first_whole))
            words[row] = from[32 * row];
    }
    if (RARELY(field.is_ragged))
#pragma unroll
        for (u32 row = 0; row < ROWS; row++)
            words[row] |= field.partial_word(own + 32 * row) & (own + 32 * row < end ? ~0u : 0);
}

struct strip {
    const bit_field &field;
    u32 first, end;   // its words, at most 2^11, so that a bit's offset in the strip has 16 bits
    u32 room;         // as an address in shared memory
    u32 next = first; // the first word that is neither queued nor listed
    u32 queued = 0, listed = 0;

    DEVICE u16 *list() const {
        return (u16 *)__cvta_shared_to_generic(room);
    }

    // Each lane reads two of the queue's entries at once.
    DEVICE uint4 *queue() const {
        return (uint4 *)(list() + LIST_ENTRIES) + lane();
    }

    // Queues a batch, unless it is crowded or may not fit, and adds the lane's set bits to `set`. One scan serves four
    // rows, with a byte for each.
    DEVICE bool queue_batch(const u32 (&words)[BATCH_ROWS], u32 &set) {
        constexpr u32 SCANS = BATCH_ROWS / 4;
        u32 own = 0, most = 0, filled[SCANS] = {}, places[SCANS], starts[SCANS + 1] = {queued};
#pragma unroll
        for (u32 row = 0; row < BATCH_ROWS; row++) {
            own += __popc(words[row]), most |= __popc(words[row]);
            filled[row / 4] += settled(min(words[row], 1u)) << 8 * (row % 4);
        }
        if (__any_sync(ALL_LANES, most >= CROWDED))
            return false;
#pragma unroll
        for (u32 k = 0; k < SCANS; k++) {
            const u32 through = sum_through(filled[k]), rows = shuffle(through, 31);
            places[k] = through - filled[k] + rows * 0x01010100;
            starts[k + 1] = __dp4a(rows, 0x01010101u, starts[k]);
        }
        if (starts[SCANS] > QUEUE_WORDS || listed + (CROWDED - 1) * starts[SCANS] > LIST_ENTRIES)
            return false;
        const u32 offset = settled(32 * (next - first + lane()));
#pragma unroll
        for (u32 row = 0; row < BATCH_ROWS; row++) {
            const u32 start = room + 2 * LIST_ENTRIES + 8 * starts[row / 4];
            ptx_store_unless_zero(__dp4a(places[row / 4], 8u << 8 * (row % 4), start), words[row], offset + 1024 * row);
        }
        set += own, queued = starts[SCANS], next += 32 * BATCH_ROWS;
        __syncwarp();
        return true;
    }

    // Lists two entries of the queue for each lane.
    DEVICE void list_entries(const uint4 &two) {
        const u32 later = __popc(two.z), through = listed + sum_through(__popc(two.x) + later);
        list_bits<1>({two.x, two.z}, list(), {through - later, through}, {two.y, two.w});
        listed = shuffle(through, 31);
    }

    // Lists the queue's entries while there are enough for all the lanes, and moves the rest to its front.
    DEVICE void shorten_queue() {
        if (queued < 64)
            return;
        uint4 *from = queue();
#pragma unroll 1
        for (; queued >= 64; queued -= 64, from += 32)
            list_entries(*from);
        if (2 * lane() < queued)
            *queue() = *from;
        __syncwarp();
    }

    DEVICE void empty_queue() {
        if (!queued)
            return;
        uint4 two = {};
        if (2 * lane() < queued)
            two = *queue();
        two.z = 2 * lane() + 1 < queued ? two.z : 0;
        list_entries(two);
    }

    // Returns the lane's part of the strip's set bits.
    DEVICE u32 survey() {
        u32 set = 0, words[BATCH_ROWS], coming[BATCH_ROWS];
        load_rows(coming, field, next, end);
#pragma unroll 1
        while (next < end) {
            memcpy(words, coming, sizeof words);
            if (next + 32 * BATCH_ROWS < end)
                load_rows(coming, field, next + 32 * BATCH_ROWS, end);
            if (!queue_batch(words, set))
                break;
            shorten_queue();
        }
#pragma unroll 1
        for (u32 counted = next; counted < end; counted += 32 * BATCH_ROWS) {
#pragma unroll
            for (u32 row = 0; row < BATCH_ROWS; row++)
                set += __popc(words[row]), words[row] = coming[row];
            if (counted + 2 * 32 * BATCH_ROWS < end)
                load_rows(coming, field, counted + 2 * 32 * BATCH_ROWS, end);
        }
        return set;
    }

    DEVICE void list_pair(const uint2 &words) {
        const u32 through = sum_through(__popc(words.x) | __popc(words.y) << 16), rows = shuffle(through, 31);
        const u32 ends = through + (rows << 16), offset = 32 * (next - first + lane());
        list_bits<4>(words, list() + listed, {ends & 0xffff, ends >> 16}, {settled(offset), settled(offset + 1024)});
        listed += (rows & 0xffff) + (rows >> 16), next += PAIR_WORDS;
    }

    // Writes the list to `out`, and moves that on. A sector that is written in two goes costs memory a read, so unless
    // the strip ends here, the entries after the last whole line stay in the list.
    DEVICE void write(index_type *&out) {
        const u32 kept = next < end ? min((u32)(u64)(out + listed) / (u32)sizeof(index_type) % 32, listed) : 0;
        write_list(out, list(), listed - kept, 32 * first - field.first_bit);
        out += listed - kept;
        if (next >= end)
            return;
        const u16 entry = list()[listed - kept + lane()];
        __syncwarp();
        list()[lane()] = entry;
        __syncwarp();
        listed = kept;
    }
};

KERNEL wt_bits(const __grid_constant__ select_args args) {
    __shared__ u32 totals[WARPS];
    const u32 place = shuffle(warp(), 0);
    prefetch_box(args.scratch);
    enter_kernel();
    const u64 drawn = threadIdx.x == 0 ? draw_ticket(args.scratch) : 0;
    const u64 count = input_count(args.input);
    bit_field field(args, count);
    const u32 length = ((max(field.word_count, 1u) - 1) / THREADS / gridDim.x + 1) * 32; // of a strip

    // Some block will get the ticket blockIdx.x, so prefetch its strips' first rows while the ticket is on its way.
    if (32 * lane() < min(length, 32 * BATCH_ROWS))
        field.prefetch((blockIdx.x * WARPS + place) * length + 32 * lane());
    field.load_ends(count);
    // The shuffle keeps the assembler from working the address out again at each use.
    const u32 room = shuffle((u32)__cvta_generic_to_shared(dynamic_shared) + warp() * ROOM_BYTES, 0);
    const ticket held = share_ticket(args.scratch, drawn);
    const u32 first = (held.number * WARPS + place) * length;
    strip own = {field, first, min(first + length, field.word_count), room};

    const u32 total = warp_reduce(own.survey());
    if (lane() == 0)
        totals[place] = total;
    __syncthreads();
    const u32 strip_total = lane() < WARPS ? totals[lane()] : 0, block_total = warp_reduce(strip_total);
    post_count(args.scratch, held, block_total);

    // The first list is finished while the counts travel.
    u32 coming[2];
    if (own.next < own.end)
        load_rows(coming, field, own.next, own.end);
    own.empty_queue();
    index_type *out = nullptr;
#pragma unroll 1
    for (bool is_first = true; is_first || own.next < own.end; is_first = false) {
        if (own.next < own.end && own.listed < 32) {
            const uint2 words = {coming[0], coming[1]};
            if (own.next + PAIR_WORDS < own.end)
                load_rows(coming, field, own.next + PAIR_WORDS, own.end);
            own.list_pair(words);
        }
        if (is_first) {
            const u32 within = warp_total(lane() < place ? strip_total : 0),
                      before = add_earlier_blocks(args.scratch, held);
            out = (index_type *)args.out_indices + (before + within);
            if (held.number == gridDim.x - 1 && threadIdx.x == 0)
                *args.out_count = before + block_total;
        }
        own.write(out);
    }
}
