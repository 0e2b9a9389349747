/* The stand-in for NVRTC. It compiles for the host only to report errors and to fill the cache. */
#include "compiler/compiler.h"
#include "driver/driver.h"

#include <nvrtc.h>
#include <stdio.h>

struct _nvrtcProgram { // NOLINT(bugprone-reserved-identifier): nvrtc.h names it
    char *source, *name, *log, *cubin, *ptx;
};

static const int architectures[] = {75, 80, 86, 87, 88, 89, 90, 100, 103, 110, 120, 121};
enum { ARCHITECTURE_COUNT = sizeof architectures / sizeof *architectures };

#define ENTER_COMPILER()                                                                                               \
    do {                                                                                                               \
        const int injected = standin_enter_compiler(__func__);                                                         \
        if (injected)                                                                                                  \
            return (nvrtcResult)injected;                                                                              \
    } while (0)

const char *nvrtcGetErrorString(nvrtcResult result) {
#define NAME(code) [code] = #code
    static const char *const names[] = {NAME(NVRTC_SUCCESS), NAME(NVRTC_ERROR_OUT_OF_MEMORY),
                                        NAME(NVRTC_ERROR_INVALID_PROGRAM), NAME(NVRTC_ERROR_INVALID_OPTION),
                                        NAME(NVRTC_ERROR_COMPILATION)};
    return (result < sizeof names / sizeof *names ? names[result] : NULL) ?: "NVRTC_ERROR unknown";
}

nvrtcResult nvrtcVersion(int *major, int *minor) {
    ENTER_COMPILER();
    *major = 13;
    *minor = 0;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetNumSupportedArchs(int *count) {
    ENTER_COMPILER();
    *count = ARCHITECTURE_COUNT;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetSupportedArchs(int *list) {
    ENTER_COMPILER();
    memcpy(list, architectures, sizeof architectures);
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram *program, const char *source, const char *name, int header_count,
                               const char *const *headers, const char *const *header_names) {
    ENTER_COMPILER();
    (void)headers, (void)header_names;
    if (header_count || !source)
        return NVRTC_ERROR_INVALID_INPUT;
    *program = malloc(sizeof **program);
    **program = (struct _nvrtcProgram){.source = strdup(source), .name = strdup(name ?: "default_program")};
    return NVRTC_SUCCESS;
}

static void forget_results(nvrtcProgram program) {
    free(program->log);
    free(program->cubin);
    free(program->ptx);
    program->log = program->cubin = program->ptx = NULL;
}

/* It never fails by injection, since a caller could do nothing about the leak. */
nvrtcResult nvrtcDestroyProgram(nvrtcProgram *program) {
    if (!*program)
        return NVRTC_ERROR_INVALID_PROGRAM;
    forget_results(*program);
    free((*program)->source);
    free((*program)->name);
    free(*program);
    *program = NULL;
    return NVRTC_SUCCESS;
}

static image_header read_target(int count, const char *const *options) {
    image_header target = {.arch = architectures[0], .portable = true};
    for (int i = 0; i < count; i++) {
        const char *cubin = strstr(options[i], "=sm_"), *ptx = strstr(options[i], "=compute_");
        if (cubin || ptx)
            target = (image_header){(int)strtol(strchr(cubin ?: ptx, '_') + 1, NULL, 10), ptx != NULL};
    }
    return target;
}

static bool is_supported(int arch) {
    for (int i = 0; i < ARCHITECTURE_COUNT; i++)
        if (architectures[i] == arch)
            return true;
    return false;
}

static char *source_with_macros(nvrtcProgram program, int count, const char *const *options) {
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    for (int i = 0; i < count; i++) {
        const char *value = strchr(options[i], '=');
        if (strncmp(options[i], "-D", 2) == 0)
            fprintf(out, "#define %.*s %s\n", (int)strcspn(options[i] + 2, "="), options[i] + 2,
                    value ? value + 1 : "1");
    }
    fprintf(out, "#line 1 \"%s\"\n%s", program->name, program->source);
    fclose(out);
    return text;
}

/* Turns g++'s "file:12: error" into NVRTC's "file(12): error", and drops its headings. */
static char *restyle_log(char *log) {
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    for (const char *line; (line = strsep(&log, "\n"));) {
        const int name = (int)strcspn(line, ":"), digits = line[name] ? (int)strspn(line + name + 1, "0123456789") : 0;
        if (digits)
            fprintf(out, "%.*s(%.*s)%s\n", name, line, digits, line + name + 1, line + name + 1 + digits);
        else if (*line && strncmp(line + name, ": In ", 5) != 0 && strncmp(line + name, ": At ", 5) != 0)
            fprintf(out, "%s\n", line);
    }
    fclose(out);
    return text;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char *const *options) {
    ENTER_COMPILER();
    forget_results(program);
    const image_header target = read_target(count, options);
    if (!is_supported(target.arch)) {
        program->log = strdup("nvrtc: error: no such architecture\n");
        return NVRTC_ERROR_INVALID_OPTION;
    }
    char *source = source_with_macros(program, count, options), *log,
         *library = standin_build(source, target.arch, &log);
    program->log = restyle_log(log);
    if (library) {
        program->ptx = standin_write_image(source, (image_header){target.arch, true});
        program->cubin = target.portable ? NULL : standin_write_image(source, target);
    }
    free(library);
    free(log);
    free(source);
    return program->ptx ? NVRTC_SUCCESS : NVRTC_ERROR_COMPILATION;
}

#define RESULT(name, field, when_missing)                                                                              \
    nvrtcResult name##Size(nvrtcProgram program, size_t *size) {                                                       \
        ENTER_COMPILER();                                                                                              \
        *size = program->field ? strlen(program->field) + 1 : (when_missing);                                          \
        return NVRTC_SUCCESS;                                                                                          \
    }                                                                                                                  \
    nvrtcResult name(nvrtcProgram program, char *text) {                                                               \
        ENTER_COMPILER();                                                                                              \
        memcpy(text, program->field ?: "", program->field ? strlen(program->field) + 1 : (when_missing));              \
        return NVRTC_SUCCESS;                                                                                          \
    }
RESULT(nvrtcGetProgramLog, log, 1)
RESULT(nvrtcGetCUBIN, cubin, 0)
RESULT(nvrtcGetPTX, ptx, 0)
