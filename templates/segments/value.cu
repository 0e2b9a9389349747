// What warps and blocks exchange: the open segment's items, and the cuts before them.
//@ include("segments/origin.cu")
//@ include("block/shuffle.cu")

// What a stretch of items means to those after it.
struct value {
    inner::value open; // its items since the last cut
    position cuts;     // how many it has; only a reduce by keys needs more than whether it has any
};

DEVICE value neutral() {
    return {inner::neutral(), 0};
}

DEVICE value combine(const value &a, const value &b) {
    return {b.cuts ? b.open : inner::combine(a.open, b.open), a.cuts + b.cuts};
}

// The values of the lanes before this one, from their inclusive scan.
DEVICE value before_lane(const value &through) {
    const value before = shuffle_up(through, 1);
    return lane() ? before : neutral();
}
