/* Holds a query's rows, and spreads them over a column for each size. */
#include "tune/report/table.h"

#include "tune/cli/parse.h"
#include "tune/report/functions.h"

#include <stdlib.h>
#include <string.h>

static char **place_of(table *self, int row, int column) {
    return &self->cells[(size_t)row * (size_t)self->columns + (size_t)column];
}

/* The room doubles whenever the number of rows, with that of the names, reaches a power of two. */
static wt_status add_row(table *self) {
    const size_t held = self->cells ? (size_t)self->rows + 1 : 0, row_size = (size_t)self->columns * sizeof(char *);
    if ((held & (held - 1)) == 0) {
        char **grown = (char **)realloc((void *)self->cells, (held ? 2 * held : 1) * row_size);
        if (!grown)
            return wt_out_of_memory();
        self->cells = grown;
    }
    self->rows = (int)held;
    memset((void *)place_of(self, self->rows, 0), 0, row_size);
    return WT_OK;
}

static wt_status put_in_last_row(table *self, int column, const char *text) {
    char **place = place_of(self, self->rows, column);
    free(*place);
    *place = text ? strdup(text) : NULL;
    return text && !*place ? wt_out_of_memory() : WT_OK;
}

wt_status table_read(sqlite3_stmt *statement, table *read) {
    *read = (table){.columns = sqlite3_column_count(statement)};
    WT_TRY(add_row(read));
    for (int column = 0; column < read->columns; column++)
        WT_TRY(put_in_last_row(read, column, sqlite3_column_name(statement, column)));
    int code;
    while ((code = sqlite3_step(statement)) == SQLITE_ROW) {
        WT_TRY(add_row(read));
        for (int column = 0; column < read->columns; column++)
            WT_TRY(put_in_last_row(read, column, (const char *)sqlite3_column_text(statement, column)));
    }
    return code == SQLITE_DONE ? WT_OK : wt_fail(WT_INTERNAL_ERROR, "%s", sqlite3_errmsg(sqlite3_db_handle(statement)));
}

void table_free(table *self) {
    for (size_t k = 0; self->cells && k < ((size_t)self->rows + 1) * (size_t)self->columns; k++)
        free(self->cells[k]);
    free((void *)self->cells);
    *self = (table){0};
}

const char *table_text(const table *self, int row, int column) {
    const char *text = table_cell(self, row, column);
    return text ? text : "–";
}

bool table_is_numeric(const table *self, int column) {
    for (int row = 1; row <= self->rows; row++) {
        const char *text = table_cell(self, row, column);
        while (text && *text == *STYLE_START)
            text = strchr(text, *STYLE_TEXT) + 1;
        if (text && *text && !strchr("0123456789+-", *text))
            return false;
    }
    return true;
}

static bool is_empty(const table *self, int column) {
    for (int row = 1; row <= self->rows; row++)
        if (table_cell(self, row, column))
            return false;
    return true;
}

void table_drop_empty_columns(table *self) {
    bool empty[self->columns];
    int kept = 0;
    for (int column = 0; column < self->columns; column++)
        kept += !(empty[column] = is_empty(self, column));
    char **to = self->cells;
    for (int row = 0; row <= self->rows; row++)
        for (int column = 0; column < self->columns; column++)
            if (empty[column])
                free(*place_of(self, row, column));
            else
                *to++ = *place_of(self, row, column);
    self->columns = kept;
}

static int by_count(const void *left, const void *right) {
    const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static uint64_t count_at(const table *self, int row) {
    return strtoull(table_cell(self, row, self->columns - 2), NULL, 10);
}

/* Sorts the distinct counts into `counts`, and returns how many there are. */
static int list_counts(const table *self, uint64_t *counts) {
    for (int row = 1; row <= self->rows; row++)
        counts[row - 1] = count_at(self, row);
    qsort(counts, (size_t)self->rows, sizeof *counts, by_count);
    int distinct = 0;
    for (int k = 0; k < self->rows; k++)
        if (k == 0 || counts[k] != counts[distinct - 1])
            counts[distinct++] = counts[k];
    return distinct;
}

static wt_status spread_into(const table *tall, uint64_t *counts, table *wide) {
    const int keys = tall->columns - 2, distinct = list_counts(tall, counts);
    wide->columns = keys + distinct;
    for (int row = 0; row <= tall->rows; row++) {
        bool fresh = row <= 1;
        for (int key = 0; key < keys && !fresh; key++)
            fresh = strcmp(table_text(tall, row, key), table_text(tall, row - 1, key)) != 0;
        if (fresh)
            WT_TRY(add_row(wide));
        for (int key = 0; key < keys && fresh; key++)
            WT_TRY(put_in_last_row(wide, key, table_cell(tall, row, key)));
        for (int k = 0; k < distinct; k++) {
            char name[COUNT_TEXT_SIZE];
            if (row == 0)
                WT_TRY(put_in_last_row(wide, keys + k, count_text(counts[k], name)));
            else if (counts[k] == count_at(tall, row))
                WT_TRY(put_in_last_row(wide, keys + k, table_cell(tall, row, keys + 1)));
        }
    }
    return WT_OK;
}

wt_status table_spread(table *self) {
    if (self->columns < 3 || strcmp(table_cell(self, 0, self->columns - 2), "across") != 0)
        return WT_OK;
    table wide = {0};
    uint64_t *counts = calloc((size_t)self->rows + 1, sizeof *counts);
    const wt_status status = counts ? spread_into(self, counts, &wide) : wt_out_of_memory();
    free(counts);
    table_free(self);
    *self = wide;
    return status;
}
