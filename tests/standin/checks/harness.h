/* What the stand-in's own tests share: a context, the kernels of kernels.cu, and 1024 words of device memory. */
#pragma once

#include "../control.h"

#include <cuda.h>
#include <nvrtc.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

#define assert_result(call, expected) assert_int_equal(call, CUDA_ERROR_##expected)
#define assert_success(call) assert_int_equal(call, 0)

enum { WORDS = 1024 };
extern CUdeviceptr words;

/* A cmocka set-up: resets the device, loads the kernels and clears the words. */
int start_afresh(void **state);

/* The caller frees what it returns: the image, or the log if the source is wrong. */
char *compile(const char *source, const char *arch_option, nvrtcResult expected);

CUfunction kernel(const char *name);
/* Launches blocks of 128 threads on the words. `attribute` may be NULL. */
CUresult launch(const char *name, unsigned blocks, unsigned argument, CUstream stream, CUlaunchAttribute *attribute);
unsigned read_word(unsigned index);
