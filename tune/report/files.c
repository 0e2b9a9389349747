/* The assembler reads the files in, so that they can stay files. mk/results.mk names them as prerequisites. */
#include "tune/report/files.h"

#include <stdlib.h>
#include <string.h>

#define FILES(X)                                                                                                       \
    X(benchmark, "data/benchmark.sql")                                                                                 \
    X(derive, "data/derive.sql")                                                                                       \
    X(json, "data/json.sql")                                                                                           \
    X(schema, "data/schema.sql")                                                                                       \
    X(style, "page.css")                                                                                               \
    X(changes, "parts/changes.sql")                                                                                    \
    X(comparison, "parts/comparison.sql")                                                                              \
    X(costs, "parts/costs.sql")                                                                                        \
    X(draws, "parts/draws.sql")                                                                                        \
    X(family, "parts/family.sql")                                                                                      \
    X(gpu, "parts/gpu.sql")                                                                                            \
    X(losses, "parts/losses.sql")                                                                                      \
    X(method, "parts/method.sql")                                                                                      \
    X(overview, "parts/overview.sql")                                                                                  \
    X(report, "parts/report.sql")                                                                                      \
    X(scores, "parts/scores.sql")                                                                                      \
    X(summary, "parts/summary.sql")                                                                                    \
    X(terminal, "parts/terminal.sql")

#define DEFINE(symbol, path)                                                                                           \
    __asm__(".pushsection .rodata\nreport_file_" #symbol ": .incbin \"tune/report/" path "\"\n.byte 0\n.popsection");  \
    extern const char report_file_##symbol[] __attribute__((visibility("hidden")));
FILES(DEFINE)

const char *report_file(const char *name) {
#define ENTRY(symbol, path) {path, report_file_##symbol},
    static const struct {
        const char *name, *text;
    } files[] = {FILES(ENTRY)};
    for (size_t k = 0; k < sizeof files / sizeof *files; k++)
        if (strcmp(files[k].name, name) == 0)
            return files[k].text;
    abort();
}
