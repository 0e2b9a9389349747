#include "tests/support/draws.h"

#include <string.h>

bool one_in(dice *from, uint64_t odds) {
    return below(from, odds) == 0;
}

uint64_t any_scale(dice *from, uint64_t most) {
    const uint64_t halved = most >> below(from, 64 - (uint64_t)__builtin_clzll(most));
    return halved - below(from, (halved + 1) / 2);
}

void add(draw *to, const char *format, ...) {
    const size_t used = strlen(to->spec);
    va_list arguments;
    va_start(arguments, format);
    to->spec[used] = ' ';
    vsnprintf(to->spec + used + 1, sizeof to->spec - used - 1, format, arguments);
    va_end(arguments);
}

bool maybe(draw *to, uint64_t odds, const char *flag) {
    const bool set = one_in(&to->shape, odds);
    if (set)
        add(to, "%s=1", flag);
    return set;
}

const wt_type_info *any_type(dice *from) {
    return wt_type_of((wt_type)(WT_I8 + below(from, WT_F64)));
}

/* Small structs have the most ways to straddle words and vectors, and large ones are slow to compile. */
int struct_size(dice *from) {
    return 1 + (int)below(from, one_in(from, 8) ? WT_MAX_STRUCT_SIZE : one_in(from, 4) ? 128 : 32);
}

void draw_extent(draw *to, bool nulls, bool rows) {
    if (one_in(&to->shape, 3))
        add(to, "device_count=%d", one_in(&to->run, 4) ? 2 : 1);
    if (nulls && one_in(&to->shape, 3))
        add(to, "nullable=%d", one_in(&to->run, 8) ? 2 : 1);
    if (rows && maybe(to, 3, "rows")) {
        add(to, "row_length=%d", (int)any_scale(&to->run, 2000));
        add(to, "row_gap=%d", (int)any_scale(&to->run, 40));
    }
}

void draw_share(draw *to) {
    add(to, "keep=%s", PICK(&to->run, "0", "1", "10", "50", "50", "99", "100"));
}

/* A family without draws does not link. */
#define DECLARE(family) extern const drawn_call family##_draws[];
#define LIST(family) family##_draws,
WORKLOADS(DECLARE)
const drawn_call *const family_draws[] = {WORKLOADS(LIST) NULL};
