/* Charts: panels that share their axes, with the count of items along the bottom. */
#pragma once

#include "tune/report/table.h"

#define CHART_FOLDER "charts"

/* The columns of a chart's table. A row is a point, and the rows are in the order of panel, series and items. */
enum {
    CHART_LOOK, /* "overview", "change", "draws", "share" or "speed" */
    CHART_DESCRIPTION,
    CHART_GROUP, /* the title over a panel and those after it that have the same; may be NULL */
    CHART_PANEL,
    CHART_SERIES,
    CHART_STYLE, /* from 1; the same for a series in every panel */
    CHART_ITEMS,
    CHART_VALUE, /* above 0 */
};

/* The caller frees `*svg`. A failure's message can follow "since". */
wt_status draw_chart(const table *points, char **svg);

/* Whether a file in CHART_FOLDER is named as a chart would be. */
bool is_chart_name(const char *name);
