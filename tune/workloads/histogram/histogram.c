/* The histogram workload. Its spec has the fields of extent.h, and:
 *
 *   type, out                  the samples' and the counters' types
 *   bins                       by default 2^bin_class
 *   lower, upper               by default 0, and 1 for floats or a number that suits an integer type
 *   edges=TYPE                 explicit edges, at the squares of even steps through the bounds
 *   device_bounds=TYPE         the bounds are on the device
 *   channels, active
 *   per_channel=1              each further channel has a quarter fewer bins
 *   closed_last, accumulate
 *   data                       uniform, constant, skewed (u^6), on_edges, near_edges (a step either way) or bits */
#include "tune/workloads/histogram/histogram.h"

#include "described/histogram/job.h"
#include "runtime/calls/call.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { UNIFORM, CONSTANT, SKEWED, ON_EDGES, NEAR_EDGES, BITS };
static const char *const data_names[] = {"uniform", "constant", "skewed", "on_edges", "near_edges", "bits", NULL};

static wt_scalar scalar_of(long double bound) {
    if (bound != floorl(bound) || bound < -0x1p63L || bound >= 0x1p64L)
        return wt_real((double)bound);
    return bound < 0 ? wt_int((int64_t)bound) : wt_uint((uint64_t)bound);
}

static wt_status read_bound(job *self, const char *name, long double otherwise, long double *bound) {
    const char *word = job_word(self, name, NULL);
    char *end = NULL;
    *bound = word ? strtold(word, &end) : otherwise;
    if (word && *end)
        return wt_refuse("%s is '%s', which is not a number", name, word);
    /* A call can give any 64-bit integer, but otherwise only a double. */
    if (scalar_of(*bound).kind == WT_SCALAR_REAL)
        *bound = (double)*bound;
    return WT_OK;
}

static long double usual_upper(const wt_type_info *type, bool must_fit) {
    if (!wt_is_integer(type))
        return 1;
    return type->size > 2 ? 1 << 30 : (long double)(wt_greatest(type) + !must_fit);
}

/* Bounds that are stored in `type` become what it holds. */
static void round_bound(const wt_type_info *type, long double *bound) {
    uint64_t bits = 0;
    store_number(type, &bits, *bound);
    *bound = load_number(type, &bits);
}

static wt_status define_bins(job *self, const histogram_shape *shape, histogram_case *own) {
    axis *first = &own->axes[0];
    first->sample = wt_type_of(own->type);
    first->closed_last = job_number(self, "closed_last", 0);
    const int64_t bin_class = shape->bin_class ?: 8;
    first->bins = (uint64_t)job_number(self, "bins", 1LL << (bin_class & 31));
    if (first->bins < 1 || first->bins > 1 << 30)
        return wt_refuse("bins must be from 1 to 2^30");

    own->has_edges = shape->edges.info;
    own->edge_type = job_type(self, own->has_edges ? "edges" : "device_bounds", 0);
    if (own->type == WT_STRUCT || own->edge_type == WT_STRUCT)
        return wt_refuse("a histogram's samples and edges are no structs");
    first->edge = wt_type_of(own->edge_type);
    WT_TRY(read_bound(self, "lower", 0, &first->lower));
    WT_TRY(read_bound(self, "upper", usual_upper(first->sample, own->edge_type), &first->upper));
    if (own->edge_type && !own->has_edges) {
        round_bound(first->edge, &first->lower);
        round_bound(first->edge, &first->upper);
    }
    own->lower = scalar_of(first->lower);
    own->upper = scalar_of(first->upper);

    own->per_channel = job_number(self, "per_channel", 0);
    for (uint32_t channel = 1; channel < own->counted; channel++) {
        own->axes[channel] = own->axes[channel - 1];
        own->axes[channel].bins -= own->per_channel ? own->axes[channel].bins / 4 : 0;
    }
    return WT_OK;
}

/* Where a channel's counters start, or with `extra` 1, its edges. */
static uint64_t start_of(const histogram_case *own, uint32_t channel, uint64_t extra) {
    uint64_t start = 0;
    for (uint32_t k = 0; k < channel; k++)
        start += own->axes[k].bins + extra;
    return start;
}

static wt_status define(job *self) {
    histogram_case *own = self->state;
    own->type = job_type(self, "type", WT_U8);
    histogram_shape shape = histogram_read(self);
    own->channels = (uint32_t)shape.channels ?: 1;
    own->counted = (uint32_t)shape.active ?: own->channels;
    if (own->counted < 1 || own->counted > own->channels || own->channels > HISTOGRAM_MAX_CHANNELS)
        return wt_refuse("channels must be from 1 to 4, and active from 1 to channels");
    WT_TRY(define_bins(self, &shape, own));
    own->accumulate = shape.accumulate;
    own->data = job_choice(self, "data", data_names);
    own->extent = extent_define(self, EXTENT_NULLS | EXTENT_ROWS);

    job_array *in = job_declare(self, HISTOGRAM_IN, "in", JOB_INPUT, own->type, own->extent.length);
    in->alignment = in->item_size;
    in->item_size *= own->channels;
    shape.counter = shape.out.info ? shape.out : wt_unsigned(own->accumulate || self->count > UINT32_MAX ? 8 : 4);
    shape.edge = wt_element_of(own->edge_type);
    shape.counters = start_of(own, own->counted, 0);
    shape.edge_count = start_of(own, own->counted, 1);
    histogram_declare(self, &shape);
    if (own->accumulate)
        self->arrays[HISTOGRAM_OUT].role = JOB_IN_PLACE;
    return WT_OK;
}

static void fill_edges(job *self, histogram_case *own) {
    const job_array *array = &self->arrays[HISTOGRAM_EDGES];
    for (uint32_t channel = 0; channel < (own->has_edges ? own->counted : 1); channel++) {
        axis *each = &own->axes[channel];
        const uint64_t steps = own->has_edges ? each->bins : 1, start = start_of(own, channel, 1);
        for (uint64_t k = 0; k <= steps; k++) {
            const long double share = (long double)k / steps;
            store_number(each->edge, job_item(array, array->data, start + k),
                         k == steps ? each->upper : each->lower + share * share * (each->upper - each->lower));
        }
        each->edges = own->has_edges ? job_item(array, array->data, start) : NULL;
    }
}

static void draw_sample(const axis *along, int data, uint64_t random, void *sample) {
    const double u = (double)(random >> 40) * 0x1p-24, cube = u * u * u;
    const double share = data == UNIFORM ? u : data == SKEWED ? cube * cube : 0.3;
    if (data == BITS)
        memcpy(sample, &random, along->sample->size);
    else if (data == ON_EDGES || data == NEAR_EDGES)
        axis_near_edge(along, (random >> 8) % (along->bins + 1), data == ON_EDGES ? 0 : (int)(random % 3) - 1, sample);
    else
        store_number(along->sample, sample, along->lower + (along->upper - along->lower) * share);
}

/* Drawing and binning samples is slow, so large inputs repeat. */
static void fill(job *self) {
    histogram_case *own = self->state;
    const job_array *in = &self->arrays[HISTOGRAM_IN], *out = &self->arrays[HISTOGRAM_OUT];
    if (own->edge_type)
        fill_edges(self, own);
#pragma omp parallel for if (self->count > 1 << 16)
    for (uint64_t k = 0; k < MIN(self->count, JOB_PERIOD) * own->channels; k++)
        draw_sample(&own->axes[k % own->channels % own->counted], own->data, job_random(self->seed, k),
                    (char *)in->data + k * in->alignment);
    job_repeat(in, JOB_PERIOD, self->count);
    extent_fill(self, &own->extent);
    for (uint64_t bin = 0; own->accumulate && bin < out->length; bin++)
        wt_store_integer(wt_type_of(out->type), job_item(out, out->data, bin), UINT32_MAX - bin % 3);
}

/* Counts the pixels from `first` to `end`, each `times` over. */
static void count_pixels(const job *self, uint32_t channel, uint64_t first, uint64_t end, uint64_t times) {
    enum { BATCH = 4096 };
    assert(self->arrays[HISTOGRAM_IN].data);
    const histogram_case *own = self->state;
    const job_array *out = &self->arrays[HISTOGRAM_OUT];
    const axis *along = &own->axes[channel];
    const axis_range range = axis_range_of(along);
    void *counters = job_item(out, out->expected, start_of(own, channel, 0));
#pragma omp parallel for if (end - first > 1 << 16)
    for (uint64_t batch = first; batch < end; batch += BATCH) {
        uint64_t bins[BATCH], count = 0;
        for (uint64_t k = batch; k < MIN(batch + BATCH, end); k++) {
            const char *pixel = extent_item(self, &own->extent, k);
            bins[count] = pixel ? axis_bin(along, &range, pixel + channel * along->sample->size) : along->bins;
            count += bins[count] < along->bins;
        }
#pragma omp critical
        for (uint64_t k = 0; k < count; k++)
            if (out->type == WT_U64)
                ((uint64_t *)counters)[bins[k]] += times;
            else
                ((uint32_t *)counters)[bins[k]] += (uint32_t)times;
    }
}

static void expect(job *self) {
    const histogram_case *own = self->state;
    const job_array *out = &self->arrays[HISTOGRAM_OUT];
    if (own->accumulate)
        memcpy(out->expected, out->data, out->length * out->item_size);
    const bool is_dense = !own->extent.nullable && !own->extent.row_length;
    const uint64_t periods =
        job_equal_periods(&self->arrays[HISTOGRAM_IN], is_dense ? own->extent.count / JOB_PERIOD : 0);
    for (uint32_t channel = 0; channel < own->counted; channel++) {
        count_pixels(self, channel, 0, periods ? JOB_PERIOD : 0, periods);
        count_pixels(self, channel, periods * JOB_PERIOD, own->extent.count, 1);
    }
}

static wt_channel channel_of(const job *self, void *const *device, uint32_t index) {
    const histogram_case *own = self->state;
    const job_array *edges = &self->arrays[HISTOGRAM_EDGES];
    wt_channel channel = {.out = job_item(&self->arrays[HISTOGRAM_OUT], device[HISTOGRAM_OUT], start_of(own, index, 0)),
                          .bins = own->axes[index].bins};
    if (own->has_edges) {
        channel.edges = job_item(edges, device[HISTOGRAM_EDGES], start_of(own, index, 1));
    } else if (own->edge_type) {
        channel.lower = wt_device_value(device[HISTOGRAM_EDGES]);
        channel.upper = wt_device_value(job_item(edges, device[HISTOGRAM_EDGES], 1));
    } else {
        channel.lower = own->lower;
        channel.upper = own->upper;
    }
    return channel;
}

static wt_status call(const job *self, wt_handle *handle, void *const *device) {
    const histogram_case *own = self->state;
    wt_channel channels[HISTOGRAM_MAX_CHANNELS];
    for (uint32_t k = 0; own->per_channel && k < own->counted; k++)
        channels[k] = channel_of(self, device, k);
    const wt_channel common = own->per_channel ? (wt_channel){0} : channel_of(self, device, 0);
    return wt_histogram(handle,
                        &(wt_histogram_args){.type = own->type,
                                             .in = device[HISTOGRAM_IN],
                                             .count = self->count,
                                             .out = common.out,
                                             .out_type = self->arrays[HISTOGRAM_OUT].type,
                                             .bins = common.bins,
                                             .lower = common.lower,
                                             .upper = common.upper,
                                             .edges = common.edges,
                                             .edge_type = own->edge_type,
                                             .channels = own->channels,
                                             .active_channels = own->counted,
                                             .per_channel = own->per_channel ? channels : NULL,
                                             .row_length = own->extent.row_length,
                                             .row_stride = own->extent.row_pitch * self->arrays[HISTOGRAM_IN].item_size,
                                             .device_count = device[SLOT_DEVICE_COUNT],
                                             .validity = device[SLOT_VALIDITY],
                                             .validity_first_bit = own->extent.validity_first_bit,
                                             .closed_last = own->axes[0].closed_last,
                                             .accumulate = own->accumulate});
}

const workload histogram_workload = {.name = "histogram",
                                     .cases = histogram_cases,
                                     .state_size = sizeof(histogram_case),
                                     .define = define,
                                     .fill = fill,
                                     .expect = expect,
                                     .call = call};
