/* What a policy does at each call: its steps, its buffers and its scratch, with sizes as formulas. gen/steps.lua
 * explains the fields. */
#pragma once

#include "runtime/cuda/driver.h"
#include "runtime/plan/formula.h"

enum { WT_MAX_STEPS = 32, WT_MAX_BUFFERS = 16, WT_MAX_ARGUMENTS = 24, WT_MAX_LAUNCH_ATTRIBUTES = 3 };
enum { WT_MAX_GRID_ROWS = 65535 }; /* along y, and along z */

typedef enum { WT_REGION_ZEROED, WT_REGION_TAGGED, WT_REGION_PLAIN, WT_REGION_COUNT } wt_region;

/* What one of a kernel's parameters is given. */
typedef struct wt_parameter {
    enum { WT_FROM_ARGUMENT, WT_FROM_BUFFER, WT_FROM_AMOUNT } from;
    unsigned index; /* of the call's argument, or of the buffer */
    size_t bytes;   /* 0 where the kernel decides, until the step is loaded */
    wt_operand amount;
} wt_parameter;

typedef struct wt_step {
    CUfunction function;   /* once it is loaded; NULL for a clear, of what its one parameter names */
    CUlaunchConfig config; /* all but the stream, and the grid's x if the step is plain */
    wt_operand grid[3];
    int64_t most_blocks; /* along x: once it is loaded, what `persistent` comes to */
    bool dependent;
    bool is_plain; /* its grid has x alone, and its parameters are the call's first arguments, in order */
    int64_t cluster, persistent;
    CUlaunchAttribute attributes[WT_MAX_LAUNCH_ATTRIBUTES];
    size_t parameter_count;
    wt_parameter parameters[WT_MAX_ARGUMENTS];
    char kernel[64];     /* "" for a clear */
    char written_at[64]; /* in a folder, "FILE:LINE: " for messages; else "" */
} wt_step;

/* One allocation. */
typedef struct wt_schedule {
    size_t step_count, operation_count, buffer_count;
    wt_operation *operations;
    bool has_scratch;
    wt_operand scratch[WT_REGION_COUNT];
    wt_operand buffers[WT_MAX_BUFFERS];
    struct wt_replay_graph *replays; /* replay.c's list, which threads share */
    wt_step steps[];
} wt_schedule;

struct lua_State;

/* Reads the table on top of the stack. The caller frees `*schedule`, after a Lua error too. It is NULL if the host has
 * no memory. */
void wt_read_schedule(struct lua_State *lua, wt_schedule **schedule);
