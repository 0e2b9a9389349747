/* Parsers for the values of options. */
#include "tune/cli/parse.h"

#include "runtime/base/types.h"
#include "runtime/plan/problem.h"

#include <ctype.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <regex.h>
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
    memset(tidied, 0, MAX_VALUE_LENGTH);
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

/* Plain "int" and "float" are left out: C and NumPy give them different widths. */
static wt_type type_by_any_name(const char *name) {
    static const struct {
        const char *pattern;
        wt_type type;
    } names[] = {{"int8?(t)", WT_I8},    {"uint8?(t)", WT_U8},        {"int16?(t)", WT_I16},
                 {"uint16?(t)", WT_U16}, {"int32?(t)", WT_I32},       {"uint32?(t)", WT_U32},
                 {"int64?(t)", WT_I64},  {"uint64?(t)", WT_U64},      {"@(float16|fp16|half)", WT_F16},
                 {"bfloat16", WT_BF16},  {"@(float32|fp32)", WT_F32}, {"@(float64|fp64|double)", WT_F64}};
    for (size_t k = 0; k < sizeof names / sizeof *names; k++)
        if (fnmatch(names[k].pattern, name, FNM_EXTMATCH) == 0)
            return names[k].type;
    return wt_type_named(name);
}

wt_status parse_type(const char *text, wt_type *type) {
    char tidied[MAX_VALUE_LENGTH];
    *type = type_by_any_name(tidy(text, tidied));
    if (!*type || *type == WT_STRUCT)
        return wt_fail(WT_BAD_ARGUMENT, "'%.64s' is none of i8, u8, i16, u16, i32, u32, i64, u64, f16, bf16, f32, f64",
                       text);
    return WT_OK;
}

wt_status parse_path(const char *text, const char **path) {
    *path = text;
    return *text && strlen(text) < PATH_MAX - NAME_MAX ? WT_OK
                                                       : wt_fail(WT_BAD_ARGUMENT, "the path is empty or too long");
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

static wt_status add_sizes(void *classes, const char *item) {
    const char *dots = strstr(item, "..");
    char first[MAX_VALUE_LENGTH];
    snprintf(first, sizeof first, "%.*s", (int)(dots ? (size_t)(dots - item) : strlen(item)), item);
    uint64_t least, greatest;
    WT_TRY(parse_count(first, &least));
    WT_TRY(parse_count(dots ? dots + 2 : item, &greatest));
    if (least > greatest)
        return wt_fail(WT_BAD_ARGUMENT, "'%.64s' must start with its smaller end", item);
    for (int size = wt_size_class(least); size <= wt_size_class(greatest); size++)
        *(uint32_t *)classes |= 1U << size;
    return WT_OK;
}

wt_status parse_sizes(const char *text, uint32_t *classes) {
    regex_t thousands;
    if (regcomp(&thousands, "(^|[[:space:]])[0-9]{1,3}(,[0-9]{3})+,?([[:space:]]|$)|,0[0-9]", REG_EXTENDED) != 0)
        return wt_out_of_memory();
    const bool ambiguous = regexec(&thousands, text, 0, NULL, 0) == 0;
    regfree(&thousands);
    if (ambiguous)
        return wt_fail(WT_BAD_ARGUMENT, "commas stand between sizes, so write the thousands in '%.64s' as in 1_000_000",
                       text);
    return parse_list(text, add_sizes, classes);
}

const char *count_text(uint64_t count, char text[COUNT_TEXT_SIZE]) {
    if (count >= 1024 && (count & (count - 1)) == 0)
        snprintf(text, COUNT_TEXT_SIZE, "2^%d", __builtin_ctzll(count));
    else
        snprintf(text, COUNT_TEXT_SIZE, "%" PRIu64, count);
    return text;
}
