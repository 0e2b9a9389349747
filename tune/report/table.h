/* The rows of a query, as text. Every block of a document is one of these. */
#pragma once

#include "runtime/store/database.h"

typedef struct table {
    int columns, rows; /* the rows are numbered from 1, and row 0 has the columns' names */
    char **cells;      /* NULL where there is no value */
} table;

/* Runs the statement. Free the table whether or not it succeeds. */
wt_status table_read(sqlite3_stmt *statement, table *read);
void table_free(table *);

static inline const char *table_cell(const table *self, int row, int column) {
    return self->cells[(size_t)row * (size_t)self->columns + (size_t)column];
}

/* For showing: a dash where there is no value. */
const char *table_text(const table *, int row, int column);

/* Whether all of a column's values are figures, and so line up on the right. */
bool table_is_numeric(const table *, int column);

/* Takes out the columns that have no value in any row. */
void table_drop_empty_columns(table *);

/* If the last two columns are "across", a count of items, and "cell": makes a column of each count, and one row of
 * those that follow each other and agree in the other columns. */
wt_status table_spread(table *);
