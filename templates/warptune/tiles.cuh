// The prefix between tiles, by decoupled look-back: with it a scan or a compaction of a whole array is one kernel.
//
// `state` is a buffer of u64 that a step has cleared: one word, and for each tile one for every 4 bytes of the value.
#pragma once
#include <warptune/box.cuh>
#include <warptune/lookback.cuh>
#include <warptune/reduce.cuh>
#include <warptune/tickets.cuh>

namespace wt {

// Single words, since `state` has no room to align pairs.
struct volatile_access {
    static constexpr bool paired = false;

    static __device__ unsigned long long load(const volatile unsigned long long *from) {
        return *from;
    }

    static __device__ void store(volatile unsigned long long *to, unsigned long long word) {
        *to = word;
    }

    static __device__ unsigned long long count_up(unsigned long long *word, unsigned long long amount) {
        return atomicAdd(word, amount);
    }
};

// The block's next tile, counting from 0. Tiles are dealt by ticket, so a block may wait for any earlier one. Every
// thread calls it.
__device__ inline unsigned next_tile(unsigned long long *state) {
    using counter = ticket_counter<volatile_access>;
    __shared__ unsigned tile;
    __syncthreads();
    if (thread_index() == 0)
        tile = counter::read(counter::draw(state)).number;
    __syncthreads();
    return tile;
}

// The `Tiles` of lookback.cuh for a cleared buffer, in which a tag is the stage alone.
template <class Value, class Operator> struct cleared_tiles {
    using tile_box = box<Value, volatile_access>;
    unsigned long long *boxes;
    Value none;
    Operator combine;

    __device__ Value identity() const {
        return none;
    }

    __device__ Value blank() const {
        return none;
    }

    __device__ unsigned long long *box_of(size_t tile) const {
        return boxes + tile * tile_box::size;
    }

    __device__ void post(unsigned long long *to, const Value &sent, unsigned stage) const {
        tile_box::post(to, sent, stage);
    }

    __device__ unsigned peek(const unsigned long long *from, Value &seen) const {
        const unsigned stage = tile_box::peek(from, seen, 0);
        if (!stage)
            __nanosleep(20);
        return stage;
    }

    __device__ Value reduce_window(const Value &seen, unsigned from, int) const {
        return warp_reduce(lane() >= from ? seen : none, combine);
    }
};

// The totals of all the tiles before `tile`, combined. Every thread calls it, once for each tile that next_tile gave,
// with that tile's own total. The grouping differs from run to run, so a float's last bits may too.
template <class Value, class Operator>
__device__ inline Value tile_prefix(unsigned long long *state, unsigned tile, Value total, Value identity,
                                    Operator combine) {
    __shared__ room_for<Value, 1> room;
    const Value prefix =
        exchange_totals(cleared_tiles<Value, Operator>{state + 1, identity, combine}, tile, total, warp(), room);
    __syncthreads();
    return prefix;
}

} // namespace wt
