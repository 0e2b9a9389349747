/* Numbers that C, Lua and templates must agree on. gen/limits.lua reads each "WT_NAME = N" here as `limits.NAME`. */
#pragma once

enum {
    WT_RECORD_SIZE = 256,          /* holds any problem's or policy's text */
    WT_VALUE_BITS = 49,            /* a formula's sizes, constants and results are nearer to 0 than 2 to this power, */
    WT_SCALE_BITS = 12,            /* and its scales at most 2 to this one, so that sums of a few cannot overflow */
    WT_MAILBOX_HEADER_BYTES = 256, /* of tagged scratch, before block/mailbox.cu's first box */
    WT_MOST_REGISTER_BYTES = 128,  /* the largest struct of which a thread's registers hold several */
    WT_DRIFT_ROWS = 128,           /* down longer columns than this, neighbouring warps drift apart */
    WT_GREATEST_BIN_CLASS = 21     /* it holds all larger histograms too */
};
