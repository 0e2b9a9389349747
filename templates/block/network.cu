// A bitonic sorting network, whose time does not depend on the data. It is not stable, so an entry that must keep its
// place among equals holds its index too. An entry is any type with a `<`.
//@ include("common/base.cu")
//@ include("warptune/warp.cuh")

// An entry for a key and an index that do not fit one word together.
template <class Key, class Index> struct indexed {
    Key key;
    Index index;

    DEVICE bool operator<(const indexed &other) const {
        return key < other.key || (key == other.key && index < other.index);
    }
};

template <class Entry> DEVICE void put_in_order(Entry &first, Entry &second) {
    const bool swaps = second < first;
    const Entry least = swaps ? second : first;
    second = swaps ? first : second;
    first = least;
}

template <class Entry> DEVICE Entry one_of(const Entry &own, const Entry &other, bool takes_least) {
    return (other < own) == takes_least ? other : own;
}

// This form is one instruction.
DEVICE u32 one_of(u32 own, u32 other, bool takes_least) {
    return takes_least ? min(own, other) : max(own, other);
}

// Sorts each `size` neighbours of a run, which must be bitonic: they rise and then fall, or the other way round.
template <u32 RUN, class Entry> DEVICE void merge_in_run(Entry (&run)[RUN], u32 size) {
#pragma unroll
    for (u32 distance = RUN / 2; distance > 0; distance /= 2)
#pragma unroll
        for (u32 k = 0; k < RUN; k++)
            if (distance < size && !(k & distance))
                put_in_order(run[k], run[k | distance]);
}

template <u32 RUN, class Entry> DEVICE void sort_run(Entry (&run)[RUN]) {
#pragma unroll
    for (u32 size = 2; size <= RUN; size *= 2) {
#pragma unroll
        for (u32 k = 0; k < RUN; k++)
            if (!(k & size / 2))
                put_in_order(run[k], run[k ^ (size - 1)]);
        merge_in_run(run, size / 2);
    }
}

// Compares and exchanges with the run of thread `threadIdx.x ^ apart`, taken back to front if MIRRORED. The lower of
// the two threads keeps the lesser of each pair.
template <bool MIRRORED, u32 RUN, class Entry> DEVICE void meet_run(Entry (&run)[RUN], u32 apart, Entry *room) {
    Entry other[RUN];
    if (room && apart >= 32) {
        __syncthreads();
#pragma unroll
        for (u32 k = 0; k < RUN; k++)
            room[k * THREADS + threadIdx.x] = run[k];
        __syncthreads();
#pragma unroll
        for (u32 k = 0; k < RUN; k++)
            other[k] = room[(MIRRORED ? RUN - 1 - k : k) * THREADS + (threadIdx.x ^ apart)];
    } else {
#pragma unroll
        for (u32 k = 0; k < RUN; k++)
            other[k] = wt::shuffle_words(run[MIRRORED ? RUN - 1 - k : k],
                                         [=](u32 word) { return __shfl_xor_sync(ALL_LANES, word, apart); });
    }
    const bool is_lower = threadIdx.x < (threadIdx.x ^ apart);
#pragma unroll
    for (u32 k = 0; k < RUN; k++)
        run[k] = one_of(run[k], other[k], is_lower);
}

// Sorts the entries of each `team` neighbouring threads: the team's thread t gets those from t * RUN on. Both numbers
// are powers of two. The whole warp calls it. For teams of more than a warp the whole block does, with `room` for
// THREADS * RUN entries in shared memory, which needs a barrier before its next use.
template <u32 RUN, class Entry> DEVICE void sort_in_teams(Entry (&run)[RUN], u32 team, Entry *room = nullptr) {
    sort_run(run);
    for (u32 size = 2; size <= team; size *= 2) {
        meet_run<true>(run, size - 1, room);
        for (u32 apart = size / 4; apart > 0; apart /= 2)
            meet_run<false>(run, apart, room);
        merge_in_run(run, RUN);
    }
}
