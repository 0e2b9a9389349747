// Tickets number a launch's blocks, or their tiles, in the order that they start. The holders of all lower numbers are
// running or done, so waiting for them is safe in a grid of any size.
//
// One 64-bit word deals them. Its low half counts this launch's tickets, and its high half counts launches.
#pragma once
#include <warptune/base.cuh>

namespace wt {

struct ticket {
    unsigned number; // from 0
    unsigned tag;    // this launch's, for the boxes of box.cuh; 0 if the word was cleared
};

// `Access` is as in box.cuh, and also has count_up(word, amount), an atomic addition.
template <class Access> struct ticket_counter {
    unsigned number, launch; // as a draw found them

    // Lane 0 of one warp draws, and later reads what it drew. Work that comes between hides the wait.
    static __device__ __forceinline__ unsigned long long draw(unsigned long long *word, unsigned tickets = 1) {
        return Access::count_up(word, tickets);
    }

    static __device__ __forceinline__ ticket_counter read(unsigned long long drawn) {
        return {(unsigned)drawn, (unsigned)(drawn >> 32)};
    }

    __device__ __forceinline__ ticket held() const {
        return {number, launch << 2};
    }

    // Where nothing clears the word between launches, the holder of a launch's last ticket calls this.
    __device__ __forceinline__ void end_launch(unsigned long long *word) const {
        Access::store(word, (unsigned long long)(launch + 1) << 32);
    }
};

} // namespace wt
