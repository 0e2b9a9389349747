#include "tune/workloads/keys.h"

#include "runtime/calls/bounds.h"
#include "tune/cli/memory.h"
#include "tune/workloads/segments/segmented.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

enum {
    NORMAL,
    UNIFORM,
    BITS,
    RISING,
    FALLING,
    NEARLY,
    EQUAL,
    TWO,
    FEW,
    ZIPF,
    RANGE,
    LOW,
    HIGH,
    PERIOD,
    ZEROS,
    GIANT,
    MIXED
};
const char *const keys_kinds[] = {"normal", "uniform", "bits", "rising", "falling", "nearly", "equal", "two",   "few",
                                  "zipf",   "range",   "low",  "high",   "period",  "zeros",  "giant", "mixed", NULL};

int keys_define(job *self) {
    const int kind = job_choice(self, "data", keys_kinds);
    return kind == MIXED ? (int)(job_random(self->seed, self->count) % MIXED) : kind;
}

static double normal(uint64_t random) {
    const float radius = sqrtf(-2 * logf(((float)(random >> 40) + 0.5F) * 0x1p-24F));
    return radius * cosf((float)(uint32_t)random * (float)(M_PI * 0x1p-31));
}

/* The bits of `number`. For an integer type, -8 to 8 stands for its whole range. */
static uint64_t scaled(const wt_type_info *type, double number) {
    uint64_t bits = 0;
    if (type->kind == WT_FLOAT) {
        wt_store_real(type, &bits, number);
        return bits;
    }
    bits = (uint64_t)(int64_t)(fmin(fmax(number, -7.99), 7.99) * 0x1p60) ^ (type->kind == WT_SIGNED ? 0 : 1ULL << 63);
    return bits >> (64 - 8 * type->size);
}

static uint64_t whole(const wt_type_info *type, uint64_t number) {
    return type->kind == WT_FLOAT ? scaled(type, (double)number) : number;
}

static uint64_t special_bits(const wt_type_info *type, uint64_t random) {
    const uint64_t sign = 1ULL << (8 * type->size - 1), fraction = (1ULL << type->fraction_bits) - 1;
    const uint64_t bits = job_random(random, 0), infinity = (sign - 1) & ~fraction;
    const uint64_t specials[] = {0, infinity, infinity | (bits & fraction), 1};
    return random % 16 < 4 ? specials[random % 4] | (bits & sign) : bits;
}

static uint64_t bits_at(const wt_type_info *type, int kind, uint64_t seed, uint64_t index, uint64_t count) {
    const uint64_t random = job_random(seed, index), width = 8 * type->size;
    const double uniform = job_uniform(seed, index), along = (double)index / (double)count;
    switch (kind) {
    case NORMAL:
        return scaled(type, normal(random));
    case UNIFORM:
        return type->kind == WT_FLOAT ? scaled(type, uniform) : random;
    case BITS:
        return special_bits(type, random);
    case RISING:
    case NEARLY:
        return scaled(type, 14 * (kind == NEARLY && random % 100 == 0 ? uniform : along) - 7);
    case FALLING:
        return scaled(type, 7 - 14 * along);
    case EQUAL:
        return scaled(type, 3);
    case TWO:
        return whole(type, random >> 63);
    case FEW:
        return whole(type, random % 1000);
    case ZIPF: /* value v, of 2^20, has a share near 1 / v */
        return whole(type, (uint64_t)exp2(20 * uniform));
    case RANGE:
        return (scaled(type, 1.5) ^ 0x5555555555555555 >> (68 - width) >> 8) +
               (random >> (64 - (width == 64 ? 40 : width / 2)));
    case LOW:
        return scaled(type, 1) + random % 16;
    case HIGH:
        return random % 16 << (width - 4);
    case PERIOD:
        return scaled(type, uniform + (index % 4096 ? 0 : 6));
    case ZEROS:
        return random % 3 ? (type->kind == WT_FLOAT ? random >> 63 << (width - 1) : 0) : scaled(type, normal(random));
    default:
        return random % 512 ? scaled(type, 1) + (random >> 56) : special_bits(type, random >> 9);
    }
}

void keys_fill(const job *self, const job_array *array, int kind) {
    const wt_type_info *type = wt_type_of(array->type);
#pragma omp parallel for if (array->length > 1 << 20)
    for (uint64_t index = 0; index < array->length; index++) {
        const uint64_t bits = bits_at(type, kind, self->seed, index, array->length);
        memcpy(job_item(array, array->data, index), &bits, type->size);
    }
}

uint64_t keys_order(const wt_type_info *type, const void *item, bool descending) {
    const uint64_t middle = 1ULL << 63;
    uint64_t order;
    if (type->kind == WT_FLOAT) {
        const double number = wt_load_real(type, item), size = fabs(number);
        memcpy(&order, &size, sizeof order);
        order = isnan(number) ? UINT64_MAX : number < 0 ? middle - order : middle + order;
    } else {
        order = (uint64_t)wt_load_integer(type, item) + (type->kind == WT_SIGNED ? middle : 0);
    }
    return descending ? ~order : order;
}

static uint64_t draw(const job *self, const keys_segments *segments, uint64_t *bounds) {
    segmented drawn = {
        .lengths = (segmented_lengths)segments->lengths, .length = segments->length, .margins = segments->margins};
    return segmented_draw(&(job){.count = segments->items, .seed = self->seed, .state = &drawn}, bounds);
}

wt_status keys_define_segments(job *self, int by, uint64_t items, uint64_t usual_length, keys_segments *defined) {
    static const char *const lengths_names[] = {"even", "random", "power", "mixed", "hollow", NULL};
    *defined = (keys_segments){.by = by,
                               .lengths = job_choice(self, "lengths", lengths_names),
                               .margins = job_number(self, "margins", 0),
                               .marks = job_type(self, "marks", WT_I32),
                               .length = (uint64_t)job_number(self, "length", (int64_t)usual_length),
                               .items = items};
    if (by != WT_WHOLE && (int64_t)defined->length < 1)
        return wt_fail(WT_BAD_ARGUMENT, "length must be at least 1");
    if (by != WT_BY_OFFSETS && (defined->margins || defined->lengths != LENGTHS_EVEN))
        return wt_fail(WT_BAD_ARGUMENT, "margins and uneven lengths need by=offsets");
    defined->count = by == WT_WHOLE ? 1 : draw(self, defined, NULL);
    return WT_OK;
}

uint64_t *keys_bounds(const job *self, const keys_segments *segments) {
    uint64_t *bounds = zeroed(segments->count + 1, sizeof *bounds);
    if (segments->by == WT_WHOLE)
        bounds[1] = segments->items;
    else
        draw(self, segments, bounds);
    return bounds;
}

void keys_fill_offsets(const job *self, const keys_segments *segments, const job_array *offsets) {
    if (segments->by != WT_BY_OFFSETS)
        return;
    uint64_t *bounds = keys_bounds(self, segments);
    for (uint64_t k = 0; k < offsets->length; k++)
        memcpy(job_item(offsets, offsets->data, k), &bounds[k], offsets->item_size);
    free(bounds);
}

wt_segments keys_call_segments(const keys_segments *segments, const void *device_offsets) {
    if (segments->by == WT_BY_OFFSETS)
        return (wt_segments){.offsets = device_offsets, .offset_type = segments->marks, .count = segments->count};
    return (wt_segments){.length = segments->by == WT_BY_LENGTH ? segments->length : 0};
}
