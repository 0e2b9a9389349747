// A part here is a partial result, which threads and blocks pass to each other. A Part has `append`, and its default
// value is the neutral.
//@ include("segments/base.cu")
//@ include("block/mailbox.cu")
//@ include("block/shuffle.cu")

//@ if geometry.has_pivots then
// Moments as sums of distances from a pivot: the first item of those that are reduced. Two such parts are joined in two
// instructions and not thirty. Even if the pivot is an outlier, f64 has digits enough for a variance in f32.
struct alignas(16) part {
    f64 sum = 0, squares = 0;

    DEVICE void append(const part &later) {
        sum += later.sum, squares += later.squares;
    }
};

struct pivot {
    position index = 0;
    words_of<item> first = {};

    DEVICE void load(const input_args &input, position at) {
        index = at, first = to_words(load_item(item_address(input, index)));
    }

    DEVICE f64 origin(const input_args &input) const {
        const f32 x = convert(input, bits_as<item>(first), index);
        return isfinite(x) ? x : 0;
    }

    DEVICE part part_of(const input_args &input, const inner::value &own) const {
        const f64 distance = ((f64)own.mean - origin(input)) + own.rest, sum = distance * own.count;
        return {sum, fma(sum, distance, (f64)own.squares)};
    }

    DEVICE inner::value value_of(const input_args &input, const part &all, position count) const {
        const f64 distance = all.sum * (1 / (f64)count);
        return {(f32)(origin(input) + distance), 0, (f32)fma(-all.sum, distance, all.squares), (f32)count};
    }
};
//@ else
struct part {
    inner::value value = inner::neutral();

    DEVICE void append(const part &later) {
        value = inner::combine(value, later.value);
    }
};

// Converts between values and parts. Only moments need a pivot for that.
struct pivot {
    DEVICE void load(const input_args &, position) {}

    DEVICE part part_of(const input_args &, const inner::value &own) const {
        return {own};
    }

    DEVICE inner::value value_of(const input_args &, const part &all, position) const {
        return all.value;
    }
};
//@ end

// The first `count` of MOST parts, as a binary tree.
template <class Part, u32 MOST, class PartAt> DEVICE Part join_first(u32 count, PartAt part_at) {
    Part parts[MOST];
#pragma unroll
    for (u32 k = 0; k < MOST; k++)
        if (k < count)
            parts[k] = part_at(k);
#pragma unroll
    for (u32 distance = 1; distance < MOST; distance *= 2)
#pragma unroll
        for (u32 k = 0; k + distance < MOST; k += 2 * distance)
            parts[k].append(parts[k + distance]);
    return parts[0];
}

// How many Parts fit in BYTES: a power of two that is at least 1.
template <class Part, u32 BYTES> constexpr u32 PARTS_IN = sizeof(Part) > BYTES / 2 ? 1 : 2 * PARTS_IN<Part, BYTES / 2>;
template <class Part> constexpr u32 PARTS_IN<Part, 0> = 1;

// As join_first, but a thread holds up to BYTES of them at a time.
template <class Part, u32 MOST, u32 BYTES = 128, class PartAt> DEVICE Part join_parts(u32 count, PartAt part_at) {
    constexpr u32 AT_ONCE = PARTS_IN<Part, BYTES> < MOST ? PARTS_IN<Part, BYTES> : MOST;
    Part sum = join_first<Part, AT_ONCE>(count, part_at);
#pragma unroll 1
    for (u32 first = AT_ONCE; AT_ONCE < MOST && first < count; first += AT_ONCE)
        sum.append(join_first<Part, AT_ONCE>(count - first, [&](u32 k) { return part_at(first + k); }));
    return sum;
}

// The lanes from `step` up to `lanes` hand their parts to those below, in order. Both are powers of two.
template <class Part> DEVICE Part join_lanes(Part own, u32 step, u32 lanes) {
#pragma unroll
    for (u32 distance = 1; distance < 32; distance *= 2) {
        if (distance < step || distance >= lanes)
            continue;
        const Part later = shuffle_down(own, distance);
        if (OPERATOR_IS_PURE || lane() % (2 * distance) < step)
            own.append(later);
    }
    return own;
}

// Waits for the parts in the boxes from `first` up to `end`, AT_ONCE at a time. box_of may be asked for later ones too.
template <class Part, u32 AT_ONCE, class BoxOf> DEVICE Part collect_parts(u32 first, u32 end, u32 tag, BoxOf box_of) {
    Part sum;
#pragma unroll 1
    for (; first < end; first += AT_ONCE) {
        const u64 *boxes[AT_ONCE];
        box_for<Part> seen[AT_ONCE] = {};
#pragma unroll
        for (u32 k = 0; k < AT_ONCE; k++)
            boxes[k] = box_of(first + k);
        // A box that is not read holds the neutral.
        const words_of<Part> none = to_words(Part());
#pragma unroll
        for (u32 k = 0; k < AT_ONCE * none.count; k++)
            seen[k / none.count].words[k % none.count] = (u64)tag << 32 | none.words[k % none.count];
        for (u32 missing = 1; missing;) {
#pragma unroll
            for (u32 k = 0; k < AT_ONCE; k++)
                if (k == 0 || first + k < end)
                    seen[k] = box_for<Part>::read(boxes[k]);
            missing = 0;
#pragma unroll
            for (u32 k = 0; k < AT_ONCE; k++)
                missing |= seen[k].mismatch(tag);
        }
        sum.append(join_first<Part, AT_ONCE>(AT_ONCE, [&](u32 k) { return seen[k].contents(sum); }));
    }
    return sum;
}
