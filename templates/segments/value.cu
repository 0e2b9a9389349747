// What warps and blocks exchange: the total of the segment that is open at the end of their items, and their number of
// heads. A head is the first item of a segment.
//@ include("segments/base.cu")
//@ include("block/shuffle.cu")

struct value {
    inner::value open; // the items from the last head on
    position heads;    // only a reduce by keys needs the exact number; others ask if it is 0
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
