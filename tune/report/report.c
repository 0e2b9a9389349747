/* Renders a report in memory, and then puts its files in place. */
#include "tune/report/report.h"

#include "runtime/store/files.h"
#include "tune/cli/json.h"
#include "tune/cli/replace.h"
#include "tune/report/chart.h"
#include "tune/report/document.h"
#include "tune/report/files.h"
#include "tune/report/gnuplot.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct draft {
    char *text;
    size_t size;
} draft;

/* Whether the path has a folder named results in it, once the links in the part that exists are followed. */
static bool is_under_results(const char *path) {
    char head[PATH_MAX], real[PATH_MAX] = "", whole[2 * PATH_MAX];
    const int prefix = *path == '/' ? 0 : 2;
    snprintf(head, sizeof head, "%.*s%s", prefix, "./", path);
    for (char *slash; !realpath(head, real) && (slash = strrchr(head, '/'));)
        *slash = 0;
    snprintf(whole, sizeof whole, "%s/%s", real, path + (strlen(head) > (size_t)prefix ? strlen(head) - prefix : 0));
    return strstr(whole, "/results/");
}

static wt_status check_target(const char *path, bool from_stand_in) {
    if (from_stand_in && is_under_results(path))
        return wt_fail(WT_BAD_ARGUMENT, "these times are the CPU stand-in's, and %s is among real GPUs' results", path);
    return check_replaceable(path, REPORT_MARK, "a report");
}

static wt_status save(const char *path, const char *text) {
    const mode_t mask = umask(0);
    umask(mask);
    const bool saved = wt_make_parents(path, 0777 & ~mask) == WT_OK &&
                       wt_replace_file(path, 0666 & ~mask, text, strlen(text)) == WT_OK;
    return saved ? WT_OK : WT_INTERNAL_ERROR;
}

static void remove_charts(const char *folder) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" CHART_FOLDER, folder);
    DIR *charts = opendir(path);
    if (!charts)
        return;
    for (const struct dirent *entry; (entry = readdir(charts));) {
        snprintf(path, sizeof path, "%s/" CHART_FOLDER "/%s", folder, entry->d_name);
        if (is_chart_name(entry->d_name) && has_mark(path, CHART_MARK))
            unlink(path);
    }
    closedir(charts);
}

static wt_status check_charts(const chart_file *charts, const char *folder) {
    for (; charts; charts = charts->next) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", folder, charts->path);
        WT_TRY(check_replaceable(path, CHART_MARK, "a report's chart"));
    }
    return WT_OK;
}

static wt_status save_charts(const chart_file *charts, const char *folder) {
    for (; charts; charts = charts->next) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", folder, charts->path);
        WT_TRY(save(path, charts->svg));
    }
    return WT_OK;
}

static wt_status close_draft(FILE *out, wt_status status) {
    return out && fclose(out) == 0 ? status : wt_out_of_memory();
}

static wt_status render(document *whole, const char *part, draft *markdown, draft *html) {
    draft body = {0};
    const page pages[] = {{&markdown_format, open_memstream(&markdown->text, &markdown->size)},
                          {&html_format, open_memstream(&body.text, &body.size)}};
    FILE *out = open_memstream(&html->text, &html->size);
    wt_status status = WT_OUT_OF_MEMORY;
    if (pages[0].out && pages[1].out && out) {
        fputs(REPORT_MARK "\n", pages[0].out);
        status = document_write(whole, part, pages, 2);
    }
    status = close_draft(pages[0].out, close_draft(pages[1].out, status));
    if (status == WT_OK)
        write_html_page(out, body.text);
    free(body.text);
    return close_draft(out, status);
}

wt_status report_write(sqlite3 *results, const report_files *files) {
    char readme[PATH_MAX];
    snprintf(readme, sizeof readme, "%s/README.md", files->folder);
    int64_t from_stand_in = 0;
    WT_TRY(wt_query(results, wt_take_integer, &from_stand_in, "SELECT max(stand_in) FROM runs", ""));
    WT_TRY(check_target(readme, from_stand_in));
    WT_TRY(check_target(files->html, from_stand_in));

    document whole = {.results = results};
    draft markdown = {0}, html = {0};
    wt_status status = render(&whole, files->summary ? "summary" : "report", &markdown, &html);
    if (status == WT_OK)
        status = check_charts(whole.charts, files->folder);
    /* Other pages may show an earlier report's charts, so those stay if there are none to take their place. */
    if (*whole.why_no_charts)
        fprintf(stderr, "%s\n", whole.why_no_charts);
    else if (status == WT_OK && access(readme, F_OK) == 0)
        remove_charts(files->folder);
    if (status == WT_OK)
        status = save_charts(whole.charts, files->folder);
    if (status == WT_OK)
        status = save(readme, markdown.text);
    if (status == WT_OK)
        status = save(files->html, html.text);
    free(markdown.text);
    free(html.text);
    document_release(&whole);
    return status;
}

wt_status report_print(sqlite3 *results, bool as_json) {
    if (as_json)
        return print_json(results, "%s", report_file("data/json.sql"));
    return document_write(&(document){.results = results}, "terminal", &(page){&plain_format, stdout}, 1);
}

wt_status report_print_scores(const char *benchmark) {
    sqlite3 *results = NULL;
    wt_status status = results_open(0, &results);
    if (status == WT_OK)
        status = results_add_benchmark(results, "this run", benchmark);
    if (status == WT_OK)
        status = results_derive(results);
    if (status == WT_OK)
        status = report_print(results, false);
    sqlite3_close(results);
    return status;
}
