#include "runtime/cuda/compiler.h"

#include "runtime/base/error.h"
#include "runtime/base/file_limit.h"
#include "runtime/base/locale.h"
#include "runtime/cuda/includes.h"
#include "runtime/cuda/places.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <link.h>
#include <nvrtc.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Nothing is fused, so a float result does not depend on what the optimiser saw. Users' functions need no __device__.
 */
const char *const wt_compile_options[] = {
    "--std=c++17",     "--fmad=false",        "--device-as-default-execution-space",
    "--device-int128", "--no-source-include", NULL};

#define NVRTC_FUNCTIONS(X)                                                                                             \
    X(Version)                                                                                                         \
    X(GetErrorString)                                                                                                  \
    X(GetNumSupportedArchs)                                                                                            \
    X(GetSupportedArchs)                                                                                               \
    X(CreateProgram)                                                                                                   \
    X(DestroyProgram)                                                                                                  \
    X(CompileProgram)                                                                                                  \
    X(GetProgramLogSize)                                                                                               \
    X(GetProgramLog)                                                                                                   \
    X(GetCUBINSize)                                                                                                    \
    X(GetCUBIN)                                                                                                        \
    X(GetPTXSize)                                                                                                      \
    X(GetPTX)

enum { LEAST_VERSION = 12040, MAX_ARCHS = 64, MAX_OPTIONS = 32 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
#define X(name) __typeof__(nvrtc##name) *name; // NOLINT(bugprone-macro-parentheses): a declarator
    NVRTC_FUNCTIONS(X)
#undef X
    int version; /* 0 until it is open */
    int archs[MAX_ARCHS];
    int arch_count;
    const char *path;
} nvrtc;

/* A driver cannot load the code of a later major version, so only NVRTC 12 is any use beside a 12.x driver. The
 * driver is asked only if the process has loaded it. */
static bool driver_predates_13(void) {
    void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    if (!driver)
        return false;
    int (*get_version)(int *) = (int (*)(int *))dlsym(driver, "cuDriverGetVersion");
    int version = 0;
    const bool older = get_version && get_version(&version) == 0 && version > 0 && version < 13000;
    dlclose(driver);
    return older;
}

static wt_status take_functions(void *library) {
#define X(name)                                                                                                        \
    nvrtc.name = (__typeof__(nvrtc.name))dlsym(library, "nvrtc" #name);                                                \
    if (!nvrtc.name)                                                                                                   \
        return wt_fail(WT_NO_COMPILER, "NVRTC has no nvrtc" #name ": install the CUDA toolkit, 12.4 or later");
    NVRTC_FUNCTIONS(X)
#undef X

    int major = 0, minor = 0;
    nvrtc.Version(&major, &minor);
    if (major * 1000 + minor * 10 < LEAST_VERSION)
        return wt_fail(WT_NO_COMPILER, "NVRTC is %d.%d: install the CUDA toolkit, 12.4 or later", major, minor);
    if (nvrtc.GetNumSupportedArchs(&nvrtc.arch_count) || nvrtc.arch_count < 1 || nvrtc.arch_count > MAX_ARCHS ||
        nvrtc.GetSupportedArchs(nvrtc.archs))
        return wt_fail(WT_NO_COMPILER, "NVRTC %d.%d does not list its architectures", major, minor);
    nvrtc.version = major * 1000 + minor * 10;
    return WT_OK;
}

/* NVRTC asks the loader for its builtins by name alone, which finds them outside its own folders only if they are open.
 */
static void open_builtins(const char *library_path) {
    const char *slash = strrchr(library_path, '/');
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*slibnvrtc-builtins.so.%d.%d", slash ? (int)(slash + 1 - library_path) : 0,
             library_path, nvrtc.version / 1000, nvrtc.version % 1000 / 10);
    dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

/* If it does not serve, the thread's message says why. */
static bool take_library(void *library) {
    struct link_map *loaded = NULL;
    const char *path = dlinfo(library, RTLD_DI_LINKMAP, (void *)&loaded) == 0 ? loaded->l_name : "";
    if (take_functions(library) != WT_OK) {
        wt_set_message("%s: %s", path, wt_message());
        dlclose(library);
        return false;
    }
    nvrtc.path = path;
    open_builtins(path);
    wt_log("compiling with %s", path);
    return true;
}

static wt_status load_library(void) {
    static const char *const names[] = {"libnvrtc.so.13", "libnvrtc.so.12", NULL};
    const bool only_12 = driver_predates_13();
    wt_set_message("NVRTC (%s) was not found: install the CUDA toolkit or the Python package %s, 12.4 or later and no "
                   "newer than the driver, and name a toolkit's folder with CUDA_HOME or NVRTC's with LD_LIBRARY_PATH",
                   only_12 ? "libnvrtc.so.12" : "libnvrtc.so.13 or libnvrtc.so.12",
                   only_12 ? "nvidia-cuda-nvrtc-cu12" : "nvidia-cuda-nvrtc");
    return wt_visit_cuda_libraries(names + only_12, take_library) ? WT_OK : WT_NO_COMPILER;
}

wt_status wt_compiler_version(int *version) {
    pthread_mutex_lock(&lock);
    const wt_status status = nvrtc.version ? WT_OK : load_library();
    *version = nvrtc.version;
    pthread_mutex_unlock(&lock);
    return status;
}

static char toolkit[PATH_MAX], cccl[PATH_MAX + sizeof "/cccl"];
static const char *folders[3];

static bool try_headers(const char *root, const char *below) {
    char path[PATH_MAX];
    if (!root || snprintf(path, sizeof path, "%s/%s/cuda_fp16.h", root, below) >= PATH_MAX || access(path, R_OK) != 0)
        return false;
    return realpath(dirname(path), toolkit);
}

static void find_headers(void) {
    char library[PATH_MAX];
    int version;
    if (wt_compiler_version(&version) != WT_OK ||
        !(try_headers(realpath(nvrtc.path, library) ? dirname(library) : NULL, "../include") ||
          try_headers(secure_getenv("CUDA_HOME"), "include") || try_headers(WT_CUDA_HOME, "include")))
        return;
    snprintf(cccl, sizeof cccl, "%s/cccl", toolkit);
    folders[0] = toolkit;
    folders[1] = cccl;
}

const char *const *wt_header_folders(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_headers);
    return folders;
}

static bool has_own_options(const char *source) {
    return strncmp(source, WT_OWN_OPTIONS, strlen(WT_OWN_OPTIONS)) == 0;
}

/* NVRTC can compile those side by side. */
static bool has_several_kernels(const char *source) {
    int kernels = 0;
    for (const char *line = strchr(source, '\n'); line; line = strchr(line + 1, '\n'))
        kernels += strncmp(line, "\nKERNEL ", 8) == 0 || strncmp(line, "\nextern \"C\" __global__ ", 23) == 0;
    return kernels > 1;
}

bool wt_includes_headers(const char *source) {
    return has_own_options(source) && strstr(source, WT_HEADER_LINE);
}

static wt_status failure(nvrtcResult result) {
    return wt_fail(result == NVRTC_ERROR_OUT_OF_MEMORY ? WT_OUT_OF_MEMORY : WT_COMPILE_FAILED, "NVRTC failed: %s",
                   nvrtc.GetErrorString(result));
}

static wt_status explain_failure(nvrtcProgram program, nvrtcResult result) {
    if (result == NVRTC_ERROR_OUT_OF_MEMORY)
        return failure(result);
    if (result == NVRTC_ERROR_BUILTIN_OPERATION_FAILURE)
        return wt_fail(WT_NO_COMPILER,
                       "NVRTC cannot open libnvrtc-builtins, which belongs in its folder: install it again");
    size_t size = 0;
    char *log = nvrtc.GetProgramLogSize(program, &size) == NVRTC_SUCCESS && size > 1 ? malloc(size) : NULL;
    const wt_status status = log && nvrtc.GetProgramLog(program, log) == NVRTC_SUCCESS
                                 ? wt_fail(WT_COMPILE_FAILED, "the kernel does not compile:\n%s", log)
                                 : failure(result);
    free(log);
    return status;
}

static wt_status take_image(nvrtcProgram program, bool cubin, wt_image *image) {
    nvrtcResult result = (cubin ? nvrtc.GetCUBINSize : nvrtc.GetPTXSize)(program, &image->size);
    if (result != NVRTC_SUCCESS)
        return failure(result);
    image->bytes = malloc(image->size);
    if (!image->bytes)
        return wt_out_of_memory();
    result = (cubin ? nvrtc.GetCUBIN : nvrtc.GetPTX)(program, image->bytes);
    if (result == NVRTC_SUCCESS)
        return WT_OK;
    free(image->bytes);
    image->bytes = NULL;
    return failure(result);
}

/* NVRTC 13.0 and those before it take these signals for a moment, and give them back with signal(), which loses their
 * flags and masks. The first of the compiles that overlap saves them, and each puts back those that have the same
 * handler. */
static const int borrowed_signals[] = {SIGINT, SIGTERM, SIGXFSZ};
enum { BORROWED_COUNT = sizeof borrowed_signals / sizeof *borrowed_signals };

static nvrtcResult compile_leaving_signals(nvrtcProgram program, int count, const char *const *options) {
    static struct sigaction saved[BORROWED_COUNT];
    static int compiling;
    pthread_mutex_lock(&lock);
    for (int k = 0; k < BORROWED_COUNT && !compiling; k++)
        sigaction(borrowed_signals[k], NULL, &saved[k]);
    compiling++;
    pthread_mutex_unlock(&lock);

    const wt_write_guard guard = wt_guard_writes();
    const nvrtcResult result = nvrtc.CompileProgram(program, count, options);
    wt_unguard_writes(guard);

    pthread_mutex_lock(&lock);
    compiling--;
    for (int k = 0; k < BORROWED_COUNT; k++) {
        struct sigaction now;
        if (sigaction(borrowed_signals[k], NULL, &now) == 0 && now.sa_handler == saved[k].sa_handler)
            sigaction(borrowed_signals[k], &saved[k], NULL);
    }
    pthread_mutex_unlock(&lock);
    return result;
}

/* Adds the options on a source's first line, which `line` comes to hold, and the folders of the headers that it needs.
 */
static int add_own_options(const char *source, char *line, size_t size, const char **options, int count) {
    for (const char *const *folder = wt_includes_headers(source) ? wt_header_folders() : NULL; folder && *folder;
         folder++) {
        options[count++] = "--include-path";
        options[count++] = *folder;
    }
    source += strlen(WT_OWN_OPTIONS);
    snprintf(line, size, "%.*s", (int)strcspn(source, "\n"), source);
    char *rest;
    for (char *word = strtok_r(line, " ", &rest); word && count < MAX_OPTIONS; word = strtok_r(NULL, " ", &rest))
        options[count++] = word;
    return count;
}

static wt_status compile(const char *source, int arch, wt_image *image) {
    int version;
    WT_TRY(wt_compiler_version(&version));

    /* NVRTC lists its architectures in rising order. */
    int target = 0;
    for (int k = 0; k < nvrtc.arch_count && nvrtc.archs[k] <= arch; k++)
        target = nvrtc.archs[k];
    if (!target)
        return wt_fail(WT_NO_COMPILER, "this NVRTC compiles for sm_%d and later, not sm_%d", nvrtc.archs[0], arch);
    char target_option[48];
    snprintf(target_option, sizeof target_option, "--gpu-architecture=%s_%d", target == arch ? "sm" : "compute",
             target);

    /* Left alone, NVRTC changes the process's stack limit, and opens the driver for a cache of its own. Its warnings
     * would bury a user's mistake under remarks on the unused parts of templates. */
    const char *options[MAX_OPTIONS] = {target_option, "--modify-stack-limit=false", "--disable-warnings"};
    int count = 3;
    if (version >= 12090)
        options[count++] = "--no-cache";
    if (version >= 12090 && !has_own_options(source) && has_several_kernels(source))
        options[count++] = "--split-compile=4";
    char line[1024];
    if (has_own_options(source))
        count = add_own_options(source, line, sizeof line, options, count);
    else
        for (const char *const *option = wt_compile_options; *option; option++)
            options[count++] = *option;

    nvrtcProgram program;
    nvrtcResult result = nvrtc.CreateProgram(&program, source, "kernel.cu", 0, NULL, NULL);
    if (result != NVRTC_SUCCESS)
        return failure(result);
    const locale_t locale = wt_use_plain_locale();
    result = compile_leaving_signals(program, count, options);
    uselocale(locale);
    const wt_status status =
        result == NVRTC_SUCCESS ? take_image(program, target == arch, image) : explain_failure(program, result);
    nvrtc.DestroyProgram(&program);
    return status;
}

static wt_status check_reads_no_file(const char *source, int arch) {
    char *copy;
    WT_TRY(wt_forbid_files(source, &copy));
    wt_image image = {0};
    const wt_status status = copy ? compile(copy, arch, &image) : WT_OK;
    if (status == WT_COMPILE_FAILED)
        wt_explain_forbidden_file();
    free(image.bytes);
    free(copy);
    return status;
}

wt_status wt_compile(const char *source, int arch, wt_image *image) {
    if (!wt_includes_headers(source))
        WT_TRY(check_reads_no_file(source, arch));
    return compile(source, arch, image);
}
