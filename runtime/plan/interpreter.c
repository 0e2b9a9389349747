#include "runtime/plan/interpreter.h"

#include "runtime/base/embedded.h"
#include "runtime/base/error.h"
#include "runtime/base/locale.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

wt_lua_functions wt_lua;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static lua_State *state; /* its stack holds the entry points, and nothing else */
static bool starved;     /* whether an allocation has failed in this call */

/* find(path) gives an embedded Lua file or template as a function. */
static int find_chunk(lua_State *lua) {
    const char *path = wt_lua.tolstring(lua, 1, NULL);
    const wt_embedded_file *file = wt_embedded_named(wt_lua.pushfstring(lua, "%s.luac", path));
    if (!file)
        wt_lua.pushfstring(lua, "there is no %s", path);
    return file && wt_lua.loadbufferx(lua, file->text, file->size, path, "b") == LUA_OK ? 1 : wt_lua.error(lua);
}

/* A `require` that sees the embedded files alone, so that nothing on the disk or in the environment can get in. */
static const char bootstrap[] = "local find, loaded = ..., {}\n"
                                "function require(name)\n"
                                "  loaded[name] = loaded[name] or find(name:gsub('%.', '/') .. '.lua')()\n"
                                "  return loaded[name]\n"
                                "end\n"
                                "return require('gen.generator')(find)";

static int load_generator(lua_State *lua) {
    wt_lua.requiref(lua, LUA_GNAME, wt_lua.open_base, 1);
    wt_lua.requiref(lua, LUA_STRLIBNAME, wt_lua.open_string, 1);
    wt_lua.requiref(lua, LUA_TABLIBNAME, wt_lua.open_table, 1);
    wt_lua.requiref(lua, LUA_MATHLIBNAME, wt_lua.open_math, 1);
    if (wt_lua.loadbufferx(lua, bootstrap, sizeof bootstrap - 1, "=bootstrap", "t") != LUA_OK)
        return wt_lua.error(lua);
    wt_lua.pushcclosure(lua, find_chunk, 0);
    wt_lua.callk(lua, 1, 1, 0, NULL);
    return 1;
}

static void *resize(void *unused, void *memory, size_t old_size, size_t size) {
    (void)unused, (void)old_size;
    if (size == 0) {
        free(memory);
        return NULL;
    }
    void *resized = realloc(memory, size);
    starved |= !resized;
    return resized;
}

static wt_status protected_call(int arguments, int results) {
    starved = false;
    if (wt_lua.pcallk(state, arguments, results, 0, 0, NULL) == LUA_OK)
        return WT_OK;
    const wt_status status =
        starved ? wt_out_of_memory()
                : wt_fail(WT_INTERNAL_ERROR, "the generator failed: %s", wt_lua.tolstring(state, -1, NULL));
    wt_lua.settop(state, -2);
    return status;
}

/* RTLD_DEEPBIND makes the library prefer its own symbols to the host's. Sanitizers refuse that flag in dlopen, lest a
 * library slip past their malloc, but this one allocates through `resize` alone. */
static wt_status load_library(void) {
    void *library = dlmopen(LM_ID_BASE, WT_LUA_LIBRARY, RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND);
    if (!library)
        return wt_fail(WT_INTERNAL_ERROR, "cannot open Lua 5.4: install its library (%s)", dlerror());
#define X(prefix, name)                                                                                                \
    wt_lua.name = (__typeof__(wt_lua.name))dlsym(library, #prefix #name);                                              \
    if (!wt_lua.name)                                                                                                  \
        return wt_fail(WT_INTERNAL_ERROR, WT_LUA_LIBRARY " has no " #prefix #name);
    WT_LUA_FUNCTIONS(X)
#undef X
    return WT_OK;
}

static wt_status open_state(void) {
    if (!state) {
        WT_TRY(load_library());
        state = wt_lua.newstate(resize, NULL);
        if (!state)
            return wt_out_of_memory();
    }
    if (wt_lua.gettop(state) > 0)
        return WT_OK;
    wt_lua.pushcclosure(state, load_generator, 0);
    return protected_call(0, 1);
}

wt_status wt_with_generator(lua_CFunction work, void *context) {
    pthread_mutex_lock(&lock);
    const locale_t locale = wt_use_plain_locale();
    wt_status status = open_state();
    if (status == WT_OK) {
        wt_lua.pushcclosure(state, work, 0);
        wt_lua.pushvalue(state, 1);
        wt_lua.pushlightuserdata(state, context);
        status = protected_call(2, 0);
    }
    uselocale(locale);
    pthread_mutex_unlock(&lock);
    return status;
}
