/* Child processes: `tune` started afresh with one of its hidden commands, since CUDA does not survive a fork. Parent
 * and child are one program, so they send each other structs as they are. */
#pragma once

#include "runtime/base/error.h"

#include <sys/types.h>

typedef struct child {
    pid_t process; /* 0 when there is none */
    int channel;
} child;

/* Starts `tune COMMAND`, with the database and cache of `options`. Ctrl-C does not reach it. */
wt_status child_start(const char *command, const wt_options *options, child *started);

/* Kills the child, if there is one, and returns its wait status. */
int child_stop(child *);

/* In the child: has it die with its parent, fills `*options`, and returns the channel. */
int child_begin(int argc, char **argv, wt_options *options);

/* Both wait until all the bytes have passed, and return false if the other side has gone. */
bool channel_send(int channel, const void *bytes, size_t size);
bool channel_receive(int channel, void *bytes, size_t size);

/* Likewise for a string or NULL. The receiver frees it. */
bool channel_send_text(int channel, const char *text);
bool channel_receive_text(int channel, char **text);
