/* What the workloads that order items share: kinds of data, the references' order, and segments. Their specs have:
 *
 *   data      normal: a bell curve around 0, or for unsigned types around the middle; uniform: any integer, or floats
 *             from 0 to 1; bits: any bits, with many zeros, infinities and NaNs of both signs; rising, falling: evenly;
 *             nearly: rising, with 1 in 100 out of place; equal; two: two values; few: 1000 small values; zipf;
 *             range: a range of 2^40, or of half the bits; low, high: only the lowest or the highest 4 bits differ;
 *             period: every 4096th item is far above the rest; zeros: two thirds are +0 or -0; giant: nearly all
 *             are within 256 steps of one value; mixed: one of these, by the seed
 *   length, lengths, margins, marks   as in segments/segmented.h */
#pragma once

#include "tune/workloads/items.h"
#include "tune/workloads/job.h"

/* The kinds of data, ended by NULL. `mixed` is the last. */
extern const char *const keys_kinds[];

/* Reads the field `data`. */
int keys_define(job *);

void keys_fill(const job *, const job_array *array, int kind);

/* A number of the item's width that is less for an item that sorts earlier, and the same for items that tie. */
static inline uint64_t keys_order(const wt_type_info *type, const void *item, bool descending) {
    const uint64_t bits = load_bits(item, type->size), middle = 1ULL << (8 * type->size - 1), most = 2 * middle - 1;
    uint64_t order = type->kind == WT_SIGNED ? bits ^ middle : bits;
    if (type->kind == WT_FLOAT) {
        const uint64_t size = bits & ~middle, infinity = middle - (1ULL << type->fraction_bits);
        order = size > infinity ? most : middle + size - 2 * size * (bits >= middle);
    }
    return descending ? most - order : order;
}

typedef struct keys_segments {
    int by; /* a wt_cut */
    int lengths;
    bool margins;
    wt_type marks;
    uint64_t length, items;
    uint64_t count; /* 1 for a whole array */
} keys_segments;

/* Reads the segments' fields, for so many items. Without a field `length` it is `usual_length`. */
wt_status keys_define_segments(job *, int by, uint64_t items, uint64_t usual_length, keys_segments *defined);

/* The segments' starts and then the last one's end. The caller gives them to job_release. */
uint64_t *keys_bounds(const job *, const keys_segments *);

/* Does nothing unless the segments are by offsets. */
void keys_fill_offsets(const job *, const keys_segments *, const job_array *offsets);

wt_segments keys_call_segments(const keys_segments *, const void *device_offsets);
