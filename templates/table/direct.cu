// table.cu's job for `fetch=direct`: a part's rows stay in registers. Each lane has one row of every 32, and stores its
// items straight to their places.
//@ include("select/ballots.cu")
//@ local widths = problem.columns.widths

struct job {
    const select_args &args;
    const table_args &table;
    u64 count;

    struct kept {
        //@ for slot in ipairs(widths) do
        plain_column<$(slot - 1)>::type $("column_"..slot)[LANE_ITEMS];
        //@ end
        ballots first, second; // the rows that pass each test
    };

    DEVICE job(const both_args &both) : args(both.select), table(both.table), count(input_count(both.input)) {}

    template <class Loader> static DEVICE void stage(Loader &, const both_args &both, u64, const part &at) {
        //@ for slot = 1, problem.columns.slots do
        prefetch_lines<Loader, $(widths[slot] or problem.tests.sizes[slot] or 0)>(both.table.columns[$(slot - 1)].in,
                                                                                  at);
        //@ end
        prefetch_given<Loader>(both.select, at);
    }

    template <class Element> DEVICE void load(Element (&items)[LANE_ITEMS], u32 slot, const part &at) const {
        const Element *from = (const Element *)table.columns[slot].in + at.first + lane();
#pragma unroll
        for (u32 k = 0; k < LANE_ITEMS; k++)
            if (has_item(at, k))
                items[k] = from[32 * k];
    }

    DEVICE value reduce(const part &at, kept &state) const {
        const auto source = [&](u32 slot) {
            return table.columns[slot].in + (at.first + lane()) * table.columns[slot].size;
        };
        tested_row rows[LANE_ITEMS] = {};
        given_marks given[LANE_ITEMS] = {};
#pragma unroll
        for (u32 k = 0; k < LANE_ITEMS; k++)
            if (has_item(at, k))
                rows[k].load(source, 32 * k), given[k].load(args, at, k);
        //@ for slot in ipairs(widths) do
        load(state.$("column_"..slot), $(slot - 1), at);
        //@ end

        const row_test test{args};
#pragma unroll
        for (u32 k = 0; k < LANE_ITEMS; k++) {
            const bool live = has_item(at, k) & given[k].is_valid(args);
            const bool keeps = test.keeps(rows[k], index_of(at, k), live, given[k].is_marked(args));
            state.first.vote(k, keeps);
            if (OUTPUTS > SECOND)
                state.second.vote(k, test.is_second(rows[k], index_of(at, k), live & !keeps));
        }
        return $(problem.second and "{state.first.total, state.second.total}" or "state.first.total");
    }

    // Where a row goes: to which of a column's outputs, if any, and to which place in it.
    struct destination {
        bool is_wanted;
        u32 output;
        tally place;
    };

    template <class Element>
    DEVICE void store(const Element (&items)[LANE_ITEMS], u32 slot, const destination (&rows)[LANE_ITEMS]) const {
        u8 *const *outputs = table.columns[slot].out;
#pragma unroll
        for (u32 k = 0; k < LANE_ITEMS; k++) {
            u8 *out = rows[k].output == KEPT       ? outputs[KEPT]
                      : rows[k].output == REJECTED ? outputs[REJECTED]
                                                   : outputs[SECOND];
            if (rows[k].is_wanted && (OUTPUTS == 1 || out))
                ((Element *)out)[rows[k].place] = items[k];
        }
    }

    DEVICE void finish(const part &at, const kept &state, const value &prefix) const {
        const tally before = kept_by(prefix), second_before = $(problem.second and "prefix.second" or "0");
        state.first.write_numbers(args, at, before);
        if (OUTPUTS > SECOND && at.last && lane() == 0 && table.out_second_count)
            *table.out_second_count = (u64)second_before + state.second.total;

        destination rows[LANE_ITEMS];
        state.first.visit([&](u32 k, bool keeps, u32 rank) { rows[k] = {keeps, KEPT, before + rank}; });
        if (OUTPUTS > REJECTED)
            state.second.visit([&](u32 k, bool is_second, u32 rank) {
                const tally rejected = (tally)index_of(at, k) - rows[k].place - second_before - rank;
                if (is_second)
                    rows[k] = {true, SECOND, second_before + rank};
                else if (!rows[k].is_wanted)
                    rows[k] = {has_item(at, k), FROM_THE_BACK ? KEPT : REJECTED,
                               FROM_THE_BACK ? (tally)count - 1 - rejected : rejected};
            });
        //@ for slot in ipairs(widths) do
        store(state.$("column_"..slot), $(slot - 1), rows);
        //@ end
    }
};
