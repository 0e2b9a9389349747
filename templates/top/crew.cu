// A crew is the blocks that share one giant segment. They make any number of passes over it in one launch, and need not
// all be running at once. top/search.cu supplies the passes.
//
// Ticket t is for part t % parts of pass t / parts. Its holder waits for the earlier passes, whose tickets are all
// held by blocks that are running. The last block to finish a pass decides what the next one does.
//@ include("top/task.cu")

struct crew_words {
    u64 open_pass;
    u32 tickets, arrivals, exits;
};

constexpr u32 NO_MORE_PASSES = ~0u;

template <class State> DEVICE void copy_state(State *to, const State *from) {
    for (u32 k = threadIdx.x; k < sizeof(State) / 4; k += THREADS)
        ((u32 *)to)[k] = ((const u32 *)from)[k];
    __syncthreads();
}

// `state` is in shared memory, the same in all the blocks at first, and passed on through `published`. A pass is
// work(part) for each part, and then finish() in one block, which may change the state and says whether to go on. Both
// start after a barrier.
template <class State, class Work, class Finish>
DEVICE void run_passes(const task &job, crew_words *crew, State &state, State *published, Work work, Finish finish) {
    __shared__ u32 held;
    const bool is_alone = job.parts == 1, leads = !is_alone && threadIdx.x == 0;
    u32 ticket = leads ? atomicAdd(&crew->tickets, 1) : 0;
    for (;;) {
        if (leads) {
            u64 open = 0;
            while (open < ticket / job.parts)
                open = ptx_load_acquire(&crew->open_pass);
            held = open == NO_MORE_PASSES ? NO_MORE_PASSES : ticket;
        }
        __syncthreads();
        const u32 turn = is_alone ? 0 : held;
        if (turn == NO_MORE_PASSES)
            break;
        if (turn >= job.parts)
            copy_state(&state, published);
        work(turn % job.parts);
        if (leads)
            ticket = atomicAdd(&crew->tickets, 1);
        if (is_alone)
            __syncthreads();
        else if (!arrives_last(crew->arrivals, job.parts))
            continue;

        const bool goes_on = finish();
        if (!is_alone && goes_on) {
            __syncthreads();
            copy_state(published, &state);
        }
        if (leads && goes_on)
            ptx_store_release(&crew->open_pass, turn / job.parts + 1);
        else if (leads)
            ptx_store_relaxed(&crew->open_pass, NO_MORE_PASSES);
        if (!goes_on)
            break;
    }
    if (leads && ptx_arrive(&crew->exits, job.parts - 1) == job.parts - 1)
        crew->open_pass = crew->tickets = 0;
}
