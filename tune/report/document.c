/* Runs the queries of a document, and hands each block to every format. */
#include "tune/report/document.h"

#include "tune/report/chart.h"
#include "tune/report/files.h"

#include <stdlib.h>
#include <string.h>

/* The rows that included a part, the nearest first. */
typedef struct scope {
    const struct scope *outer;
    const table *rows;
    int row;
} scope;

static wt_status write_part(document *self, const char *part, const scope *around);

static const char *parameter(const scope *around, const char *name) {
    for (; around; around = around->outer)
        for (int column = 1; column < around->rows->columns; column++)
            if (strcmp(table_cell(around->rows, 0, column), name) == 0)
                return table_cell(around->rows, around->row, column);
    return NULL;
}

static void write_text(const document *self, text_kind kind, const char *text) {
    for (int k = 0; k < self->page_count; k++)
        self->pages[k].format->text(self->pages[k].out, kind, text);
}

/* A chart is named for its look and numbered, so that no name from a file becomes a path. */
static wt_status keep_chart(document *self, const char *look, char *svg) {
    chart_file *file = calloc(1, sizeof *file);
    if (!file) {
        free(svg);
        return wt_out_of_memory();
    }
    const chart_file *last = self->charts;
    while (last && strcmp(last->look, look) != 0)
        last = last->next;
    *file = (chart_file){.next = self->charts, .number = last ? last->number + 1 : 1, .svg = svg};
    snprintf(file->look, sizeof file->look, "%s", look);
    snprintf(file->path, sizeof file->path, last ? CHART_FOLDER "/%s-%d.svg" : CHART_FOLDER "/%s.svg", look,
             file->number);
    self->charts = file;
    return WT_OK;
}

static wt_status write_chart(document *self, const table *points) {
    char *svg = NULL;
    if (*self->why_no_charts)
        return WT_OK;
    if (draw_chart(points, &svg) != WT_OK) {
        snprintf(self->why_no_charts, sizeof self->why_no_charts, "Charts are left out, since %s.", wt_message());
        write_text(self, TEXT_WARNING, self->why_no_charts);
        return WT_OK;
    }
    WT_TRY(keep_chart(self, table_cell(points, 1, CHART_LOOK), svg));
    const figure chart = {self->charts->path, table_text(points, 1, CHART_DESCRIPTION), svg};
    for (int k = 0; k < self->page_count; k++)
        if (self->pages[k].format->figure)
            self->pages[k].format->figure(self->pages[k].out, &chart);
    return WT_OK;
}

static wt_status write_rows(const document *self, table *rows) {
    WT_TRY(table_spread(rows));
    table_drop_empty_columns(rows);
    const char *kind = table_cell(rows, 0, 0);
    for (int k = 0; k < self->page_count; k++) {
        const format *as = self->pages[k].format;
        void (*write)(FILE *, const table *) = strcmp(kind, "headline") == 0 ? as->headlines
                                               : strcmp(kind, "link") == 0   ? as->links
                                                                             : as->table;
        if (write)
            write(self->pages[k].out, rows);
    }
    return WT_OK;
}

static wt_status write_block(document *self, table *rows, const scope *around) {
    static const char *const text_kinds[TEXT_KIND_COUNT] = {"title",   "heading", "subheading", "paragraph",
                                                            "warning", "fold",    "unfold"};
    const char *kind = table_cell(rows, 0, 0);
    for (text_kind each = 0; each < TEXT_KIND_COUNT; each++)
        if (strcmp(kind, text_kinds[each]) == 0) {
            for (int row = 1; row <= rows->rows; row++)
                write_text(self, each, table_text(rows, row, 0));
            return WT_OK;
        }
    if (strcmp(kind, "include") != 0)
        return strcmp(kind, "chart") == 0 ? write_chart(self, rows) : write_rows(self, rows);
    for (int row = 1; row <= rows->rows; row++)
        WT_TRY(write_part(self, table_cell(rows, row, 0), &(scope){around, rows, row}));
    return WT_OK;
}

static wt_status write_query(document *self, sqlite3_stmt *query, const scope *around) {
    for (int k = 1; k <= sqlite3_bind_parameter_count(query); k++)
        sqlite3_bind_text(query, k, parameter(around, sqlite3_bind_parameter_name(query, k) + 1), -1, SQLITE_STATIC);
    table rows;
    wt_status status = table_read(query, &rows);
    if (status == WT_OK && rows.rows)
        status = write_block(self, &rows, around);
    table_free(&rows);
    return status;
}

static wt_status write_part(document *self, const char *part, const scope *around) {
    char path[64];
    snprintf(path, sizeof path, "parts/%s.sql", part);
    wt_status status = WT_OK;
    for (const char *sql = report_file(path); status == WT_OK && *sql;) {
        sqlite3_stmt *query = NULL;
        if (sqlite3_prepare_v2(self->results, sql, -1, &query, &sql) != SQLITE_OK)
            status = wt_fail(WT_INTERNAL_ERROR, "%s: %s", path, sqlite3_errmsg(self->results));
        else if (query)
            status = write_query(self, query, around);
        sqlite3_finalize(query);
    }
    return status;
}

wt_status document_write(document *self, const char *part, const page *pages, int page_count) {
    self->pages = pages;
    self->page_count = page_count;
    return write_part(self, part, NULL);
}

void document_release(document *self) {
    while (self->charts) {
        chart_file *file = self->charts;
        self->charts = file->next;
        free(file->svg);
        free(file);
    }
}
