/* Stands for a host's Lua of another version: the library, and the Lua that it opens, must call none of these. */
#include <stdlib.h>

#define POISON(name)                                                                                                   \
    void name(void) {                                                                                                  \
        abort();                                                                                                       \
    }
POISON(lua_newstate)
POISON(lua_gettop)
POISON(lua_settop)
POISON(lua_pushstring)
POISON(lua_pushcclosure)
POISON(lua_setfield)
POISON(luaL_checkinteger)
POISON(luaopen_base)
