/* Shields a stretch of code from the host program's locale, which would change how Lua sorts names and how numbers are
 * read and written. */
#pragma once

#include <locale.h>

/* Gives the thread's locale, for uselocale to put back. glibc's "C" is a static object, so this cannot fail or leak. */
static inline locale_t wt_use_plain_locale(void) {
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}
