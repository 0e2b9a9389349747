/* Draws the progress bar. */
#include "tune/cli/progress.h"

#include "tune/measure/timer.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

static const double BAR_PERIOD = 0.1e6, LINE_PERIOD = 10e6;
static const char FULL_BAR[] = "########################";

static double last_shown;
static bool bar_is_up;

/* 0 for what is no terminal, or cannot redraw a line. */
static int terminal_width(void) {
    struct winsize window;
    const char *kind = getenv("TERM");
    if ((kind && strcmp(kind, "dumb") == 0) || ioctl(STDERR_FILENO, TIOCGWINSZ, &window) != 0)
        return 0;
    return window.ws_col ? window.ws_col : 80;
}

void progress_show(double done, double seconds_left, const char *doing) {
    const double now = timer_now_microseconds();
    const int width = terminal_width(), bar_width = sizeof FULL_BAR - 1;
    if (!last_shown)
        last_shown = now;
    if (now - last_shown < (width ? BAR_PERIOD : LINE_PERIOD))
        return;
    last_shown = now;
    done = fmin(fmax(done, 0), 1);
    const long left = lround(fmax(seconds_left, 0));
    char words[512], line[600];
    snprintf(words, sizeof words, "%3.0f%%  %ld:%02ld left  %s", 100 * done, left / 60, left % 60, doing);
    snprintf(line, sizeof line, "[%-*.*s] %s", bar_width, (int)(done * bar_width), FULL_BAR, words);
    if (width)
        fprintf(stderr, "\r%.*s\033[K", width - 1, line);
    else
        fprintf(stderr, "%s\n", words);
    bar_is_up = width;
}

void progress_clear(void) {
    if (bar_is_up)
        fputs("\r\033[K", stderr);
    bar_is_up = false;
}

void progress_warn(const char *format, ...) {
    progress_clear();
    fputs("tune: warning: ", stderr);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
}
