/* A folder for a test's own family. */
#pragma once

#include "tests/support/support.h"

/* Writes a file in this process's temporary folder, which it gives, and which goes when the process ends. */
const char *write_test_file(const char *name, const char *text);

#define KERNEL_F "extern \"C\" __global__ void f(void *, void *, int, int, char) {}\n"

/* Writes a family that launches KERNEL_F from kernel.cu. Lines 1 to 3 declare, line 4 is `more`, and the variant's
 * `fields` are on line 7. */
const char *write_family(const char *more, const char *fields);
