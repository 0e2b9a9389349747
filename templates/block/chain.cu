// The operators on structs of more than 128 bytes. Such values do not fit a thread's registers, and the driver reserves
// a kernel's local memory for every thread that the GPU could hold. So here they stay in shared memory and are passed
// by address.
//
// A block takes a tile by ticket, and each thread folds one run of it. The block scans the runs' totals, waits for the
// total of the tiles before it, and passes on the next. Then each thread walks its run again. run_chain(args, job) asks
// a family's job for:
//
//   count                          the number of items
//   place_of(index)                where in the input an item lies
//   ends_segment(index)            whether the running total starts afresh after this item
//   WRITES_RUNS                    false if only `finish` writes
//   before(index, so_far)          the running total, without the item
//   after(index, so_far, ends)     and with it
//   finish(total)                  once, in one thread
//
// A tile writes only after all the tiles before it have folded their runs, so a job may work in place.
//@ include("block/operator.cu")
//@ include("block/mailbox.cu")

constexpr u32 RUN_ITEMS = $run, TILE_ITEMS = THREADS * RUN_ITEMS;

template <class Piece> DEVICE void copy_pieces(void *to, const void *from, u32 first_byte, u32 end_byte) {
#pragma unroll 4
    for (u32 k = first_byte / sizeof(Piece); k < end_byte / sizeof(Piece); k++)
        ((Piece *)to)[k] = ((const Piece *)from)[k];
}

// These four functions are not inlined, since the compiler is slow to take such large structs apart.
__device__ __noinline__ void copy_result(void *to, const void *from) {
    const u32 skew = (u32)(u64)to | (u32)(u64)from;
    const u32 in_vectors = skew % 16 ? 0 : sizeof(result) & ~15, in_words = skew % 4 ? 0 : sizeof(result) & ~3;
    copy_pieces<uint4>(to, from, 0, in_vectors);
    copy_pieces<u32>(to, from, in_vectors, in_words);
    copy_pieces<u8>(to, from, in_words, sizeof(result));
}

__device__ __noinline__ void put_combined(void *to, const void *a, const void *b) {
    const result both = user::wt_op(*(const result *)a, *(const result *)b);
    copy_result(to, &both);
}

__device__ __noinline__ void put_identity(void *to) {
    const result none = user::wt_identity();
    copy_result(to, &none);
}

__device__ __noinline__ void put_item(void *to, const input_args &input, u64 index) {
    //@ if problem.map then
    const result mapped = convert(input, $(problem.no_in and "{}" or "*item_address(input, index)"), index);
    copy_result(to, &mapped);
    //@ else
    copy_result(to, item_address(input, index));
    //@ end
}

// A link is a range's carry: what the items after the range need to know of it.
struct __align__(16) link {
    u8 open[(sizeof(result) + 15) / 16 * 16]; // `init`, and then the items since the last segment's end
    u64 ended;                                // how many segments end in the range
    bool present;                             // whether `open` holds anything

    DEVICE void restart(const scalar_args &init) {
        present = init.given;
        if (present)
            copy_result(open, init.device ? init.device : init.words);
    }

    // Sets this link to the range `a` followed by the range `b`. `a` may be this link.
    DEVICE void join(const link &a, const link &b) {
        const bool takes_a = a.present && !b.ended;
        if (takes_a && b.present)
            put_combined(open, a.open, b.open);
        else if (takes_a || b.present)
            copy_result(open, takes_a ? a.open : b.open);
        present = takes_a || b.present;
        ended = a.ended + b.ended;
    }

    DEVICE void assign(const link &other) {
        if (other.present)
            copy_result(open, other.open);
        present = other.present;
        ended = other.ended;
    }

    DEVICE void write(void *results, u64 index = 0) const {
        void *to = (result *)results + index;
        present ? copy_result(to, open) : put_identity(to);
    }
};

// The whole block calls this.
DEVICE void copy_link(void *to, const void *from) {
    for (u32 k = threadIdx.x; k < sizeof(link) / 16; k += THREADS)
        ((uint4 *)to)[k] = ((const uint4 *)from)[k];
    __syncthreads();
}

// The whole block passes its tile's total, and gets that of the tiles before it in `before`. The latest running total
// lies in the plain scratch, and each tile signals when it has put its own there.
template <class Args> DEVICE void relay(const Args &args, const ticket &held, const link &total, link &before) {
    __shared__ link through;
    u64 *signals = mailbox_words(args.scratch);
    if (threadIdx.x == 0 && held.number == 0)
        before.ended = 0, before.restart(args.init);
    else if (threadIdx.x == 0)
        await_signal(signals + held.number - 1, held.tag);
    __syncthreads();
    if (held.number > 0)
        copy_link(&before, args.scratch.plain);
    if (threadIdx.x == 0)
        through.join(before, total);
    __syncthreads();
    copy_link(args.scratch.plain, &through);
    if (threadIdx.x == 0)
        post_signal(signals + held.number, held.tag);
}

// For a job that has no segments, or no use for some of the calls.
struct plain_job {
    u64 count;

    DEVICE u64 place_of(u64 index) const {
        return index;
    }

    DEVICE bool ends_segment(u64) const {
        return false;
    }

    DEVICE void before(u64, const link &) const {}

    DEVICE void after(u64, const link &, bool) const {}
};

// Adds a run's items to `own`. Bit k of `ends` says that a segment ends with item k.
template <bool WRITES, class Args, class Job>
DEVICE void walk_run(const Args &args, const Job &job, u64 first, u32 items, u32 ends, link &own, link &next) {
    next.present = true, next.ended = 0;
#pragma unroll 1
    for (u32 k = 0; k < items; k++) {
        const u64 place = job.place_of(first + k);
        const bool is_valid = valid_items<1>(args.input, place);
        if (is_valid)
            put_item(next.open, args.input, place);
        if (WRITES)
            job.before(first + k, own);
        if (is_valid)
            own.join(own, next);
        if (WRITES)
            job.after(first + k, own, ends >> k & 1);
        if (ends >> k & 1)
            own.ended++, own.restart(args.init);
    }
}

template <class Args, class Job> DEVICE void run_chain(const Args &args, const Job &job) {
    __shared__ link links[THREADS], before;
    __shared__ ticket held;
    if (threadIdx.x == 0)
        held = read_ticket(args.scratch, draw_ticket(args.scratch), gridDim.x);
    __syncthreads();
    if (held.number > 0 && (u64)held.number * TILE_ITEMS >= job.count)
        return;

    const u64 first = (u64)held.number * TILE_ITEMS + threadIdx.x * RUN_ITEMS;
    const u32 items = min(job.count - min(job.count, first), (u64)RUN_ITEMS);
    u32 ends = 0;
#pragma unroll 1
    for (u32 k = 0; k < items; k++)
        ends |= (u32)job.ends_segment(first + k) << k;
    link &own = links[threadIdx.x], spare;
    own.present = false, own.ended = 0;
    walk_run<false>(args, job, first, items, ends, own, spare);
    __syncthreads();

#pragma unroll 1
    for (u32 distance = 1; distance < THREADS; distance *= 2) {
        if (threadIdx.x >= distance)
            spare.join(links[threadIdx.x - distance], own);
        __syncthreads();
        if (threadIdx.x >= distance)
            own.assign(spare);
        __syncthreads();
    }
    relay(args, held, links[THREADS - 1], before);

    const bool is_last = first + items == job.count && (items || first == 0);
    const bool walks = is_last || (Job::WRITES_RUNS && items);
    if (walks && threadIdx.x > 0)
        spare.join(before, links[threadIdx.x - 1]);
    __syncthreads();
    if (!walks)
        return;
    own.assign(threadIdx.x > 0 ? spare : before);
    walk_run<true>(args, job, first, items, ends, own, spare);
    if (is_last)
        job.finish(own);
}
