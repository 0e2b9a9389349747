/* Values as people type them, in any letter case. A failure is WT_BAD_ARGUMENT, with a message that quotes the text. */
#pragma once

#include "runtime/base/error.h"

enum { MAX_VALUE_LENGTH = 256, COUNT_TEXT_SIZE = 24 };

/* "4096", "1_000", "2^20", "1e6", "0x100", or with a suffix that is a power of 1024: "64k", "1.5M", "2Gi". */
wt_status parse_count(const char *text, uint64_t *count);

/* A count in [least, greatest]. */
wt_status parse_number(const char *text, int least, int greatest, int *number);

/* "90", "30s", "500ms", "1.5min", "1h30m" or, as Slurm has them, "5:00" and "1:30:00". It must be above zero. */
wt_status parse_duration(const char *text, double *seconds);

/* "sm_90", "sm90", "sm_90a", "compute_90", "90" or "9.0". */
wt_status parse_arch(const char *text, int *arch);

/* "i32", "F16" and so on, or as NumPy and C name them: "float32", "uint8_t", "double". */
wt_status parse_type(const char *text, wt_type *type);

/* Neither empty nor too long to have a file's name put after it. */
wt_status parse_path(const char *text, const char **path);

/* Visits each item of a list, whose items stand between commas or blanks. An empty list is refused. */
typedef wt_status list_visitor(void *context, const char *item);
wt_status parse_list(const char *text, list_visitor *visit, void *context);

/* A list of counts and of ranges such as "1k..1M". Sets the bit of each one's size class in `*classes`. */
wt_status parse_sizes(const char *text, uint32_t *classes);

/* For people: "2^20" for a power of two from 2^10 up, else the digits. Returns `text`. */
const char *count_text(uint64_t count, char text[COUNT_TEXT_SIZE]);

/* The arguments of "%lld %s", for "1 trial" or "2 trials". */
#define COUNTED(count, one, many) (long long)(count), (count) == 1 ? (one) : (many)
