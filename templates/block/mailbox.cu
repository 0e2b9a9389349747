// How blocks pass values to each other, in the tagged region of scratch, with no fence and nothing to clear.
//
// The region's first word is the counter of warptune/tickets.cuh. After the header come the boxes of warptune/box.cuh,
// whose tag is made of the launch's number. So what any earlier kernel left there, in any layout, has another tag. The
// launch's number is counted on the device, so it also advances when a graph is replayed.
//@ include("common/base.cu")
//@ include("warptune/box.cuh")
//@ include("warptune/tickets.cuh")

constexpr u32 MAILBOX_HEADER_WORDS = $(limits.MAILBOX_HEADER_BYTES >> 3);

struct relaxed_access {
    static constexpr bool paired = true;

    static DEVICE u64 load(const u64 *from) {
        return ptx_load_relaxed(from);
    }

    static DEVICE void load(const u64 *from, u64 &first, u64 &second) {
        ptx_load_relaxed_pair(from, first, second);
    }

    static DEVICE void store(u64 *to, u64 word) {
        ptx_store_relaxed(to, word);
    }

    static DEVICE void store(u64 *to, u64 first, u64 second) {
        ptx_store_relaxed_pair(to, first, second);
    }

    static DEVICE u64 count_up(u64 *word, u64 amount) {
        return ptx_count_up(word, amount);
    }
};

template <class Value> using box_for = wt::box<Value, relaxed_access>;

// The words of a box that holds a Value: one, or an even number.
template <class Value> constexpr u32 BOX_WORDS = box_for<Value>::size;

// A box of more than one word must start at an even word.
DEVICE u64 *mailbox_words(const scratch_args &scratch) {
    return scratch.tagged + MAILBOX_HEADER_WORDS;
}

using wt::ticket;
using ticket_counter = wt::ticket_counter<relaxed_access>;

// Lane 0 of one warp draws, and later gives what it drew to read_ticket. Work that comes between hides the wait.
DEVICE u64 draw_ticket(const scratch_args &scratch, u32 tickets = 1) {
    return ticket_counter::draw(scratch.tagged, tickets);
}

// Tags repeat after 2^30 launches. So every 256th launch zeroes the old words in one of 2^20 slices of the region, and
// no word lasts for more than 2^28 launches.
DEVICE void sweep_mailbox(const scratch_args &scratch, u32 launch) {
    const u64 slice_words = (scratch.tagged_words + 0xfffff) >> 20;
    const u64 first = (launch >> 8 & 0xfffff) * slice_words;
#pragma unroll 1
    for (u64 k = max(first, (u64)MAILBOX_HEADER_WORDS); k < min(first + slice_words, scratch.tagged_words); k++) {
        const u64 word = ptx_load_relaxed(scratch.tagged + k);
        if (word >> 34 != (launch & 0x3fffffff))
            atomicCAS(scratch.tagged + k, word, 0ull);
    }
}

// A launch that uses the mailbox draws and reads exactly `tickets` tickets. The last one's holder resets the count for
// the next launch.
DEVICE ticket read_ticket(const scratch_args &scratch, u64 drawn, u32 tickets) {
    const ticket_counter counter = ticket_counter::read(drawn);
    if (counter.number == tickets - 1) {
        counter.end_launch(scratch.tagged);
        if (RARELY(counter.launch % 256 == 255))
            sweep_mailbox(scratch, counter.launch);
    }
    return counter.held();
}

// In a launch of fewer than 2^16 tickets, each holder may cast a vote as it draws. The last learns of all the votes.
constexpr u32 VOTE = 1 << 16;

DEVICE u64 draw_voting(const scratch_args &scratch, bool vote) {
    return ticket_counter::draw(scratch.tagged, vote ? VOTE + 1 : 1);
}

DEVICE u32 earlier_votes(u64 drawn) {
    return (u32)drawn / VOTE;
}

DEVICE ticket read_voting(const scratch_args &scratch, u64 drawn, u32 tickets) {
    return read_ticket(scratch, drawn - earlier_votes(drawn) * VOTE, tickets);
}

template <class Value> DEVICE void post(u64 *box, const Value &sent, u32 staged_tag) {
    box_for<Value>::post(box, sent, staged_tag);
}

template <class Value> DEVICE u32 peek(const u64 *box, Value &received, u32 tag) {
    return box_for<Value>::peek(box, received, tag);
}

// A box of one word that holds no value, and tells that the sender's earlier writes to global memory can be seen.
DEVICE void post_signal(u64 *box, u32 tag) {
    ptx_store_release(box, (u64)(tag + 1) << 32);
}

DEVICE void await_signal(const u64 *box, u32 tag) {
    while (ptx_load_acquire(box) >> 32 != tag + 1) {
    }
}
