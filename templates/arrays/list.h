/* The arrays lie in order on one line, which the warps share equally. Each takes up its items and `gap` places more,
 * which stand for the cost of starting on it.
 *
 * The list is the kernel's second parameter, so a graph keeps it. A launch takes longer for each byte of that, so an
 * array's entry is two little-endian numbers, each no wider than the call needs: the items up to its end, and its
 * address less `base`, shifted right by `shift`. In the longest lists of small arrays, where only differences are read,
 * the first may wrap round. */
#ifndef WT_ARRAYS_LIST_H
#define WT_ARRAYS_LIST_H

enum { SMALL_ARRAY_BYTES = 128 << 10 }; /* one block reads this many bytes before several could join their results */

/* A list of up to PLAIN_ROOM arrays has entries of two whole words, in which a recording can find the addresses. In a
 * longer one, LISTED_BYTES hold any 48-bit address and 2^32 items. */
enum { PLAIN_ROOM = 32, LISTED_BYTES = 10 };

/* A number is read and written as whole words, which may reach LIST_MARGIN bytes past the last entry. */
enum { LIST_MARGIN = 16 };
#define LIST_BYTES(room) ((room) * ((room) == +PLAIN_ROOM ? 16 : LISTED_BYTES))

#endif
