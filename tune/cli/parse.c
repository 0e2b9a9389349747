/* Parsers for the values of options. */
#include "tune/cli/parse.h"

#include "runtime/base/types.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct unit {
    const char *names; /* each between blanks */
    long double scale;
} unit;

/* Copies `text` in lower case, without underscores and outer blanks. What is too long becomes "", which is no value. */
static const char *tidy(const char *text, char tidied[MAX_VALUE_LENGTH]) {
    size_t length = 0;
    if (strnlen(text, MAX_VALUE_LENGTH) < MAX_VALUE_LENGTH)
        for (; *text; text++)
            if (*text != '_' && (length || !isspace((unsigned char)*text)))
                tidied[length++] = (char)tolower((unsigned char)*text);
    while (length && isspace((unsigned char)tidied[length - 1]))
        length--;
    tidied[length] = '\0';
    return tidied;
}

/* Reads a number without a sign and moves past it; NaN if there is none. Long double holds any 64-bit count. */
static long double read_number(const char **text) {
    if (!isdigit((unsigned char)**text) && **text != '.')
        return NAN;
    char *end;
    const long double number = strtold(*text, &end);
    if (end == *text)
        return NAN;
    *text = end;
    return number;
}

/* Reads the letters that follow a number and moves past them; NaN if they name none of `units`. */
static long double read_unit(const char **text, const unit *units) {
    *text += strspn(*text, " ");
    const int length = (int)strspn(*text, "abcdefghijklmnopqrstuvwxyz");
    char word[MAX_VALUE_LENGTH + 2];
    snprintf(word, sizeof word, " %.*s ", length, *text);
    *text += length;
    *text += strspn(*text, " ");
    for (; length && units->names; units++)
        if (strstr(units->names, word))
            return units->scale;
    return NAN;
}

wt_status parse_count(const char *text, uint64_t *count) {
    static const unit units[] = {{" k ki ", 0x1p10}, {" m mi ", 0x1p20}, {" g gi ", 0x1p30}, {" t ti ", 0x1p40}, {0}};
    char tidied[MAX_VALUE_LENGTH];
    const char *rest = tidy(text, tidied);
    long double value = read_number(&rest);
    if (*rest == '^' || strncmp(rest, "**", 2) == 0) {
        rest += *rest == '^' ? 1 : 2;
        const long double exponent = read_number(&rest);
        value = isnan(value) || isnan(exponent) ? NAN : powl(value, exponent);
    } else if (*rest) {
        value *= read_unit(&rest, units);
    }
    if (*rest || value != floorl(value))
        return wt_fail(WT_BAD_ARGUMENT, "'%.64s' is not a whole number such as 4096, 1M, 2^20 or 1e6", text);
    if (value >= 0x1p64L)
        return wt_fail(WT_BAD_ARGUMENT, "'%.64s' is too large: counts are below 2^64", text);
    *count = (uint64_t)value;
    return WT_OK;
}

wt_status parse_number(const char *text, int least, int greatest, int *number) {
    uint64_t count;
    if (parse_count(text, &count) != WT_OK || count > (uint64_t)greatest || (int)count < least)
        return wt_fail(WT_BAD_ARGUMENT, "'%.64s' is not a whole number from %d to %d", text, least, greatest);
    *number = (int)count;
    return WT_OK;
}

wt_status parse_duration(const char *text, double *seconds) {
    static const unit units[] = {{" ms ", 1e-3L},
                                 {" s sec secs second seconds ", 1},
                                 {" m min mins minute minutes ", 60},
                                 {" h hr hour hours ", 3600},
                                 {0}};
    char tidied[MAX_VALUE_LENGTH];
    const char *rest = tidy(text, tidied);
    long double total = read_number(&rest);
    if (*rest == ':') {
        for (int part = 0; part < 2 && *rest == ':'; part++) {
            rest++;
            total = total * 60 + read_number(&rest);
        }
    } else if (*rest) {
        total *= read_unit(&rest, units);
        while (*rest && !isnan(total)) {
            const long double number = read_number(&rest);
            total += number * read_unit(&rest, units);
        }
    }
    if (*rest || !(total >= 1e-3L && total <= 1e8L))
        return wt_fail(WT_BAD_ARGUMENT, "'%.64s' is not a duration such as 30s, 5m or 1h30m", text);
    *seconds = (double)total;
    return WT_OK;
}

wt_status parse_arch(const char *text, int *arch) {
    char tidied[MAX_VALUE_LENGTH];
    const char *rest = tidy(text, tidied);
    rest += strncmp(rest, "sm", 2) == 0 ? 2 : strncmp(rest, "compute", 7) == 0 ? 7 : 0;
    const long double number = read_number(&rest) * (strchr(tidied, '.') ? 10 : 1);
    rest += *rest == 'a';
    if (*rest || !(number >= 10 && number < 1000) || fabsl(number - roundl(number)) > 1e-9L)
        return wt_fail(WT_BAD_ARGUMENT, "'%.64s' is not an architecture such as sm_90", text);
    *arch = (int)roundl(number);
    return WT_OK;
}

wt_status parse_type(const char *text, wt_type *type) {
    char tidied[MAX_VALUE_LENGTH];
    *type = wt_type_named(tidy(text, tidied));
    if (!*type || *type == WT_STRUCT)
        return wt_fail(WT_BAD_ARGUMENT, "'%.64s' is none of i8, u8, i16, u16, i32, u32, i64, u64, f16, bf16, f32, f64",
                       text);
    return WT_OK;
}

wt_status parse_list(const char *text, list_visitor *visit, void *context) {
    static const char separators[] = ", \t\r\n";
    text += strspn(text, separators);
    if (!*text)
        return wt_fail(WT_BAD_ARGUMENT, "the list is empty");
    while (*text) {
        const size_t length = strcspn(text, separators);
        char item[MAX_VALUE_LENGTH];
        if (length >= sizeof item)
            return wt_fail(WT_BAD_ARGUMENT, "'%.32s...' is longer than %zu characters", text, sizeof item - 1);
        snprintf(item, sizeof item, "%.*s", (int)length, text);
        WT_TRY(visit(context, item));
        text += length;
        text += strspn(text, separators);
    }
    return WT_OK;
}

const char *count_text(uint64_t count, char text[COUNT_TEXT_SIZE]) {
    if (count >= 1024 && (count & (count - 1)) == 0)
        snprintf(text, COUNT_TEXT_SIZE, "2^%d", __builtin_ctzll(count));
    else
        snprintf(text, COUNT_TEXT_SIZE, "%" PRIu64, count);
    return text;
}
