/* Runs g++, and keeps what it makes under the hash of everything that went in. Files enter the cache by renaming. */
#include "compiler.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xxhash.h>

#define IMAGE_HEADER "// stand-in %5s %3d %016llx\n"
enum { HEADER_LENGTH = 39, ARCH_OFFSET = 18 };

/* -fwhole-program makes every __shared__ variable local, which ASan needs to guard it. */
#define FLAGS                                                                                                          \
    "-std=c++17 -O1 -g1 -w -pipe -fPIC -fno-plt -fwhole-program -fno-exceptions -fno-rtti -fno-threadsafe-statics "    \
    "-fno-strict-aliasing -ffp-contract=off -fno-zero-initialized-in-bss -fno-stack-protector -fmax-errors=10 "        \
    "-fdiagnostics-plain-output -fno-show-column -ftrack-macro-expansion=0 -shared -nostdlib"
#define ASAN_FLAGS "-fsanitize=address -fno-sanitize-address-use-after-scope --param=asan-use-after-return=0"
#define UBSAN_FLAGS                                                                                                    \
    "-fsanitize=alignment,bounds,shift-exponent,signed-integer-overflow,integer-divide-by-zero,float-cast-overflow,"   \
    "return -fno-sanitize-recover=all"

static char folder[PATH_MAX]; /* of this library */

__attribute__((constructor)) static void find_folder(void) {
    Dl_info self;
    if (dladdr(folder, &self) && realpath(self.dli_fname, folder))
        dirname(folder);
}

static __attribute__((format(printf, 1, 2))) char *format(const char *pattern, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, pattern);
    if (vasprintf(&text, pattern, arguments) < 0)
        abort();
    va_end(arguments);
    return text;
}

static char *read_text(const char *path) {
    char *text = NULL;
    size_t room = 0;
    FILE *file = fopen(path, "re");
    if (!file || getdelim(&text, &room, '\0', file) < 0) {
        free(text);
        text = format("%s", "");
    }
    if (file)
        fclose(file);
    return text;
}

static unsigned long long hash(const char *text, unsigned long long seed) {
    return XXH3_64bits_withSeed(text, strlen(text), seed);
}

char *standin_write_image(const char *source, image_header header) {
    return format(IMAGE_HEADER "%s", header.portable ? "ptx" : "cubin", header.arch, hash(source, 0), source);
}

const char *standin_read_image(const char *image, image_header *header) {
    if (!image || strnlen(image, HEADER_LENGTH) < HEADER_LENGTH)
        return NULL;
    *header = (image_header){(int)strtol(image + ARCH_OFFSET, NULL, 10), image[ARCH_OFFSET - 2] == 'x'};
    char *whole = standin_write_image(image + HEADER_LENGTH, *header);
    const bool intact = strcmp(whole, image) == 0;
    free(whole);
    return intact ? image + HEADER_LENGTH : NULL;
}

/* Paths reach the shell as arguments. The compiler gets no preloaded sanitizer, and speaks English. */
static void run_compiler(const char *flags, const char *stem, const char *library) {
    char *script = format(
        STANDIN_CXX " %s \"$1.cc\" \"$3/libcuda.so.1\" -lgcc -o \"$1.so\" 2>\"$1.log\" && mv \"$1.so\" \"$2\"", flags);
    char *search_path = format("PATH=%s", getenv("PATH") ?: "/usr/bin:/bin");
    char *arguments[] = {"sh", "-c", script, "sh", (char *)stem, (char *)library, folder, NULL};
    pid_t child;
    if (posix_spawn(&child, "/bin/sh", NULL, NULL, arguments, (char *[]){search_path, NULL}) == 0)
        while (waitpid(child, NULL, 0) < 0 && errno == EINTR)
            continue;
    free(search_path);
    free(script);
}

static char *compile(const char *shim, const char *text, const char *flags, const char *library) {
    char *stem = format("%s.%d", library, gettid()), *input = format("%s.cc", stem), *output = format("%s.log", stem);
    FILE *file = fopen(input, "we");
    char *log = file ? NULL : format("stand-in: cannot write %s: %m", input);
    if (file) {
        fprintf(file, "%s%s", shim, text);
        fclose(file);
        run_compiler(flags, stem, library);
        log = read_text(output);
    }
    unlink(input);
    unlink(output);
    free(output);
    free(input);
    free(stem);
    return log;
}

char *standin_build(const char *source, int arch, char **log) {
    char *flags = format(FLAGS " %s %s -D__CUDA_ARCH__=%d", dlsym(RTLD_DEFAULT, "__asan_init") ? ASAN_FLAGS : "",
                         dlsym(RTLD_DEFAULT, "__ubsan_handle_missing_return") ? UBSAN_FLAGS : "", arch * 10);
    char *shim_path = format("%s/shim.h", folder), *shim = read_text(shim_path), *text = standin_translate(source);
    char *cache = getenv("STANDIN_CACHE") ? format("%s", getenv("STANDIN_CACHE")) : format("%s/kernels", folder);
    char *library = format("%s/%016llx.so", cache, hash(text, hash(shim, hash(flags, 0))));
    *log = NULL;
    if (access(library, R_OK) != 0) {
        mkdir(cache, 0755);
        *log = compile(shim, text, flags, library);
    }
    if (access(library, R_OK) != 0) {
        free(library);
        library = NULL;
    }
    free(cache);
    free(text);
    free(shim);
    free(shim_path);
    free(flags);
    return library;
}
