/* How many words end the arguments of wt_aggregate. A kernel declares only those that it uses, so a launch copies no
 * more. */
#ifndef AGGREGATE_WORDS
#define AGGREGATE_WORDS (3 * WT_MAX_COLUMNS + WT_MAX_AGGREGATIONS)
#endif
