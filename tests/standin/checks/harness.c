/* See harness.h. */
#include "harness.h"

#include <stdio.h>
#include <stdlib.h>

CUdeviceptr words;
static CUmodule module;

char *compile(const char *source, const char *arch_option, nvrtcResult expected) {
    nvrtcProgram program;
    size_t size;
    assert_success(nvrtcCreateProgram(&program, source, "kernels.cu", 0, NULL, NULL));
    const nvrtcResult result = nvrtcCompileProgram(program, 1, &arch_option);
    assert_success((result ? nvrtcGetProgramLogSize : nvrtcGetCUBINSize)(program, &size));
    char *text = malloc(size);
    assert_success((result ? nvrtcGetProgramLog : nvrtcGetCUBIN)(program, text));
    nvrtcDestroyProgram(&program);
    if (result != expected)
        fail_msg("%s: %s", nvrtcGetErrorString(result), text);
    return text;
}

static void load_kernels(void) {
    static char source[1 << 16];
    FILE *file = fopen("tests/standin/checks/kernels.cu", "r");
    assert_non_null(file);
    assert_true(fread(source, 1, sizeof source - 1, file) > 0);
    fclose(file);
    char *image = compile(source, "--gpu-architecture=sm_90", NVRTC_SUCCESS);
    assert_success(cuModuleLoadData(&module, image));
    free(image);
}

int start_afresh(void **state) {
    (void)state;
    CUcontext context;
    assert_success(cuInit(0));
    assert_success(cuDevicePrimaryCtxReset(0));
    assert_success(cuDevicePrimaryCtxRetain(&context, 0));
    assert_success(cuCtxSetCurrent(context));
    load_kernels();
    assert_success(cuMemAlloc(&words, WORDS * sizeof(unsigned)));
    assert_success(cuMemsetD32(words, 0, WORDS));
    return (int)cuCtxSynchronize();
}

CUfunction kernel(const char *name) {
    CUfunction function;
    assert_success(cuModuleGetFunction(&function, module, name));
    return function;
}

CUresult launch(const char *name, unsigned blocks, unsigned argument, CUstream stream, CUlaunchAttribute *attribute) {
    const CUlaunchConfig config = {blocks, 1, 1, 128, 1, 1, 1024, stream, attribute, attribute != NULL};
    return cuLaunchKernelEx(&config, kernel(name), (void *[]){&words, &argument}, NULL);
}

unsigned read_word(unsigned index) {
    unsigned word;
    assert_success(cuMemcpyDtoH(&word, words + index * sizeof word, sizeof word));
    return word;
}
