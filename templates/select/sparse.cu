// A part of which only the flags or the mask are staged. Items that are not kept are never loaded.
//@ include("select/given.cu")
//@ include("select/listing.cu")

struct job {
    const select_args &args;
    u64 count;

    struct kept {
        u32 total;
    };

    DEVICE job(const select_args &args) : args(args), count(input_count(args.input)) {}

    template <class Loader>
    static DEVICE void stage(Loader &loader, const select_args &args, u64 count, const part &at) {
        stage_given(loader, args, count, at);
    }

    // Starts the kept items on their way to L2, so that they travel while the part waits for its prefix.
    DEVICE void announce(const part &at, u32 offset, u32 marks) const {
        //@ if fetch == "announced" then
        constexpr u32 SECTOR_ITEMS = sizeof(element) < 32 ? 32 / sizeof(element) : 1;
#pragma unroll
        for (u32 k = 0; k < 32; k += SECTOR_ITEMS) {
            const u32 in_sector = marks & ~0u >> (32 - SECTOR_ITEMS) << k;
            if (in_sector)
                ptx_prefetch(gathered_from(args, at) + offset + k);
        }
        //@ end
    }

    DEVICE value reduce(const part &at, kept &state) const {
        constexpr u32 ROWS = BITMAP_WORDS / 32;
        const auto offset_of = [](u32 row) { return 32 * (32 * row + lane()); };
        u32 marks[ROWS], own = 0;
#pragma unroll
        for (u32 row = 0; row < ROWS; row++)
            marks[row] = given_marks<32>(args, at, offset_of(row));
        if ($(problem.nullable ~= nil) || at.items < PART_ITEMS)
#pragma unroll
            for (u32 row = 0; row < ROWS; row++)
                marks[row] &= live_marks(args, at, offset_of(row), 32);
#pragma unroll
        for (u32 row = 0; row < ROWS; row++) {
            own += __popc(marks[row]);
            announce(at, offset_of(row), marks[row]);
        }
        // The bitmap takes the place of what it was made from.
        __syncwarp();
#pragma unroll
        for (u32 row = 0; row < ROWS; row++)
            bitmap_of(at)[32 * row + lane()] = marks[row];
        __syncwarp();
        state.total = shuffle(warp_reduce(own), 0);
        hold_listed(args, at, state.total);
        return state.total;
    }

    DEVICE void finish(const part &at, const kept &state, const value &prefix) const {
        if (at.last && lane() == 0 && args.out_count)
            *args.out_count = (u64)prefix + state.total;
        write_listed(args, at, state.total, prefix);
    }
};
