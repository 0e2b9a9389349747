// wt_kth's block_task for top/tasks.cu: finds the items at the call's ranks with top/search.cu, and writes them.
//@ include("top/search.cu")

DEVICE void block_task(const top_args &args, item_bits *, const task &job) {
    __shared__ search state;
    const u32 rank = threadIdx.x;
    const i64 place = rank < args.k ? place_of_rank(args, job.own, rank) : -1;
    const searcher seeker(args, job, state, place);
    const auto write = [&](u32 which, const entry &one) { write_rank(args, job.own, which, seeker.all.items[one.at]); };
    const auto finish = [&] {
        if (seeker.finish(write, [](const entry &) {}))
            return true;
        if (rank < args.k && is_settled(state.windows[rank]))
            write_rank(args, job.own, rank,
                       state.windows[rank].inside ? bits_of(state.windows[rank].least) : item_outside(place));
        return false;
    };
    const auto work = [&](u32 part) {
        const pass_plan plan(state, job.own.length);
        if (!plan.lists)
            seeker.count_part(plan, part);
        else if (plan.open)
            seeker.list_part(plan, part_of(seeker.all, plan.first, plan.last, part, seeker.job.parts),
                             [](const batch &) {});
    };
    seeker.run(work, finish);
}
