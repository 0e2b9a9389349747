/* Lays a chart out, in pixels, and writes gnuplot's script for it. The background stays clear, and the colours are
 * middle tones that show on white and on black. */
#include "tune/report/chart.h"

#include "tune/report/gnuplot.h"

#include <fnmatch.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define INK "rgb '" INK_COLOUR "'"
#define GRID "rgb '#c8768390'"
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

enum { WIDTH = 900, LEFT = 48, RIGHT = 14, GAP = 22, TITLE_HEIGHT = 42, BOTTOM = 44, LINE_HEIGHT = 22 };
enum { KEY_SAMPLE_WIDTH = 52, KEY_LETTER_WIDTH = 7, MAX_STYLES = 100 };

typedef struct look {
    const char *name;
    int columns, panel_height;
    bool ratios;      /* on a logarithmic axis, with a line at 1, and a series for each family */
    const char *with; /* gnuplot's style */
    const char *tick; /* the format of the upright axis's numbers */
} look;

static const look looks[] = {{"overview", 2, 300, true, "linespoints lw 2.2 ps 0.7", "%g×"},
                             {"change", 2, 220, true, "linespoints lw 2 ps 0.6", "%g×"},
                             {"draws", 2, 240, true, "points ps 0.55", "%g×"},
                             {"share", 2, 190, false, "lines", "%g%%"},
                             {"speed", 4, 112, false, "lines", "%g"}};

static const char *const family_styles[] = {
    "lc rgb '#2f81f7' pt 7",  "lc rgb '#e0702a' pt 5",  "lc rgb '#1fa571' pt 9", "lc rgb '#a371f7' pt 13",
    "lc rgb '#b89b00' pt 11", "lc rgb '#ea4a8a' pt 15", "lc rgb '#19a7bd' pt 6", "lc rgb '#768390' pt 4",
    "lc rgb '#d93a34' pt 8",  "lc rgb '#7aa823' pt 12", "lc rgb '#a9744f' pt 2", "lc rgb '#5b5fe0' pt 1"};

/* In the reverse order of implementations.h. */
static const char *const implementation_styles[] = {
    "lc " INK " lw 1.6 dt (2,3)", "lc rgb '#ea4a8a' lw 1.5",          "lc rgb '#a371f7' lw 1.5",
    "lc rgb '#e0702a' lw 1.8",    "lc rgb '#1fa571' lw 1.5 dt (6,3)", "lc rgb '#19a7bd' lw 1.5 dt (3,3)",
    "lc rgb '#2f81f7' lw 2.4"};

typedef struct chart {
    const table *points;
    const look *look;
    FILE *script;
    int panels, columns, top, height;
    int key_rows[MAX_STYLES]; /* for each style, a row that has it; or 0 */
    double least_x, greatest_x, least_y, greatest_y;
} chart;

static double number_at(const chart *self, int row, int column) {
    return strtod(table_cell(self->points, row, column), NULL);
}

static double x_at(const chart *self, int row) {
    return log2(number_at(self, row, CHART_ITEMS));
}

static int style_at(const chart *self, int row) {
    return ((int)number_at(self, row, CHART_STYLE) - 1) % MAX_STYLES;
}

/* Whether a row begins a new group, panel or series. */
static bool begins(const chart *self, int row, int column) {
    if (row == 1 || row > self->points->rows)
        return true;
    for (int each = CHART_GROUP; each <= column; each++)
        if (strcmp(table_text(self->points, row, each), table_text(self->points, row - 1, each)) != 0)
            return true;
    return false;
}

/* A line of one point would not show. */
static void write_style(const chart *self, int style, bool one_point) {
    if (self->look->ratios)
        fprintf(self->script, " with %s %s", self->look->with, family_styles[style % COUNT_OF(family_styles)]);
    else
        fprintf(self->script, " with %s %s", one_point ? "linespoints pt 7 ps 0.5" : self->look->with,
                implementation_styles[style % COUNT_OF(implementation_styles)]);
}

/* Writes the key's entries, if asked to, and returns the height at which they end. */
static int lay_out_key(const chart *self, bool write) {
    int x = LEFT, y = 2 * LINE_HEIGHT - 6;
    for (int k = 0; k < MAX_STYLES; k++) {
        const int style = self->look->ratios ? k : MAX_STYLES - 1 - k, row = self->key_rows[style];
        if (!row)
            continue;
        const int width =
            KEY_SAMPLE_WIDTH + KEY_LETTER_WIDTH * (int)strlen(table_text(self->points, row, CHART_SERIES));
        if (x > LEFT && x + width > WIDTH) {
            x = LEFT;
            y += LINE_HEIGHT;
        }
        if (write) {
            fputs(", keyentry", self->script);
            write_style(self, style, false);
            fprintf(self->script, " title '" CELL_TOKEN "' at %g, %g", row, CHART_SERIES, (x + 34.0) / WIDTH,
                    1 - (double)y / self->height);
        }
        x += width;
    }
    return y + 6;
}

static int cell_height(const chart *self) {
    return TITLE_HEIGHT + self->look->panel_height;
}

static void measure(chart *self) {
    self->panels = 1;
    self->least_x = INFINITY;
    self->least_y = self->greatest_y = self->look->ratios;
    for (int row = 1; row <= self->points->rows; row++) {
        self->panels += row > 1 && begins(self, row, CHART_PANEL);
        self->key_rows[style_at(self, row)] = row;
        self->least_x = fmin(self->least_x, x_at(self, row));
        self->greatest_x = fmax(self->greatest_x, x_at(self, row));
        self->least_y = fmin(self->least_y, number_at(self, row, CHART_VALUE));
        self->greatest_y = fmax(self->greatest_y, number_at(self, row, CHART_VALUE));
    }
    self->columns = self->panels < self->look->columns ? self->panels : self->look->columns;
    self->top = lay_out_key(self, false);
    self->height = self->top + (self->panels + self->columns - 1) / self->columns * cell_height(self) + BOTTOM;
}

/* The wider the range, the fewer the ticks. gnuplot drops those outside it. */
static void write_ratio_axis(const chart *self) {
    const double least = fmin(self->least_y / 1.08, 0.88), greatest = fmax(self->greatest_y * 1.08, 1.15);
    const char *ticks =
        greatest / least < 4    ? "0.25, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1, 1.1, 1.25, 1.5, 1.75, 2, 2.5, 3"
        : greatest / least < 60 ? "0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5, 7, 10, 15, 20, 30, 50"
                                : "0.001, 0.01, 0.1, 0.3, 1, 3, 10, 30, 100, 1000";
    fprintf(self->script,
            "set logscale y\nset yrange [%g:%g]\nset ytics (%s)\nunset border\n"
            "set arrow from graph 0, first 1 to graph 1, first 1 nohead back lw 1.5 lc " INK "\n",
            least, greatest, ticks);
}

/* From 0, with two to five ticks at round numbers. */
static void write_linear_axis(const chart *self) {
    const double unit = pow(10, floor(log10(self->greatest_y / 2))), units = self->greatest_y / 2 / unit;
    fprintf(self->script, "set yrange [0:%g]\nset ytics %g\n", self->greatest_y * 1.05,
            unit * (units < 2   ? 1
                    : units < 5 ? 2
                                : 5));
}

static void write_label(const chart *self, int row, int column, double x, double y, const char *font) {
    fprintf(self->script, "set label '" CELL_TOKEN "' at screen %g, %g left front tc " INK " font '%s'\n", row, column,
            x / WIDTH, 1 - y / self->height, font);
}

static void write_frame(const chart *self) {
    const double span = self->greatest_x - self->least_x;
    const int step = (int)fmax(1, ceil(span / (self->columns > 2 ? 3 : 9)));
    fprintf(self->script,
            "set encoding utf8\nset terminal svg size %d,%d enhanced font 'sans,11'\nset multiplot\n"
            "set border 1 lc " INK "\nset tics nomirror scale 0 tc " INK "\nset grid ytics lt 1 lc " GRID "\n"
            "set key reverse Left samplen 2 tc " INK " font ',12'\nset xrange [%g:%g]\nset xtics %g, %d offset 0, 0.2\n"
            "set label 'items' at screen %g, %g center tc " INK "\n",
            WIDTH, self->height, self->least_x - 0.6, self->greatest_x + 0.6, ceil(self->least_x), step,
            (WIDTH + LEFT - RIGHT) / 2.0 / WIDTH, 9.0 / self->height);
    write_label(self, 1, CHART_DESCRIPTION, LEFT, 14, self->look->ratios ? ":Bold,14" : ":Bold,12");
    (self->look->ratios ? write_ratio_axis : write_linear_axis)(self);
}

/* Only the panels at the edges have numbers on their axes. */
static void place_panel(const chart *self, int panel, int row) {
    const int column = panel % self->columns;
    const double width = (double)(WIDTH - LEFT - RIGHT + GAP) / self->columns - GAP,
                 left = LEFT + column * (width + GAP);
    const int top = self->top + panel / self->columns * cell_height(self) + TITLE_HEIGHT;
    fprintf(self->script,
            "set lmargin at screen %g\nset rmargin at screen %g\nset tmargin at screen %g\nset bmargin at screen %g\n"
            "set format x '%s'\nset format y '%s'\n",
            left / WIDTH, (left + width) / WIDTH, 1 - (double)top / self->height,
            1 - (double)(top + self->look->panel_height) / self->height,
            panel + self->columns >= self->panels ? "2^{%g}" : "", column ? "" : self->look->tick);
    const bool grouped = table_cell(self->points, row, CHART_GROUP);
    if (grouped && begins(self, row, CHART_GROUP))
        write_label(self, row, CHART_GROUP, left, top - 20, ":Bold,12");
    write_label(self, row, CHART_PANEL, left, grouped ? top - 6 : top - 12, grouped ? "" : ",13");
}

/* Returns the row after the panel's last. */
static int write_panel(const chart *self, int panel, int first) {
    place_panel(self, panel, first);
    int end = first;
    do {
        if (begins(self, end, CHART_SERIES)) {
            fputs(end == first ? "plot '-' notitle" : ", '-' notitle", self->script);
            write_style(self, style_at(self, end), begins(self, end + 1, CHART_SERIES));
        }
    } while (!begins(self, ++end, CHART_PANEL));
    if (panel == 0)
        lay_out_key(self, true);
    fputc('\n', self->script);
    for (int row = first; row < end; row++)
        fprintf(self->script, "%g %g\n%s", x_at(self, row), number_at(self, row, CHART_VALUE),
                begins(self, row + 1, CHART_SERIES) ? "e\n" : "");
    fputs("unset label\n", self->script);
    return end;
}

wt_status draw_chart(const table *points, char **svg) {
    char *script = NULL;
    size_t size;
    chart self = {.points = points, .look = looks, .script = open_memstream(&script, &size)};
    if (!self.script)
        return wt_out_of_memory();
    while (strcmp(self.look->name, table_cell(points, 1, CHART_LOOK)) != 0)
        self.look++;
    measure(&self);
    write_frame(&self);
    for (int panel = 0, row = 1; panel < self.panels; panel++)
        row = write_panel(&self, panel, row);
    fputs("unset multiplot\n", self.script);
    const wt_status status = fclose(self.script) == 0 ? run_gnuplot(script, points, svg) : wt_out_of_memory();
    free(script);
    return status;
}

bool is_chart_name(const char *name) {
    for (size_t k = 0; k < COUNT_OF(looks); k++)
        if (strncmp(name, looks[k].name, strlen(looks[k].name)) == 0)
            return fnmatch("?(-+([0-9])).svg", name + strlen(looks[k].name), FNM_EXTMATCH) == 0;
    return false;
}
