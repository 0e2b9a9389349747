// The job for `fetch=direct`: a part's items stay in registers. Each lane has one item of every 32, and stores it
// straight to its place. That is the shortest chain of instructions, and suits small inputs.
//@ include("select/ballots.cu")
//@ include("select/tests.cu")
//@ local test = problem.test

struct job {
    const select_args &args;
    u64 count;

    struct kept {
        item items[LANE_ITEMS];
        ballots keeps;
    };

    DEVICE job(const select_args &args) : args(args), count(input_count(args.input)) {}

    template <class Loader> static DEVICE void stage(Loader &, const select_args &args, u64, const part &at) {
        if (HAS_ITEMS)
            prefetch_lines<Loader, sizeof(item)>(args.input.items, at);
        prefetch_given<Loader>(args, at);
    }

    // Always true, but it makes the vote wait for the item's load. A user's test may ignore the item, and in place a
    // later part may overwrite it as soon as this one has voted. No count has 48 bits, which the compiler cannot know.
    DEVICE bool has_arrived(const item &loaded) const {
        u32 bits = 0;
        memcpy(&bits, &loaded, sizeof loaded < 4 ? sizeof loaded : 4);
        return !(bits & (u32)(args.input.count >> 48));
    }

    DEVICE value reduce(const part &at, kept &state) const {
        const item *items = (const item *)args.input.items + at.first + lane();
        //@ if test == "unique" then
        item before[LANE_ITEMS] = {};
        const bool opens = at.first == 0 && lane() == 0;
        //@ end
        given_marks given[LANE_ITEMS] = {};
#pragma unroll
        for (u32 k = 0; k < LANE_ITEMS; k++)
            if (has_item(at, k)) {
                state.items[k] = load_item(items + 32 * k);
                given[k].load(args, at, k);
                //@ if test == "unique" then
                if (k || !opens)
                    before[k] = load_item(items + 32 * k - 1);
                //@ end
            }

        //@ if test == "compare" then
        const comparison range{args};
        //@ end
#pragma unroll
        for (u32 k = 0; k < LANE_ITEMS; k++) {
            const bool live = has_item(at, k) & given[k].is_valid(args) &
                              ($(test ~= "where" and test ~= "unique") || has_arrived(state.items[k]));
            //@ if test == "compare" then
            state.keeps.vote(k, live & range.keeps(state.items[k]));
            //@ elseif test == "where" then
            state.keeps.vote(k, live && user::wt_where(state.items[k], index_of(at, k), input_params(args.input)));
            //@ elseif test == "unique" then
            state.keeps.vote(
                k, live && ((!k && opens) || !user::wt_equal(before[k], state.items[k], input_params(args.input))));
            //@ else
            state.keeps.vote(k, live & given[k].is_marked(args));
            //@ end
        }
        return state.keeps.total;
    }

    DEVICE void finish(const part &at, const kept &state, const value &prefix) const {
        state.keeps.write_numbers(args, at, prefix);
        item *out = ptx_settle((item *)args.out + prefix);
        //@ if problem.rejects == "back" then
        item *rejects = ptx_settle((item *)args.out + (count - 1 - (at.first - prefix)));
        //@ elseif problem.rejects then
        item *rejects = ptx_settle((item *)args.out_rejected + (at.first - prefix));
        //@ end
        //@ if not problem.no_items then
        state.keeps.visit([&](u32 k, bool keeps, u32 rank) {
            //@ if problem.rejects then
            const i32 rejected = 32 * k + lane() - rank;
            item *to = keeps ? out + rank : rejects + $(problem.rejects == "back" and "-rejected" or "rejected");
            if (has_item(at, k) && ($(problem.rejects == "back") || !keeps || args.out))
                *to = state.items[k];
            //@ else
            if (keeps)
                out[rank] = state.items[k];
            //@ end
        });
        //@ end
    }
};
