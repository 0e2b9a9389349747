// What warps and blocks exchange: the total of the segment that is open at the end of their items, and their number of
// heads. A head is the first item of a segment.
//@ include("segments/base.cu")
//@ include("block/shuffle.cu")

// What the items after a range need to know of it.
struct value {
    inner::value open; // its items from its last head on
    position heads;    // how many it has; only a reduce by keys needs more than whether it has any
};

DEVICE value neutral() {
    return {inner::neutral(), 0};
}

DEVICE value combine(const value &a, const value &b) {
    return {b.heads ? b.open : inner::combine(a.open, b.open), a.heads + b.heads};
}

// The values of the lanes before this one, from their inclusive scan.
DEVICE value before_lane(const value &through) {
    const value before = shuffle_up(through, 1);
    return lane() ? before : neutral();
}
