/* Draws of the family arrays. */
#include "tests/support/draws.h"

#include <string.h>

static void draw_arrays(draw *to) {
    const size_t start = strlen(to->spec);
    const dice run = to->run;
    for (bool fits = false; !fits;) {
        to->spec[start] = '\0';
        to->run = run;
        const operands drawn = draw_operator(to, false);
        fits = drawn.result_size <= 128 && !drawn.no_in;
    }
    add(to, "%s", PICK(&to->shape, "each=1", "total=1", "each=1 total=1"));
    maybe(to, 2, "small");
    const uint64_t most = one_in(&to->shape, 2) ? 32 : 500;
    add(to, "arrays=%d", (int)any_scale(&to->run, most));
    add(to, "sizes=%s apart=%d", PICK(&to->run, "mixed", "even", "giant"), !one_in(&to->run, 4));
}

const drawn_call arrays_draws[] = {
    {"wt_reduce_arrays", "arrays", draw_arrays, 2},
    {0},
};
