/* The library's own allocations on the host, which the linker sends through allocations.c. */
#pragma once

#include <stdbool.h>

/* Fails the nth from now, counting from 1; 0 cancels. Lua collects its garbage and asks again, so those that it makes
 * are counted apart, and with `in_lua` all of them fail from the nth on. */
void fail_allocation(long nth, bool in_lua);

/* Since fail_allocation. */
extern long failed_allocations;
