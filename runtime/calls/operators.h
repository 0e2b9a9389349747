/* What reduces and scans ask of an operator, beyond wt_take_operator. */
#pragma once

#include "runtime/calls/call.h"

#include <math.h>

static inline wt_status wt_check_scan_op(wt_op op) {
    if (WT_RARELY(wt_is_indexed(op) || op == WT_MINMAX || wt_is_moment(op)))
        return wt_refuse("op is %s, which only a reduce has", wt_op_name(op));
    return WT_OK;
}

/* After wt_take_operator. */
static inline wt_status wt_check_reduce_op(const wt_call *call, wt_op op, const wt_scalar *init, double ddof) {
    if (WT_RARELY(ddof != 0) && op != WT_VARIANCE && op != WT_MEAN_VARIANCE)
        return wt_refuse("ddof needs op WT_VARIANCE or WT_MEAN_VARIANCE");
    if (!WT_RARELY(wt_is_moment(op)))
        return WT_OK;
    if (!isfinite(ddof))
        return wt_refuse("ddof is %g, and must be finite", ddof);
    if (call->result.info->kind != WT_FLOAT)
        return wt_refuse("op is %s, so out_type must be a float, and is %s", wt_op_name(op), call->result.info->name);
    return init->kind ? wt_refuse("op is %s, which takes no init", wt_op_name(op)) : WT_OK;
}
