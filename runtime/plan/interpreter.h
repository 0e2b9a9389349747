/* The process's one Lua state, which runs the embedded gen/.
 *
 * Lua is opened at run time and called through wt_lua. Were it linked, a host program that exports a Lua of its own,
 * perhaps of another version, would capture our calls and the Lua library's calls of itself. */
#pragma once

#include "warptune.h"

#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>

#define WT_LUA_FUNCTIONS(X)                                                                                            \
    X(lua_, newstate)                                                                                                  \
    X(lua_, callk)                                                                                                     \
    X(lua_, pcallk)                                                                                                    \
    X(lua_, error)                                                                                                     \
    X(lua_, gettop)                                                                                                    \
    X(lua_, settop)                                                                                                    \
    X(lua_, type)                                                                                                      \
    X(lua_, isinteger)                                                                                                 \
    X(lua_, toboolean)                                                                                                 \
    X(lua_, tointegerx)                                                                                                \
    X(lua_, tolstring)                                                                                                 \
    X(lua_, touserdata)                                                                                                \
    X(lua_, pushcclosure)                                                                                              \
    X(lua_, pushfstring)                                                                                               \
    X(lua_, pushinteger)                                                                                               \
    X(lua_, pushlightuserdata)                                                                                         \
    X(lua_, pushstring)                                                                                                \
    X(lua_, pushvalue)                                                                                                 \
    X(lua_, createtable)                                                                                               \
    X(lua_, getfield)                                                                                                  \
    X(lua_, setfield)                                                                                                  \
    X(luaL_, loadbufferx)                                                                                              \
    X(luaL_, requiref)                                                                                                 \
    X(lua, open_base)                                                                                                  \
    X(lua, open_math)                                                                                                  \
    X(lua, open_string)                                                                                                \
    X(lua, open_table)

typedef struct wt_lua_functions {
#define X(prefix, name) __typeof__(prefix##name) *name; // NOLINT(bugprone-macro-parentheses): a declarator
    WT_LUA_FUNCTIONS(X)
#undef X
} wt_lua_functions;

/* For use inside wt_with_generator's `work`. */
extern wt_lua_functions wt_lua;

/* Runs `work` in protected mode and under a lock, with the table of gen/generator.lua's entry points and then
 * `context`, as light user data, on its stack. A Lua error gives WT_INTERNAL_ERROR and its message. */
wt_status wt_with_generator(lua_CFunction work, void *context);
