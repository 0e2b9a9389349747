/* A column whose items are moved as they are. block/columns.cu reads it. */
#ifndef WT_COMMON_COLUMN_ARGS_H
#define WT_COMMON_COLUMN_ARGS_H

typedef struct column_args {
    const u8 *in;
    u8 *out[3]; /* for the kept rows, the rejected ones and the second part; any may be null */
    u64 size;   /* of an item */
} column_args;

/* The host has room for `in` and WT_MAX_COLUMNS more. A kernel declares only the columns that it has. */
#ifndef COLUMN_SLOTS
#define COLUMN_SLOTS 33
#endif

#endif
