/* wt_histogram. With weights, its problem is of the family aggregate. */
#include "runtime/calls/aggregate.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "templates/histogram/rule.h"

#include "described/histogram/take.h"

enum { MAX_BINS = 1 << 30, LEAST_BIN_CLASS = 8 };

/* What messages call a channel's fields. */
typedef struct field_names {
    const char *out, *bins, *lower, *upper, *edges;
} field_names;

#define FIELD_NAMES(prefix) {prefix "out", prefix "bins", prefix "lower", prefix "upper", prefix "edges"}
static const field_names plain_names = FIELD_NAMES("");
static const field_names channel_names[HISTOGRAM_CHANNELS] = {
    FIELD_NAMES("per_channel[0]."), FIELD_NAMES("per_channel[1]."), FIELD_NAMES("per_channel[2]."),
    FIELD_NAMES("per_channel[3].")};

/* What all of a call's channels have in common. */
typedef struct binning {
    wt_element counter, edge;
    bool has_edges, has_device_bounds, closed_last;
} binning;

static wt_status take_bound(wt_call *call, const char *name, const wt_scalar *scalar, wt_element edge, bound *taken,
                            const void **on_device) {
    *on_device = NULL;
    switch (scalar->kind) {
    case 0:
        return wt_refuse("%s is required, unless there are edges", name);
    case WT_SCALAR_INT:
        *taken = whole_bound(scalar->as.integer);
        return WT_OK;
    case WT_SCALAR_UINT:
        *taken = whole_bound(scalar->as.natural);
        return WT_OK;
    case WT_SCALAR_REAL:
        *taken = real_bound(scalar->as.real);
        return WT_OK;
    default:
        break;
    }
    scalar_args value;
    value.words[0] = 0;
    WT_TRY(wt_take_scalar(call, name, scalar, edge, &value));
    *on_device = value.device;
    *taken = wt_is_integer(edge.info) ? whole_bound(wt_load_integer(edge.info, value.words))
                                      : real_bound(wt_load_real(edge.info, value.words));
    return WT_OK;
}

WT_SELDOM static wt_status take_bounds(wt_call *call, const binning *how, const field_names *names,
                                       const wt_channel *channel, channel_args *taken) {
    sample_range samples = {0};
    if (wt_is_integer(call->item.info))
        samples = (sample_range){true, wt_least(call->item.info), wt_greatest(call->item.info)};
    bound lower, upper;
    const void *device_lower, *device_upper;
    WT_TRY(take_bound(call, names->lower, &channel->lower, how->edge, &lower, &device_lower));
    WT_TRY(take_bound(call, names->upper, &channel->upper, how->edge, &upper, &device_upper));
    if (!device_lower && !device_upper && !bounds_rise(&samples, &lower, &upper) &&
        !(how->closed_last && bounds_meet(&samples, &lower, &upper)))
        return wt_refuse("%s (%.17g) is not below %s (%.17g)", names->lower, lower.real, names->upper, upper.real);
    if (!isfinite(lower.real) || !isfinite(upper.real) || !distance_is_finite(&lower, &upper))
        return wt_refuse("the distance from %s to %s is not finite", names->lower, names->upper);

    if (how->has_device_bounds)
        taken->given = (typeof(taken->given)){lower, upper, device_lower, device_upper};
    else
        plan_even_rule(&taken->even, &samples, &lower, &upper, taken->bins, how->closed_last);
    return WT_OK;
}

static bool are_equal(const wt_scalar *a, const wt_scalar *b) {
    return a->kind == b->kind && a->as.natural == b->as.natural;
}

/* Planning would be a third of a warm call, and bounds seldom change, so a thread keeps the last rule that it made from
 * plain numbers. */
static wt_status take_even_bins(wt_call *call, const binning *how, const field_names *names, const wt_channel *channel,
                                channel_args *taken) {
    static _Thread_local struct planned {
        const wt_type_info *type;
        wt_scalar lower, upper;
        uint32_t bins;
        bool closed_last;
        even_rule rule;
    } last;
    if (WT_RARELY(how->has_device_bounds || channel->lower.kind == WT_SCALAR_HOST ||
                  channel->upper.kind == WT_SCALAR_HOST))
        return take_bounds(call, how, names, channel, taken);
    if (WT_RARELY(last.type != call->item.info || last.bins != taken->bins || last.closed_last != how->closed_last ||
                  !are_equal(&last.lower, &channel->lower) || !are_equal(&last.upper, &channel->upper))) {
        WT_TRY(take_bounds(call, how, names, channel, taken));
        last = (struct planned){call->item.info, channel->lower,   channel->upper,
                                taken->bins,     how->closed_last, taken->even};
    }
    taken->even = last.rule;
    return WT_OK;
}

/* The counters of `repeats` channels, which have the same bins, lie one after another. */
static wt_status take_channel(wt_call *call, const binning *how, const field_names *names, const wt_channel *channel,
                              uint32_t repeats, channel_args *taken) {
    if (channel->bins == 0 || channel->bins > MAX_BINS)
        return wt_refuse("%s is %" PRIu64 ", and must be from 1 to 2^30", names->bins, channel->bins);
    WT_TRY(
        wt_take_array(call, names->out, channel->out, channel->bins * repeats, how->counter, WT_WRITTEN | WT_CLEARED));
    taken->out = channel->out;
    taken->bins = (u32)channel->bins;
    taken->edges = channel->edges;

    if (!channel->edges == how->has_edges)
        return wt_refuse("%s must be given for every counted channel or for none", names->edges);
    if (channel->edges && (channel->lower.kind || channel->upper.kind))
        return wt_refuse("%s and %s cannot go with %s", names->lower, names->upper, names->edges);
    WT_TRY(channel->edges ? wt_take_array(call, names->edges, channel->edges, channel->bins + 1, how->edge, WT_READ)
                          : take_even_bins(call, how, names, channel, taken));

    for (uint32_t k = 1; WT_RARELY(k < repeats); k++) {
        taken[k] = *taken;
        taken[k].out = (char *)channel->out + k * channel->bins * how->counter.size;
    }
    return WT_OK;
}

static wt_status take_counter(const wt_histogram_args *args, histogram_shape *shape, wt_element *counter) {
    WT_TRY(wt_take_type("out_type", args->out_type, counter));
    if (WT_RARELY(args->out_type == WT_U64 || args->weights || args->weight_type))
        shape->out = *counter;
    else if (args->out_type != WT_U32)
        return wt_refuse("out_type is %s, and counters are WT_U32 or WT_U64", counter->info->name);
    else if (args->accumulate)
        return wt_refuse("accumulate needs out_type WT_U64, since a u32 counter could overflow unseen");
    else if (args->count > UINT32_MAX)
        return wt_refuse("out_type is u32, which a count of %" PRIu64 " could overflow", args->count);
    return WT_OK;
}

static int bin_class(uint64_t bins) {
    return bins <= 1 << LEAST_BIN_CLASS ? LEAST_BIN_CLASS : MIN(wt_ceil_log2(bins), WT_GREATEST_BIN_CLASS);
}

/* Each of the `distinct` channels, which messages call by `names`, stands for `repeats` of those that are counted. */
static wt_status take_bins(wt_call *call, const wt_histogram_args *args, const wt_channel *channels,
                           const field_names *names, uint32_t distinct, uint32_t repeats, histogram_shape *shape,
                           channel_args *taken) {
    binning how = {.has_edges = channels[0].edges, .closed_last = args->closed_last};
    WT_TRY(take_counter(args, shape, &how.counter));
    WT_TRY(wt_take_type("edge_type", args->edge_type ?: args->type, &how.edge));
    uint64_t most_bins = 0;
    for (const wt_channel *each = channels; each < channels + distinct; each++) {
        how.has_device_bounds |= each->lower.kind == WT_SCALAR_DEVICE || each->upper.kind == WT_SCALAR_DEVICE;
        most_bins = MAX(most_bins, each->bins);
    }
    for (uint32_t k = 0; k < distinct; k++)
        WT_TRY(take_channel(call, &how, &names[k], &channels[k], repeats, &taken[k]));

    shape->bin_class = bin_class(most_bins);
    if (WT_RARELY(how.has_edges))
        shape->edges = how.edge;
    else if (WT_RARELY(how.has_device_bounds))
        shape->device_bounds = how.edge;
    return WT_OK;
}

static wt_status take_channels(wt_call *call, const wt_histogram_args *args, uint32_t counted, histogram_shape *shape,
                               channel_args *taken) {
    const wt_channel common = {args->out, args->bins, args->lower, args->upper, args->edges};
    if (!WT_RARELY(args->per_channel))
        return take_bins(call, args, &common, &plain_names, 1, counted, shape, taken);
    if (common.out || common.bins || common.lower.kind || common.upper.kind || common.edges)
        return wt_refuse("per_channel takes the place of out, bins, lower, upper and edges");
    return take_bins(call, args, args->per_channel, channel_names, counted, 1, shape, taken);
}

/* After the bins are taken. */
WT_SELDOM static wt_status take_weights(wt_call *call, const wt_histogram_args *args, wt_element sum,
                                        histogram_args *kernel) {
    wt_element weight;
    WT_TRY(wt_take_type("weight_type", args->weight_type, &weight));
    if (args->channels > 1 || call->rows)
        return wt_refuse("weights cannot go with %s", call->rows ? "gaps between rows" : "channels");
    if (!wt_is_integer(weight.info) && wt_is_integer(sum.info))
        return wt_refuse("out_type is %s, and floats are never turned into integers", sum.info->name);
    if (wt_is_integer(weight.info) == wt_is_integer(sum.info) && sum.size < weight.size)
        return wt_refuse("out_type is %s, narrower than weight_type %s", sum.info->name, weight.info->name);
    WT_TRY(wt_take_array(call, "weights", args->weights, args->count, weight, WT_READ));
    kernel->weights = args->weights;
    call->launch.units = kernel->channels[0].bins;
    wt_add_word(&call->signature, "weight", weight.info->name);
    wt_add_number(&call->signature, "group_class", wt_ceil_log2(call->launch.units));
    wt_add_number(&call->signature, "unaligned",
                  wt_splits_vectors(args->in, call->item) || wt_splits_vectors(args->weights, weight));
    return WT_OK;
}

static wt_status histogram(wt_handle *handle, const wt_histogram_args *args) {
    const uint32_t channels = args->channels ?: 1, counted = args->active_channels ?: channels;
    if (channels > HISTOGRAM_CHANNELS)
        return wt_refuse("channels is %" PRIu32 ", above the limit of %d", channels, HISTOGRAM_CHANNELS);
    if (counted > channels)
        return wt_refuse("active_channels is %" PRIu32 ", more than the %" PRIu32 " channels", counted, channels);

    const wt_input input = {.type = args->type,
                            .in = args->in,
                            .count = args->count,
                            .channels = channels,
                            .device_count = args->device_count,
                            .validity = args->validity,
                            .validity_first_bit = args->validity_first_bit,
                            .row_length = args->row_length,
                            .row_stride = args->row_stride};
    histogram_args kernel; /* a launch copies only the channels that are counted */
    memset(&kernel, 0, offsetof(histogram_args, channels) + counted * sizeof(channel_args));
    wt_call call;
    const bool weighted = WT_RARELY(args->weights || args->weight_type);
    wt_start_call(&call, weighted ? "aggregate" : "histogram", args->count, args->prepare);
    WT_TRY(wt_take_input(&call, &input, &kernel.input));
    kernel.input.row_length *= channels;
    histogram_shape shape = {.count = args->count,
                             .channels = channels > 1 ? channels : 0,
                             .active = counted < channels ? counted : 0,
                             .accumulate = args->accumulate,
                             .closed_last = args->closed_last};
    WT_TRY(take_channels(&call, args, counted, &shape, kernel.channels));
    if (weighted)
        WT_TRY(take_weights(&call, args, shape.out, &kernel));
    WT_TRY(histogram_take(&call, &kernel, &shape, NULL));
    return wt_run(handle, &call, &kernel.scratch);
}

WT_DEFINE_CALL(wt_histogram, histogram)
