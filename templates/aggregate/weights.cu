// A weighted histogram as a table: its samples and weights are the columns, and a sample's bin is its group.
//@ vectors, early_tiles = 1, 0 -- the histogram's own walk is not used
//@ include("histogram/bins.cu")

typedef histogram_args table_args;

DEVICE u32 group_count(const table_args &args) {
    return args.channels[0].bins;
}

DEVICE const void *column_address(const table_args &args, u32 word) {
    return word == 0 ? args.input.items : args.weights;
}

DEVICE const u8 *column_bitmap(const table_args &args, u32) {
    return args.input.validity;
}

DEVICE u32 column_first_bit(const table_args &args, u32) {
    return args.input.validity_first_bit;
}

DEVICE void *output_address(const table_args &args, u32) {
    return args.channels[0].out;
}

DEVICE void open_table(const table_args &args) {
    //@ if problem.edges or problem.device_bounds then
    stage_bins(args);
    __syncthreads();
    prepare_bins(args);
    //@ end
}

// A run that the samples do not fill is padded with the last of them.
template <class Samples, u32 COUNT>
DEVICE void find_groups(const table_args &args, const Samples &samples, u32 (&groups)[COUNT]) {
#pragma unroll
    for (u32 first = 0; first < COUNT; first += run::LENGTH) {
        run some = {};
        run_bins bins;
#pragma unroll
        for (u32 k = 0; k < run::LENGTH; k++)
            put_element(some.items.words, k, samples[min(first + k, COUNT - 1)]);
        find_bins(args, 0, some, bins);
#pragma unroll
        for (u32 k = 0; k < run::LENGTH && first + k < COUNT; k++)
            groups[first + k] = bins[k];
    }
}
