// How a warp moves a range of an array between global and shared memory, at any alignment and in whole vectors. The
// policy's `load` and `store` are "bulk", for Hopper's copy engine, or "vectors". A room is the shared memory that a
// warp stages into.
//@ include("block/words.cu")
//@ if device.arch >= 90 then include("arch/bulk.cu") end
//@ local async = policy.load == "vectors" and device.arch >= 80
//@ if async then include("arch/async.cu") end

// Where the byte at `source` lies after a load into `room`: it keeps its place within a vector.
DEVICE u8 *staged(u8 *room, const void *source) {
    return room + (u32)(u64)source % 16;
}

// The aligned vectors that hold a range of bytes, less any that reaches outside the array. Places count from the start
// of the vector that holds the range's first byte.
struct cover {
    const u8 *first;
    u32 start, end; // the range
    u32 low, high;  // the vectors
    bool ragged;    // whether the range and the vectors may differ

    DEVICE cover(const void *array, u64 array_bytes, u64 offset, u32 bytes) : first((const u8 *)array + offset) {
        start = (u32)(u64)first % 16;
        end = start + bytes;
        low = 0, high = end;
        ragged = (start | bytes) % 16;
        if (RARELY(ragged)) {
            low = offset < start ? 16 : 0;
            high = (end + 15) & ~15;
            high = max(low, offset + high > array_bytes + start ? high - 16 : high);
        }
    }

    DEVICE const u8 *at(u32 place) const {
        return first + (i32)(place - start);
    }
};

// Starts ranges on their way to L2, in place of a loader.
struct prefetcher {
    static constexpr bool PREFETCHES = true;

    template <u32 MOST_BYTES> DEVICE void load(u8 *, const void *array, u64, u64 offset, u32 bytes) {
        const u8 *first = (const u8 *)array + offset;
        //@ if device.arch >= 90 then
        if constexpr (MOST_BYTES > 2048) { // a bulk prefetch is slower to start, and cheaper for each byte
            const u32 skip = (0 - (u32)(u64)first) % 16;
            if (lane() == 0 && bytes >= skip + 16)
                ptx_bulk_prefetch(first + skip, (bytes - skip) & ~15);
            return;
        }
        //@ end
#pragma unroll
        for (u32 place = 0; place < MOST_BYTES; place += 128 * 32)
            if (place + 128 * lane() < bytes)
                ptx_prefetch(first + place + 128 * lane());
    }
};

// One batch of a warp's loads. The whole warp makes every call.
struct loader {
    static constexpr bool PREFETCHES = false;
    u64 *barrier; // from open_barriers; batches on one barrier alternate in parity, from 0
    u32 expected = 0;

    // `room` is aligned and has MOST_BYTES + 16 bytes. Nothing outside the array is read.
    template <u32 MOST_BYTES> DEVICE void load(u8 *room, const void *array, u64 array_bytes, u64 offset, u32 bytes) {
        //@ if async then
        if (USUALLY(bytes == MOST_BYTES && (((u32)(u64)array + (u32)offset) | MOST_BYTES) % 16 == 0))
            return load_vectors<MOST_BYTES / 16>(room, (const u8 *)array + offset, MOST_BYTES);
        //@ end
        const cover span(array, array_bytes, offset, bytes);
        load_vectors<(MOST_BYTES + 30) / 16>(room + span.low, span.at(span.low), span.high - span.low);
        if (RARELY(span.ragged && (span.low || span.high < span.end))) {
            const u32 place = lane() < 16 ? lane() : span.high + lane() - 16;
            if (place >= span.start && place < (lane() < 16 ? min(span.low, span.end) : span.end))
                room[place] = *span.at(place);
        }
    }

    template <u32 MOST_VECTORS> DEVICE void load_vectors(u8 *to, const u8 *from, u32 bytes) {
        //@ if policy.load == "bulk" then
        if constexpr (HAS_BULK_LOADS) {
            if (lane() == 0 && bytes)
                ptx_bulk_load(to, from, bytes, barrier);
            expected += bytes;
            return;
        }
        //@ end
        //@ if async then
#pragma unroll
        for (u32 k = 0; k < MOST_VECTORS; k += 32)
            if (k + lane() < bytes / 16)
                ptx_async_load((uint4 *)to + lane() + k, (const uint4 *)from + lane() + k);
        //@ else
        uint4 vectors[(MOST_VECTORS + 31) / 32] = {};
#pragma unroll
        for (u32 k = 0; k < MOST_VECTORS; k += 32)
            if (k + lane() < bytes / 16)
                vectors[k / 32] = ptx_load_once((const uint4 *)from + lane() + k);
#pragma unroll
        for (u32 k = 0; k < MOST_VECTORS; k += 32)
            if (k + lane() < bytes / 16)
                ((uint4 *)to)[lane() + k] = vectors[k / 32];
        //@ end
    }

    DEVICE void close() {
        //@ if policy.load == "bulk" then
        if (lane() == 0)
            ptx_barrier_arrive_expecting(barrier, expected);
        __syncwarp();
        //@ elseif async then
        ptx_async_commit();
        //@ end
    }
};

// Comes between a warp's own use of shared memory and a batch that loads into it.
DEVICE void release_room() {
    //@ if policy.load == "bulk" then
    ptx_fence_before_bulk();
    //@ end
    __syncwarp();
}

DEVICE void open_barriers(u64 *barriers, u32 count = 1) {
    //@ if policy.load == "bulk" then
    if (lane() < count)
        ptx_barrier_init(barriers + lane(), 1);
    release_room();
    //@ end
}

// Waits for a batch. The warp must have closed at least LATER more batches since that one.
template <u32 LATER> DEVICE void await_batch(u64 *barrier, u32 parity) {
    //@ if policy.load == "bulk" then
    while (!ptx_barrier_try_wait(barrier, parity)) {
    }
    //@ elseif async then
    ptx_async_wait<LATER>();
    //@ end
    __syncwarp();
}

// Copies what the warp has written in shared memory to global memory. It may read the whole vectors around `from`.
DEVICE void store_staged(void *to, const u8 *from, u32 bytes) {
    const u32 head = min(bytes, (0 - (u32)(u64)to) % 16), tail = head + ((bytes - head) & ~15);
    u8 *target = (u8 *)to;
    //@ if policy.store == "bulk" then
    ptx_fence_before_bulk();
    //@ end
    __syncwarp();

    const u32 place = lane() < 16 ? lane() : tail + lane() - 16;
    if (place < (lane() < 16 ? head : bytes))
        target[place] = from[place];

    if ((u32)(u64)(from + head) % 16) {
#pragma unroll 2
        for (u32 at = head + 16 * lane(); at < tail; at += 16 * 32)
            store_words(target + at, load_words<16, 1>(from + at));
    } else {
        //@ if policy.store == "bulk" then
        if (lane() == 0 && tail > head)
            ptx_bulk_store(target + head, from + head, tail - head);
        //@ else
#pragma unroll 2
        for (u32 at = head + 16 * lane(); at < tail; at += 16 * 32)
            *(uint4 *)(target + at) = *(const uint4 *)(from + at);
        //@ end
    }
    __syncwarp();
}
