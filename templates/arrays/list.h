/* The arrays lie in order on one line, which the warps share equally. Each takes up its items and `gap` places more,
 * which stand for the cost of starting on it. The list is the kernel's second parameter, so a graph keeps it. */
#ifndef WT_ARRAYS_LIST_H
#define WT_ARRAYS_LIST_H

enum { SMALL_ARRAY_BYTES = 128 << 10 }; /* one block reads so many before several could have joined their results */

typedef struct listed_array {
    const void *items;
    u64 end;
} listed_array;

#endif
