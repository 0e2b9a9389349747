/* Reads a sparse matrix from a Matrix Market file: real, integer or pattern; general, symmetric or skew-symmetric. */
#pragma once

#include "example.h"

#include <ctype.h>

/* Rows, columns and entries: all far enough below 2^31 for 32-bit offsets. */
enum { MATRIX_LIMIT = 1 << 30 };

typedef struct entry {
    int32_t row, column; /* from 0 */
    double value;
} entry;

typedef struct entry_list {
    int32_t rows, columns;
    size_t count;
    entry *entries; /* the caller frees them */
} entry_list;

static inline void *zeroed(size_t count, size_t size) {
    void *memory = calloc(count + 1, size);
    if (!memory)
        die("matrix", "out of memory");
    return memory;
}

static inline void add_entry(entry_list *list, entry one) {
    if (list->count == MATRIX_LIMIT)
        die("matrix", "it has more than 2^30 entries");
    if ((list->count & (list->count - 1)) == 0) {
        entry *larger = realloc(list->entries, (2 * list->count + 1) * sizeof one);
        if (!larger)
            die("matrix", "out of memory");
        list->entries = larger;
    }
    list->entries[list->count++] = one;
}

typedef struct matrix_text {
    const char *path, *next;
} matrix_text;

/* Passes over blanks and comments, of which the banner is one, and returns whether the text goes on. */
static inline bool find_number(matrix_text *text) {
    while (isspace((unsigned char)*text->next) || *text->next == '%')
        text->next += *text->next == '%' ? strcspn(text->next, "\r\n") : 1;
    return *text->next != 0;
}

static inline double read_number(matrix_text *text) {
    if (!find_number(text))
        die(text->path, "it ends before all its entries");
    char *end;
    const double number = strtod(text->next, &end);
    if (end == text->next)
        die(text->path, "it has text where a number should be");
    text->next = end;
    return number;
}

static inline int32_t read_whole(matrix_text *text, int32_t least, int32_t most, const char *complaint) {
    const double number = read_number(text);
    if (!(number >= least && number <= most) || number != (int32_t)number)
        die(text->path, complaint);
    return (int32_t)number;
}

/* Returns what an entry is multiplied by in its mirror image, or 0 if it has none. */
static inline int read_banner(const matrix_text *text, bool *has_values) {
    char banner[128] = "", field[16] = "", symmetry[16] = "";
    for (size_t k = 0; k + 1 < sizeof banner && text->next[k]; k++)
        banner[k] = (char)tolower((unsigned char)text->next[k]);
    if (sscanf(banner, "%%%%matrixmarket matrix coordinate %15s %15s", field, symmetry) != 2)
        die(text->path, "it does not start with '%%MatrixMarket matrix coordinate'");
    *has_values = strcmp(field, "pattern") != 0;
    if (*has_values && strcmp(field, "real") != 0 && strcmp(field, "integer") != 0)
        die(text->path, "its values are not real, integer or pattern");
    const int mirror = strcmp(symmetry, "symmetric") == 0 ? 1 : strcmp(symmetry, "skew-symmetric") == 0 ? -1 : 0;
    if (!mirror && strcmp(symmetry, "general") != 0)
        die(text->path, "it is not general, symmetric or skew-symmetric");
    return mirror;
}

static inline entry_list read_matrix_market(const char *path) {
    size_t size;
    char *bytes = (char *)read_file(path, &size);
    matrix_text text = {path, bytes + (strncmp(bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0)};
    bool has_values;
    const int mirror = read_banner(&text, &has_values);

    const char *bad_size = "its sizes must be whole numbers up to 2^30";
    entry_list list = {0};
    list.rows = read_whole(&text, 0, MATRIX_LIMIT, bad_size);
    list.columns = read_whole(&text, 0, MATRIX_LIMIT, bad_size);
    if (mirror && list.rows != list.columns)
        die(path, "it is symmetric but not square");
    for (int32_t left = read_whole(&text, 0, MATRIX_LIMIT, bad_size); left > 0; left--) {
        const int32_t row = read_whole(&text, 1, list.rows, "an entry's row is outside the matrix") - 1;
        const int32_t column = read_whole(&text, 1, list.columns, "an entry's column is outside the matrix") - 1;
        const double value = has_values ? read_number(&text) : 1;
        add_entry(&list, (entry){row, column, value});
        if (mirror && row != column)
            add_entry(&list, (entry){.row = column, .column = row, .value = mirror * value});
    }
    if (find_number(&text))
        die(path, "it has more entries than its size line says");
    free(bytes);
    return list;
}
