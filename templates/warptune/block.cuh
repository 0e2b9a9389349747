// What the pieces that work on a whole block share.
//
// A piece that takes `Threads` is called by every thread of a block of so many, a multiple of 32, in any shape. It may
// be called again at once, with no barrier between. Operators must be associative, and need not commute.
#pragma once
#include <warptune/warp.cuh>

namespace wt {

// How a block combines its threads' values.
enum algorithm {
    shuffles,          // each warp combines its own in registers, and then one warp combines the warps'
    raking,            // values go to shared memory, where each lane of a warp combines a run of them
    raking_commutative // a reduce alone: each lane of the first warp combines that lane of every warp, out of order
};

struct sum {
    template <class Value> __device__ Value operator()(const Value &a, const Value &b) const {
        return a + b;
    }
};

// A NaN wins, in both.
struct minimum {
    template <class Value> __device__ Value operator()(const Value &a, const Value &b) const {
        return b < a || b != b ? b : a;
    }
};

struct maximum {
    template <class Value> __device__ Value operator()(const Value &a, const Value &b) const {
        return a < b || b != b ? b : a;
    }
};

// For raking, a block's values lie in shared memory as 32 runs of `length`. The runs are an odd distance apart, so that
// lanes which each walk a run of their own fall on different banks.
__device__ constexpr unsigned run_distance(unsigned length) {
    return length | 1;
}

__device__ __forceinline__ unsigned own_place(unsigned length) {
    return thread_index() / length * run_distance(length) + thread_index() % length;
}

} // namespace wt
