/* The process's one Lua state, which runs the embedded gen/. */
#pragma once

#include "warptune.h"

#include <lauxlib.h>
#include <lua.h>

/* Runs `work` in protected mode and under a lock, with the table of gen/generator.lua's entry points and then
 * `context`, as light user data, on its stack. A Lua error gives WT_INTERNAL_ERROR and its message. */
wt_status wt_with_generator(lua_CFunction work, void *context);
