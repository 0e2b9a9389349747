/* Checking a call of a folder's family needs no device. */
#include "tests/support/folders.h"

#include <string.h>

static wt_problem described;

/* A sound call, in which `change` takes the place of the argument at `place`. */
static wt_status invoke_with(size_t place, wt_argument change) {
    wt_argument arguments[] = {wt_typed_array("out", wt_pointer(0x100000), WT_F16, 1000),
                               wt_array("x", wt_pointer(0x200000)),
                               wt_value("rows", wt_int(1000)),
                               wt_value("columns", wt_int(6)),
                               wt_value("a", wt_int(255)),
                               change};
    wt_handle *handle;
    wt_family *family;
    arguments[place] = change;
    assert_ok(wt_create(&handle, NULL));
    write_test_file("kernel.cu", KERNEL_F);
    assert_ok(wt_load_family(handle, write_family("", ""), &family));
    wt_describe_calls(handle, &described);
    const wt_status status = wt_invoke(handle, family, arguments, place < 5 ? 5 : 6);
    wt_destroy(handle);
    return status;
}

static void a_call_is_checked_against_its_declaration(void **state) {
    (void)state;
    assert_ok(invoke_with(5, wt_value("k", wt_real(0))));
    assert_true(strstr(described.text, "columns=8 edition=h") && strstr(described.text, " k=0 type=f16"));
    assert_int_equal(described.size_class, 13);
    assert_refused(invoke_with(5, wt_value("b", wt_int(1))), "mine has no argument 'b'; it has out, x, rows");
    assert_refused(invoke_with(5, wt_value("a", wt_int(1))), "a is given twice");
    assert_refused(invoke_with(5, wt_value(NULL, wt_int(1))), "arguments[5] has no name");
    assert_refused(invoke_with(4, wt_value("k", wt_int(1))), "a is missing");
    assert_refused(invoke_with(1, wt_value("k", wt_int(1))), "x is missing");
    assert_refused(invoke_with(4, wt_value("a", wt_int(256))), "a is 256, which u8 cannot hold");
    assert_refused(invoke_with(4, wt_array("a", &described)), "a must be a value on the host");
    assert_refused(invoke_with(2, wt_value("rows", wt_int(-1))), "rows must be from 0 to");
    assert_refused(invoke_with(3, wt_value("columns", wt_int(7))), "must be a multiple of 2");
    assert_refused(invoke_with(2, wt_value("rows", wt_int(1001))), "out has 1000 items, and needs 1001");
    assert_refused(invoke_with(0, wt_array("out", wt_pointer(0x100000))), "the type of out is not known");
    assert_refused(invoke_with(0, wt_typed_array("out", &described, WT_F64, 1000)),
                   "out is f64, which mine does not take");
    assert_refused(invoke_with(1, wt_typed_array("x", wt_pointer(0x200000), WT_F32, 6000)),
                   "x is f32, and must be f16");
    assert_refused(invoke_with(1, wt_value("x", wt_int(1))), "x is an array");
    assert_refused(invoke_with(1, wt_array("x", NULL)), "x is NULL");
    assert_refused(invoke_with(1, wt_array("x", wt_pointer(0x200008))), "not aligned to 16 bytes");
    assert_refused(invoke_with(1, wt_array("x", wt_pointer(0x100010))), "x overlaps out");
    assert_refused(wt_invoke(NULL, NULL, NULL, 0), "the handle is NULL");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_call_is_checked_against_its_declaration),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
