#include "tune/workloads/keys.h"

#include "runtime/calls/bounds.h"
#include "tune/cli/memory.h"
#include "tune/workloads/items.h"
#include "tune/workloads/segments/segmented.h"

#include <math.h>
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

enum { STEPS = 4096, STEEP_STEPS = 64 };

/* Box and Muller's radius and cosine, at even steps from 0 to 1. */
static float radii[STEPS + 1], cosines[STEPS + 1];

__attribute__((constructor)) static void fill_tables(void) {
    for (int step = 0; step <= STEPS; step++) {
        radii[step] = sqrtf(-2 * logf((float)step / STEPS));
        cosines[step] = cosf((float)step * (float)(2 * M_PI / STEPS));
    }
}

static float between_steps(const float *table, uint32_t fraction) {
    const uint32_t step = fraction >> 20;
    return table[step] + (table[step + 1] - table[step]) * (float)(fraction & 0xfffff) * 0x1p-20F;
}

static double normal(uint64_t random) {
    const uint32_t high = (uint32_t)(random >> 32);
    const float radius =
        high >> 20 < STEEP_STEPS ? sqrtf(-2 * logf(((float)high + 0.5F) * 0x1p-32F)) : between_steps(radii, high);
    return (double)radius * between_steps(cosines, (uint32_t)random);
}

/* The bits of `number`. For an integer type, -8 to 8 stands for its whole range. */
static uint64_t scaled(const wt_type_info *type, double number) {
    uint64_t bits = 0;
    if (type->kind == WT_FLOAT) {
        store_real(type, &bits, number);
        return load_bits(&bits, type->size);
    }
    bits = (uint64_t)(int64_t)(MIN(MAX(number, -7.99), 7.99) * 0x1p60) ^ (type->kind == WT_SIGNED ? 0 : 1ULL << 63);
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

enum { FILLED_TOGETHER = 1 << 16 };

__attribute__((flatten)) static void fill_some(const job *self, const job_array *array, int kind, uint64_t first) {
    const wt_type_info *type = wt_type_of(array->type);
    for (uint64_t index = first, end = MIN(first + FILLED_TOGETHER, array->length); index < end; index++) {
        const uint64_t bits = bits_at(type, kind, self->seed, index, array->length);
        store_bits(job_item(array, array->data, index), bits, type->size);
    }
}

void keys_fill(const job *self, const job_array *array, int kind) {
#pragma omp parallel for schedule(dynamic) if (array->length > FILLED_TOGETHER)
    for (uint64_t first = 0; first < array->length; first += FILLED_TOGETHER)
        fill_some(self, array, kind, first);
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
    uint64_t *bounds = needed(job_allocate((segments->count + 1) * sizeof *bounds));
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
        store_bits(job_item(offsets, offsets->data, k), bounds[k], offsets->item_size);
    job_release(bounds);
}

wt_segments keys_call_segments(const keys_segments *segments, const void *device_offsets) {
    if (segments->by == WT_BY_OFFSETS)
        return (wt_segments){.offsets = device_offsets, .offset_type = segments->marks, .count = segments->count};
    return (wt_segments){.length = segments->by == WT_BY_LENGTH ? segments->length : 0};
}
