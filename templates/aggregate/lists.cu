// The arguments of wt_aggregate, as table.cu wants them.
//@ local asked = problem.query
#define AGGREGATE_WORDS $(asked.outputs_word + #asked.aggregates)
//@ include("aggregate/args.h")

typedef aggregate_args table_args;

DEVICE u32 group_count(const table_args &args) {
    return $(asked.group and "(u32)args.groups" or 1);
}

DEVICE const void *column_address(const table_args &args, u32 word) {
    return args.words[word].in;
}

DEVICE const u8 *column_bitmap(const table_args &args, u32 word) {
    return (const u8 *)args.words[word + 1].in;
}

DEVICE u32 column_first_bit(const table_args &args, u32 word) {
    return args.words[word + 2].first_bit;
}

DEVICE void *output_address(const table_args &args, u32 aggregate) {
    return args.words[$asked.outputs_word + aggregate].out;
}

DEVICE void open_table(const table_args &) {}
