// Segments by offsets or by a length, as a rising list of boundaries: segment s lies between boundaries s and s + 1.
// Every position is clamped to the count and every loop is bounded by indices, so any offsets at all are safe.
//@ include("segments/base.cu")
//@ include("block/shuffle.cu")

struct boundaries {
    const segments_args &args;
    position items, count;
    double density;

    DEVICE boundaries(const segments_args &given, u64 item_count)
        : args(given), items(item_count), count(given.boundaries), density(given.density) {
        //@ if problem.device_count then
        //@ if problem.by == "length" then
        count = (items + (position)args.length - 1) / (position)args.length + 1;
        //@ end
        density = (double)count / (double)max(span(), (position)1);
        //@ end
    }

    // The span is the length of the work: the number of items or of boundaries, whichever is greater.
    DEVICE position span() const {
        return max(items, count);
    }

    // How many boundaries would come before a place in the span, were they evenly spread.
    DEVICE position guess(position place) const {
        return (position)((double)place * density);
    }

    DEVICE position at(position index) const {
        return clamp(load(index));
    }

    //@ if problem.by == "length" then
    typedef position offset;

    DEVICE offset load(position index) const {
        return index * (position)args.length;
    }

    DEVICE position clamp(offset loaded) const {
        return min(loaded, items);
    }

    DEVICE void prefetch(position) const {}

    // How many boundaries are at or before a place that is short of the end.
    DEVICE position rank(position place) const {
        return place / (position)args.length + 1;
    }
    //@ else
    typedef $problem.marks offset;
    static constexpr u32 NEAR_STEP = 4, NEAR_BEHIND = 16;

    DEVICE offset load(u64 index) const {
        return ((const offset *)args.marks)[index];
    }

    DEVICE position clamp(offset loaded) const {
        return min((position)max(loaded, (offset)0), items);
    }

    static DEVICE position near(position guessed) {
        return max(guessed, (position)NEAR_BEHIND) - NEAR_BEHIND;
    }

    DEVICE void prefetch(position place) const {
        const position index = near(guess(place)) + NEAR_STEP * lane();
        if (index < count)
            ptx_prefetch((const offset *)args.marks + index);
    }

    // How many boundaries pass `test(index, position)`, which those up to about `place` do. The warp probes 32 at a
    // time, first around the guess: for even segments that is the only round trip to memory, and it brings in the
    // offsets that come next. A near miss gives a better guess. After a far miss the search starts afresh, so that all
    // warps probe the same few places.
    template <class Test> DEVICE position search(position guessed, position place, Test test) const {
        position seen = 0;
        const auto passing = [&](position first, position step, position end) {
            const position index = first + step * lane();
            return (u32)__popc(__ballot_sync(ALL_LANES, index < end && test(index, seen = at(index))));
        };
        position low = near(guessed), high = count;
#pragma unroll 1
        for (bool is_last = false;; is_last = true) {
            const u32 passed = passing(low + NEAR_STEP - 1, NEAR_STEP, count);
            if (USUALLY(passed < 32 && (passed || !low))) {
                low += passed * NEAR_STEP;
                high = min(high, low + NEAR_STEP - 1);
                break;
            }
            const position first_seen = shuffle(seen, 0), miss = guess(max(place, first_seen) - min(place, first_seen));
            if (is_last || miss > count / 16) {
                low = 0;
                break;
            }
            low = place > first_seen ? min(low + miss, count) : low - min(low, miss);
            low -= min(low, (position)(16 * NEAR_STEP));
        }
        while (low < high) {
            const position step = (high - low + 31) / 32;
            low += passing(low + step - 1, step, high) * step;
            high = min(high, low + step - 1);
        }
        return low;
    }

    DEVICE position rank(position place) const {
        return search(guess(place), place, [=](position, position found) { return found <= place; });
    }
    //@ end
};
