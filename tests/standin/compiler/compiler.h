/* Compiles CUDA source for the host. An image holds the source itself, so it never goes stale, and each process that
 * loads it gets a build that suits its sanitizers. */
#pragma once

#include <stdbool.h>

typedef struct {
    int arch;
    bool portable; /* PTX, not a cubin */
} image_header;

/* The path of a shared library, or NULL and the compiler's messages. The caller frees both. */
char *standin_build(const char *source, int arch, char **log);

/* An image is text. The caller frees it. */
char *standin_write_image(const char *source, image_header header);
/* The source inside an image, or NULL if the image is damaged. */
const char *standin_read_image(const char *image, image_header *header);

/* The source as g++ needs it, without the headers that go before it. The caller frees it. */
char *standin_translate(const char *source);
