// The exchange by the decoupled look-back of warptune/lookback.cuh, over the mailbox.
//@ include("block/tiles/boxes.cu")
//@ include("warptune/lookback.cuh")

DEVICE void prefetch_boxes(const scratch_args &scratch) {
    if (lane() == 0)
        ptx_prefetch(box_at(scratch, blockIdx.x));
}

struct mailbox_tiles {
    const scratch_args &scratch;
    const ticket &held;

    DEVICE value identity() const {
        return neutral();
    }

    DEVICE value combine(const value &a, const value &b) const {
        return ::combine(a, b);
    }

    DEVICE bare_value blank() const {
        return bare(neutral());
    }

    DEVICE u64 *box_of(u64 tile) const {
        return box_at(scratch, tile);
    }

    DEVICE void post(u64 *box, const value &sent, u32 stage) const {
        ::post(box, bare(sent), held.tag + stage);
    }

    DEVICE u32 peek(const u64 *box, bare_value &seen) const {
        return ::peek(box, seen, held.tag);
    }

    DEVICE value reduce_window(const bare_value &seen, u32 from, i32 window) const {
        //@ if problem.operator.leading then
        const u32 source = lane() + max((i32)from, -window);
        return warp_reduce(from_bare(shuffle(seen, source % 32), source < 32));
        //@ else
        return warp_reduce(lane() >= from ? seen : neutral());
        //@ end
    }
};

// Every thread passes the tile's total, and gets that of the tiles before it. It calls `meanwhile()` before it waits.
template <class Work>
DEVICE value exchange(const scratch_args &scratch, const ticket &held, const value &total, u32 place, Work meanwhile) {
    __shared__ room_for<value, 1> before;
    meanwhile();
    return wt::exchange_totals(mailbox_tiles{scratch, held}, held.number, total, place, before);
}
//@ include("block/tiles/ticketed.cu")
