/* The lengths of a job's segments. */
#include "tune/workloads/segments/segmented.h"

#include <sys/param.h>

enum { LONGEST_POWER = 1 << 20, STRETCH = 700 };

/* Each stretch of segments is of one kind, so that whole warps and blocks meet nothing else. */
static uint64_t mixed_length(const job *self, uint64_t index) {
    const uint64_t random = job_random(self->seed + 2, index);
    if (random % (3ULL * STRETCH) == 0)
        return (random >> 16) % (self->count / 2 + 1);
    switch (job_random(self->seed + 3, index / STRETCH) % 8) {
    case 0:
    case 1:
    case 2:
        return 0;
    case 3:
        return random >> 16 & 1;
    case 4:
        return 1;
    case 5:
        return (random >> 16) % 40 ? 0 : (random >> 32) % 700;
    default:
        return (random >> 16) % 24;
    }
}

static uint64_t length_of(const job *self, uint64_t index) {
    const segmented *own = self->state;
    switch (own->lengths) {
    case LENGTHS_RANDOM:
        return job_random(self->seed + 2, index) % (2 * own->length + 1);
    case LENGTHS_POWER: {
        const double length = 4 / (1 - job_uniform(self->seed + 2, index));
        return length < LONGEST_POWER ? (uint64_t)length : LONGEST_POWER;
    }
    case LENGTHS_MIXED:
        return mixed_length(self, index);
    case LENGTHS_HOLLOW:
        return index - self->count / own->length / 2 < self->count - howmany(self->count, own->length) ? 0
                                                                                                       : own->length;
    default:
        return own->length;
    }
}

uint64_t segmented_draw(const job *self, uint64_t *bounds) {
    const segmented *own = self->state;
    const uint64_t margin = own->margins ? self->count / 7 : 0, end = self->count - margin;
    if (own->lengths == LENGTHS_EVEN) {
        const uint64_t even = howmany(end - margin, own->length), written = bounds ? even + 1 : 0;
#pragma omp parallel for if (written > 1 << 17)
        for (uint64_t k = 0; k < written; k++)
            bounds[k] = k < even ? margin + k * own->length : end;
        return even;
    }

    /* Mixed segments also end in empty ones, even when there are no items. */
    uint64_t count = 0, trailing = own->lengths == LENGTHS_MIXED ? job_random(self->seed, self->count) % 3000 : 0;
    for (uint64_t index = 0, at = margin; at < end || trailing--; index++) {
        const uint64_t drawn = length_of(self, index), length = MIN(drawn, end - at);
        if (bounds)
            bounds[count] = at;
        count += length || own->shape.by != BY_KEYS;
        at += length;
    }
    if (bounds)
        bounds[count] = end;
    return count;
}
