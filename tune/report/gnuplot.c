/* Runs gnuplot, and cuts its SVG down, since charts are committed. */
#include "tune/report/gnuplot.h"

#include "runtime/store/files.h"
#include "tune/report/format.h"

#include <errno.h>
#include <fcntl.h>
#include <regex.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STREAM_COUNT = 3, MAX_LABEL_LENGTH = 64 };

/* Each match gives way to the text. What is taken off the groups and the labels is put on the root once. */
static const struct {
    const char *pattern, *text;
} cuts[] = {
    {"<[?!][^>]*>|<(title|desc)>[^<]*</(title|desc)>|[\t\n]", ""},
    {"<rect x=\"0\"[^>]*>|<filter.*</filter>| id=\"gnuplot[^\"]*\"", ""},
    {" +(fill=\"none\"|stroke=\"currentColor\"|stroke-width=\"1.00\"|font-family=\"[^\"]*\"|font-size=\"11.00\")", ""},
    {" +(stroke-linecap|stroke-linejoin|color)=\"[^\"]*\"| class=\"gridline\"| text-anchor=\"start\"", ""},
    {" +", " "},
    {" >", ">"},
    {"<path [^>]*d='M[0-9.,]+ '/>|<text></text>", ""},
    {"<g[^>]*></g>", ""},
    {"<g[^>]*></g>", ""},
    {"rgb\\(118, ?131, ?144\\)", INK_COLOUR},
    {"<svg ?", CHART_MARK},
};

static wt_status wait_for_gnuplot(const int streams[STREAM_COUNT]) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int k = 0; k < STREAM_COUNT; k++)
        posix_spawn_file_actions_adddup2(&actions, streams[k], k);
    pid_t process;
    char *const arguments[] = {"gnuplot", "--default-settings", NULL};
    const int error = posix_spawnp(&process, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error == ENOENT)
        return wt_fail(WT_INTERNAL_ERROR, "gnuplot is not installed (Debian and Ubuntu have it as gnuplot-nox)");
    if (error)
        return wt_fail(WT_INTERNAL_ERROR, "gnuplot cannot be started: %s", strerror(error));
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(process, &status, 0));
    return status ? wt_fail(WT_INTERNAL_ERROR, "gnuplot failed (it must be 5.4 or later)") : WT_OK;
}

static wt_status run(const char *script, char **output) {
    const int streams[] = {memfd_create("script", MFD_CLOEXEC), memfd_create("chart", MFD_CLOEXEC), STDERR_FILENO};
    const bool ready =
        streams[0] >= 0 && streams[1] >= 0 && pwrite(streams[0], script, strlen(script), 0) == (ssize_t)strlen(script);
    wt_status status = ready ? wait_for_gnuplot(streams) : wt_fail(WT_INTERNAL_ERROR, "gnuplot's script is lost: %m");
    if (ready && status == WT_OK) {
        lseek(streams[1], 0, SEEK_SET);
        status = wt_read_export(dup(streams[1]), "gnuplot's output", output);
    }
    if (status == WT_OK && !strstr(*output, "</svg>"))
        status = wt_fail(WT_INTERNAL_ERROR, "gnuplot wrote no SVG");
    for (int k = 0; k < 2; k++)
        if (streams[k] >= 0)
            close(streams[k]);
    return status;
}

typedef void replacer(FILE *out, const char *match, const void *context);

static void put_text(FILE *out, const char *match, const void *text) {
    (void)match;
    fputs(text, out);
}

static void put_cell(FILE *out, const char *token, const void *cells) {
    char *end;
    const int row = (int)strtol(token + strlen("CELL"), &end, 10), column = (int)strtol(end + 1, NULL, 10);
    const char *text = table_text(cells, row, column);
    size_t length = strnlen(text, MAX_LABEL_LENGTH);
    while ((text[length] & 0xc0) == 0x80)
        length--;
    write_html_escaped(out, text, length);
    fputs(text[length] ? "…" : "", out);
}

static wt_status replace_all(char **text, const char *pattern, replacer *replace, const void *context) {
    regex_t compiled;
    if (regcomp(&compiled, pattern, REG_EXTENDED) != 0)
        return wt_out_of_memory();
    char *changed = NULL;
    size_t size;
    FILE *out = open_memstream(&changed, &size);
    /* With the end given, each search does not measure the rest of the text again. */
    const regoff_t end = (regoff_t)strlen(*text);
    regoff_t done = 0;
    for (regmatch_t match = {0, end}; out && regexec(&compiled, *text, 1, &match, REG_STARTEND) == 0;
         match = (regmatch_t){done, end}) {
        fwrite(*text + done, 1, (size_t)(match.rm_so - done), out);
        replace(out, *text + match.rm_so, context);
        done = match.rm_eo;
    }
    regfree(&compiled);
    const bool written = out && fputs(*text + done, out) >= 0;
    const bool closed = out && fclose(out) == 0;
    free(*text);
    *text = changed;
    return written && closed ? WT_OK : wt_out_of_memory();
}

wt_status run_gnuplot(const char *script, const table *cells, char **svg) {
    *svg = NULL;
    wt_status status = run(script, svg);
    for (size_t k = 0; status == WT_OK && k < sizeof cuts / sizeof *cuts; k++)
        status = replace_all(svg, cuts[k].pattern, put_text, cuts[k].text);
    if (status == WT_OK)
        status = replace_all(svg, "CELL[0-9]+x[0-9]+x", put_cell, cells);
    if (status != WT_OK) {
        free(*svg);
        *svg = NULL;
    }
    return status;
}
