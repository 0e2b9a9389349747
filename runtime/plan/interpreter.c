#include "runtime/plan/interpreter.h"

#include "runtime/base/embedded.h"
#include "runtime/base/error.h"

#include <lualib.h>
#include <pthread.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static lua_State *state; /* its stack holds the entry points, and nothing else */

/* read(path) */
static int read_file(lua_State *lua) {
    const char *path = luaL_checkstring(lua, 1);
    const wt_embedded_file *file = wt_embedded_named(path);
    if (!file)
        return luaL_error(lua, "there is no %s", path);
    lua_pushlstring(lua, file->text, file->size);
    return 1;
}

/* A `require` that sees the embedded files alone, so that nothing on the disk or in the environment can get in. */
static const char bootstrap[] = "local read, loaded = ..., {}\n"
                                "function require(name)\n"
                                "  local path = name:gsub('%.', '/') .. '.lua'\n"
                                "  loaded[name] = loaded[name] or assert(load(read(path), '@' .. path))()\n"
                                "  return loaded[name]\n"
                                "end\n"
                                "return require('gen.generator')(read)";

static int load_generator(lua_State *lua) {
    luaL_requiref(lua, LUA_GNAME, luaopen_base, 1);
    luaL_requiref(lua, LUA_STRLIBNAME, luaopen_string, 1);
    luaL_requiref(lua, LUA_TABLIBNAME, luaopen_table, 1);
    luaL_requiref(lua, LUA_MATHLIBNAME, luaopen_math, 1);
    if (luaL_loadstring(lua, bootstrap) != LUA_OK)
        return lua_error(lua);
    lua_pushcfunction(lua, read_file);
    lua_call(lua, 1, 1);
    return 1;
}

static wt_status protected_call(int arguments, int results) {
    const int outcome = lua_pcall(state, arguments, results, 0);
    if (outcome == LUA_OK)
        return WT_OK;
    wt_set_message("the generator failed: %s", lua_tostring(state, -1));
    lua_pop(state, 1);
    return outcome == LUA_ERRMEM ? WT_OUT_OF_MEMORY : WT_INTERNAL_ERROR;
}

static wt_status open_state(void) {
    if (!state)
        state = luaL_newstate();
    if (!state)
        return wt_out_of_memory();
    if (lua_gettop(state) > 0)
        return WT_OK;
    lua_pushcfunction(state, load_generator);
    return protected_call(0, 1);
}

wt_status wt_with_generator(lua_CFunction work, void *context) {
    pthread_mutex_lock(&lock);
    wt_status status = open_state();
    if (status == WT_OK) {
        lua_pushcfunction(state, work);
        lua_pushvalue(state, 1);
        lua_pushlightuserdata(state, context);
        status = protected_call(2, 0);
    }
    pthread_mutex_unlock(&lock);
    return status;
}
