/* Draws of an operator with its types and data. */
#include "tests/support/draws.h"

#include <string.h>

/* NVRTC takes seconds over an operator on a hundred single bytes in registers. The matrices stand for those sizes. */
static size_t result_size(dice *from) {
    const int size = struct_size(from);
    return (size_t)(size <= 128 ? (size - 1) % 32 + 1 : size);
}

static operands draw_structs(draw *to) {
    if (one_in(&to->shape, 4)) {
        const bool small = one_in(&to->shape, 2);
        add(to, "op=custom own=%s", small ? "affine" : "matrix");
        return (operands){small ? 8 : 64, .one_type = true};
    }
    operands drawn = {result_size(&to->shape), .one_type = true};
    add(to, "op=custom own=blob bytes=%zu", drawn.result_size);
    maybe(to, 2, "commutes");
    if (maybe(to, 3, "map")) {
        drawn = (operands){result_size(&to->shape), .no_in = maybe(to, 3, "no_in")};
        add(to, "out_bytes=%zu", drawn.result_size);
    }
    return drawn;
}

static const char *draw_op(draw *to, const wt_type_info *result, bool may_wrap, bool reduces) {
    dice *shape = &to->shape;
    if (reduces && !wt_is_integer(result) && one_in(shape, 3))
        return PICK(shape, "mean", "variance", "variance ddof=1", "mean_variance");
    if (reduces && one_in(shape, 3))
        return PICK(shape, "argmin", "argmax", "minmax");
    if (wt_is_integer(result) && one_in(shape, 4))
        return PICK(shape, "and", "or", "xor");
    /* The reference does not round a half after each step, as a user's operator does. */
    if (may_wrap && (wt_is_integer(result) || result->size > 2) && one_in(shape, 5))
        return one_in(shape, 2) ? "custom commutes=0" : "custom commutes=1";
    return PICK(shape, "sum", "sum", "product", "min", "max");
}

static operands draw_numbers(draw *to, bool reduces) {
    const wt_type_info *item = any_type(&to->shape), *result = any_type(&to->shape);
    if (result->size < item->size || (item->kind == WT_FLOAT && result->kind != WT_FLOAT) || one_in(&to->shape, 3))
        result = item;
    const bool may_wrap = result->kind != WT_SIGNED || result->size <= 2; /* in a user's code */
    const char *op = draw_op(to, result, may_wrap, reduces);
    add(to, "op=%s type=%s out=%s", op, item->name, result->name);

    operands drawn = {result->size, item == result, .indexed = strstr(op, "arg")};
    const bool stays_exact = result->kind != WT_FLOAT || strcmp(op, "product") != 0;
    if (may_wrap && stays_exact && maybe(to, 3, "map"))
        drawn.no_in = maybe(to, 3, "no_in");
    else if (strstr(op, "min") || strstr(op, "max"))
        add(to, "data=%s", PICK(&to->run, "mixed", "bits", "zeros"));
    return drawn;
}

operands draw_operator(draw *to, bool reduces) {
    const operands drawn = below(&to->shape, 5) < 2 ? draw_structs(to) : draw_numbers(to, reduces);
    if (!strstr(to->spec, "op=mean") && !strstr(to->spec, "op=variance"))
        add(to, "init=%s", PICK(reduces ? &to->shape : &to->run, "none", "none", "host", "device"));
    return drawn;
}
