/* Gives a program a Lua of its own, which it exports, and whose state must last through the program. */
#include <lauxlib.h>
#include <lualib.h>
#include <stdio.h>

static lua_State *lua;

__attribute__((constructor)) static void start(void) {
    lua = luaL_newstate();
    luaL_openlibs(lua);
    (void)luaL_dostring(lua, "string.format, kept = nil, 'kept'");
}

__attribute__((destructor)) static void end(void) {
    (void)luaL_dostring(lua, "print('the host has ' .. kept .. ' its Lua')");
    lua_close(lua);
}
