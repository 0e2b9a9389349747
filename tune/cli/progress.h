/* What a run says on stderr as it goes: a bar on a terminal, and a plain line now and then elsewhere. */
#pragma once

/* `done` is from 0 to 1. Cheap enough to call for every candidate. */
void progress_show(double done, double seconds_left, const char *doing);

/* Takes the bar away, so that something else can be printed. */
void progress_clear(void);

void progress_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));
