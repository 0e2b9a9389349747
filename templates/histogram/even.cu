// Even bins, by the constants of rule.h. bins.cu says what each function is for.
//@ local sample = problem.item
//@ local widened = sample.integer and sample.name or sample.size == 8 and "f64" or "f32"

struct bin_constants {};

DEVICE void prefetch_bins(const histogram_args &) {}

DEVICE void prepare_bins(const histogram_args &) {}

//@ if problem.device_bounds then
//@ local given = problem.bound_type
//@ if given.name:match("f16") then include("arch/half.cu") end
__shared__ even_rule device_rules[COUNTED];

DEVICE bound read_bound(const void *on_device, const bound &otherwise) {
    if (!on_device)
        return otherwise;
    return $(given.integer and "whole_bound" or "real_bound")(*(const $given.name *)on_device);
}

DEVICE void stage_bins(const histogram_args &args) {
    if (threadIdx.x < COUNTED) {
        constexpr i128 VALUES = (i128)1 << 8 * sizeof(item), LEAST = $(sample.kind == "signed") ? -VALUES / 2 : 0;
        const sample_range samples = {$sample.integer, LEAST, LEAST + VALUES - 1};
        const channel_args &channel = args.channels[threadIdx.x];
        const bound lower = read_bound(channel.given.device_lower, channel.given.lower);
        const bound upper = read_bound(channel.given.device_upper, channel.given.upper);
        plan_even_rule(&device_rules[threadIdx.x], &samples, &lower, &upper, channel.bins, args.closed_last);
    }
}

DEVICE const even_rule &rule_of(const histogram_args &, u32 channel) {
    return device_rules[channel];
}
//@ else
DEVICE void stage_bins(const histogram_args &) {}

DEVICE const even_rule &rule_of(const histogram_args &args, u32 channel) {
    return args.channels[channel].even;
}
//@ end

DEVICE bool is_inside(const even_rule &rule, $widened x) {
    //@ if sample.integer then
    return x >= (item)rule.first_integer && x <= (item)rule.last_integer;
    //@ elseif sample.size == 8 then
    return x >= rule.first_double && x <= rule.last_double;
    //@ else
    return x >= rule.first_float && x <= rule.last_float;
    //@ end
}

// Adding this rounds a position to a whole number, which is then the sum's low word.
constexpr double ROUNDER = 0x1.8p52;

__device__ __noinline__ u32 search_crowded(double x, double lower, double step, u32 last_bin) {
    return search_edges(0, last_bin, [&](u32 edge) { return x >= lower + edge * step; });
}

// Right only where the edges are not crowded. Data may well lie on the edges, so this has no branch for that case.
DEVICE u32 bin_beside_nearest_edge(const even_rule &rule, double x) {
    const double nearest = fma(x - rule.lower, rule.scale, ROUNDER);
    return (u32)__double2loint(nearest) - (x < rule.lower + (nearest - ROUNDER) * rule.step);
}

DEVICE u32 bin_between_rounded_edges(const even_rule &rule, double x, u32 last_bin) {
    return rule.is_crowded ? search_crowded(x, rule.lower, rule.step, last_bin) : bin_beside_nearest_edge(rule, x);
}

// The estimate for `upper` itself is one too large, and that for a sample outside may be anything.
DEVICE u32 confine(const channel_args &channel, bool inside, u32 bin) {
    return inside ? min(bin, channel.bins - 1) : NO_BIN;
}

// Replaces the bins of the samples that are inside the bounds. A narrow sample's first estimate tells whether it is.
template <class BinOf>
DEVICE void correct_each(const histogram_args &args, u32 channel, const run &samples, run_bins &bins, BinOf bin_of) {
#pragma unroll
    for (u32 j = 0; j < run::LENGTH; j++) {
        const bool inside = sizeof(item) < 8 ? bins[j] != NO_BIN : is_inside(rule_of(args, channel), samples[j]);
        bins[j] = confine(args.channels[channel], inside, bin_of(samples[j]));
    }
}

//@ if sample.integer then
//@ local linkage = sample.size == 8 and "DEVICE" or "__device__ __noinline__" -- narrow integers seldom come here
//@ local round_down = sample.kind == "signed" and "__ll2double_rd" or "__ull2double_rd"
$linkage u32 settle(const even_rule &rule, item x, u32 last_bin) {
    // Rounding down keeps a sample on its side of every double.
    if (!rule.is_whole)
        return bin_between_rounded_edges(rule, $(round_down)(x), last_bin);
    const u64 distance = (u64)x - rule.first_integer;
    const u32 nearest = __double2loint(fma((double)distance, rule.scale, rule.start) + ROUNDER);
    return nearest - ((i128)distance * (last_bin + 1) + rule.head < nearest * rule.width);
}

DEVICE u32 plain_bin(const even_rule &rule, item x) {
    return (u64)((u32)x + rule.offset) * rule.factor >> rule.shift;
}

DEVICE u32 exact_bin(const histogram_args &args, u32 channel, item x) {
    const even_rule &rule = rule_of(args, channel);
    if (USUALLY(sizeof(item) <= 2 && rule.is_plain))
        return plain_bin(rule, x);
    return confine(args.channels[channel], is_inside(rule, x), settle(rule, x, args.channels[channel].bins - 1));
}

DEVICE void find_bins(const histogram_args &args, u32 channel, const run &samples, run_bins &bins,
                      const bin_constants & = {}) {
    const even_rule &rule = rule_of(args, channel);
    //@ if sample.size == 2 then
    // One dot product picks a sample out of its word, makes up for a shift short of 32, and adds the offset.
    typedef $(sample.kind == "signed" and "i32" or "u32") word;
    if (USUALLY(rule.is_plain)) {
        const u32 lift = 33 - rule.shift;
#pragma unroll
        for (u32 j = 0; j < run::LENGTH; j++) {
            const word pair = samples.items.words[j * CHANNELS / 2], weights = lift << j * CHANNELS % 2 * 8;
            bins[j] = __umulhi(__dp2a_lo(pair, weights, (word)(rule.offset * lift)), rule.factor);
        }
        return;
    }
    //@ elseif sample.size == 4 then
    if (USUALLY(rule.is_plain))
        return bin_each(samples, bins, [&](item x) { return plain_bin(rule, x); });
    //@ end
    bool sure = sizeof(item) < 8;
    if (sure)
        bin_each(samples, bins, [&](item x) {
            const u32 distance = (u32)x - (u32)rule.first_integer;
            const u64 position = distance * rule.slope + (rule.bias + __umulhi(distance, rule.slope_fraction));
            sure &= !is_inside(rule, x) | ((u32)position >= rule.margin);
            return confine(args.channels[channel], is_inside(rule, x), position >> 32);
        });
    if (sizeof(item) == 8 || RARELY(!sure))
        correct_each(args, channel, samples, bins,
                     [&](item x) { return settle(rule, x, args.channels[channel].bins - 1); });
}
//@ else
DEVICE u32 exact_bin(const histogram_args &args, u32 channel, $widened x) {
    const even_rule &rule = rule_of(args, channel);
    const u32 bin = bin_between_rounded_edges(rule, x, args.channels[channel].bins - 1);
    return confine(args.channels[channel], is_inside(rule, x), bin);
}

DEVICE void find_bins(const histogram_args &args, u32 channel, const run &samples, run_bins &bins,
                      const bin_constants & = {}) {
    const even_rule &rule = rule_of(args, channel);
    //@ if sample.size < 8 then
    // Added to 2^23 and rounded down, a position's whole part is the sum's fraction.
    if (USUALLY(rule.is_plain))
        return bin_each(samples, bins, [&](float x) {
            return __float_as_uint(__fmaf_rd(x, rule.scale_low, rule.float_offset)) - __float_as_uint(0x1p23f);
        });
    bool sure = true;
    bin_each(samples, bins, [&](float x) {
        const float distance = __fsub_rd(x, rule.first_float) + rule.gap;
        const u32 low = __float_as_uint(__fmaf_rd(distance, rule.scale_low, 0x1p23f));
        const u32 high = __float_as_uint(__fmaf_rd(distance, rule.scale_high, 0x1p23f));
        sure &= !is_inside(rule, x) | (low == high);
        return confine(args.channels[channel], is_inside(rule, x), low - __float_as_uint(0x1p23f));
    });
    if (USUALLY(sure))
        return;
    //@ end
    const u32 last_bin = args.channels[channel].bins - 1;
    if (RARELY(rule.is_crowded))
        correct_each(args, channel, samples, bins,
                     [&]($widened x) { return bin_between_rounded_edges(rule, x, last_bin); });
    else
        correct_each(args, channel, samples, bins, [&]($widened x) { return bin_beside_nearest_edge(rule, x); });
}
//@ end
