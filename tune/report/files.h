/* The SQL and the style sheet of this folder, built into the program. */
#pragma once

/* `name` is as under tune/report/, and must be one of those that files.c lists. */
const char *report_file(const char *name);
