#include "tests/support/folders.h"

#include "runtime/store/files.h"

#include <ftw.h>
#include <stdlib.h>
#include <string.h>

static char folder[256];

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

static void remove_folder(void) {
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

const char *write_test_file(const char *name, const char *text) {
    if (!*folder) {
        snprintf(folder, sizeof folder, "%s/warptune-XXXXXX", getenv("TMPDIR") ?: "/tmp");
        assert_non_null(mkdtemp(folder));
        atexit(remove_folder);
    }
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    assert_ok(wt_make_parents(path, 0700));
    assert_ok(wt_replace_file(path, 0600, text, strlen(text)));
    return folder;
}

const char *write_family(const char *more, const char *fields) {
    char *text;
    assert_true(
        asprintf(
            &text,
            "local rows, columns = size('rows'), size('columns', { multiple = 2 })\n"
            "local item, k = type_choice('type', { 'f32', 'f16' }), constant('k', { default = 3 })\n"
            "local out, x = output('out', item, rows), input('x', item, rows * columns, { align = 16 })\n"
            "%s\n"
            "return { name = 'mine', arguments = { out, x, rows, columns, scalar('a', 'u8'), item, k },\n"
            "  cases = { one = { rows = 8, columns = 6, a = 1 } }, variants = { plain = {\n"
            "  source = 'kernel.cu', space = { threads = { 64, 2^7, default = 128 }, way = { 'up', 'down' } }, %s\n"
            "} } }\n",
            more,
            *fields ? fields
                    : "plan = function(p) return launch { kernel = 'f', grid = rows, block = p.threads } end") > 0);
    const char *written = write_test_file("family.lua", text);
    free(text);
    return written;
}
