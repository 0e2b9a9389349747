/* Failures and the log. A function that fails returns a status and leaves its message with the thread. */
#pragma once

#include "runtime/base/hints.h"
#include "warptune.h"

enum { WT_MESSAGE_SIZE = 4096 };

/* Sets this thread's message. The arguments may include the old message. */
void wt_set_message(const char *format, ...) __attribute__((format(printf, 1, 2), cold));
const char *wt_message(void);

/* `return wt_fail(WT_BAD_ARGUMENT, "...")`. A macro, so that analysers see which status comes back. */
#define wt_fail(status, ...) (wt_set_message(__VA_ARGS__), (wt_status)(status))

#define wt_out_of_memory() wt_fail(WT_OUT_OF_MEMORY, "the host is out of memory")

/* Returns from the caller if `call` fails. For functions that hold nothing that needs releasing. */
#define WT_TRY(call)                                                                                                   \
    do {                                                                                                               \
        const wt_status tried = (call);                                                                                \
        if (WT_RARELY(tried != WT_OK))                                                                                 \
            return tried;                                                                                              \
    } while (0)

/* Writes one line to stderr, if WARPTUNE_LOG asks for it. */
void wt_log(const char *format, ...) __attribute__((format(printf, 1, 2)));
