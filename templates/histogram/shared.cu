// The variants `single` and `private`: a histogram in shared memory. Each block counts one slice of the bins, over its
// share of the samples, and then the blocks merge their counts.
//
// words.cu and halves.cu each supply a kind of counter:
//
//   open_counting()          every thread calls this before a barrier,
//   prepare_counting(args)   and this after it; then it makes a `counting`, which counts its samples
//
// and each merge_*.cu a way to merge:
//
//   open_merge(args)         every thread calls this before enter_kernel(),
//   merge(args)              and this when it has counted
//@ include("histogram/slots.cu")
//@ include("histogram/output.cu")
//@ include(policy.halves == 1 and "histogram/halves.cu" or "histogram/words.cu")
//@ include("histogram/merge_" .. geometry.layout.merge .. ".cu")

// What a thread keeps in registers while it counts.
struct thread_state {
    bin_constants constants;
    counting counts;

    DEVICE void count_run(const histogram_args &args, u32 channel, const run &samples) const {
        //@ if geometry.layout.by_value then
        counts.count_values(args, channel, samples);
        //@ else
        run_bins slots;
        bin_run(args, channel, samples, slots, constants);
#pragma unroll
        for (u32 &slot : slots)
            slot -= first_bin();
        counts.count_slots(args, channel, slots);
        //@ end
    }
};

KERNEL wt_histogram(const __grid_constant__ histogram_args args) {
    prefetch_bins(args);
    prefetch_walk(args.input);
    open_merge(args);
    clear_counters();
    open_counting();
    enter_kernel();
    const claim mine = claim_output(args.scratch);
    // Loads return in order, so edges that were asked for after the first samples would wait for all of those.
    stage_bins(args);
    room_for<thread_state, 1> state;
    walk_samples(
        args.input, [&](u32 channel, const run &samples) { state[0].count_run(args, channel, samples); },
        [&](u32 channel, item x) {
            u32 slots[] = {slot_of(args, channel, x)};
            state[0].counts.count_slots(args, channel, slots);
        },
        [&] {
            zero_output(args, mine);
            prepare_bins(args);
            prepare_counting(args);
            state[0] = {};
        });
    merge(args);
}
