/* For clang-tidy alone, which comes without an omp.h: gcc's, less an attribute that clang lacks. */
#pragma once

#define __malloc__(...)
#include_next <omp.h>
#undef __malloc__
