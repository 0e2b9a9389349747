/* The four outcomes of comparing an item with a value. A comparison is the set of outcomes that it keeps. */
#ifndef WT_SELECT_COMPARISON_H
#define WT_SELECT_COMPARISON_H

enum { ITEM_BELOW = 1, ITEM_SAME = 2, ITEM_ABOVE = 4, ITEM_UNORDERED = 8 };

#endif
