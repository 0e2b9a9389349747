/* For clang-tidy alone: shows its analyser that a test goes no further than a failed assertion. */
#pragma once
#pragma GCC system_header

#include_next <cmocka.h>

#define _assert_true(result, ...) ((result) ? (void)0 : __builtin_trap())
#define _assert_int_equal(a, b, ...) ((a) == (b) ? (void)0 : __builtin_trap())
#define _assert_int_not_equal(a, b, ...) ((a) != (b) ? (void)0 : __builtin_trap())
#define _assert_in_range(value, least, most, ...) ((value) >= (least) && (value) <= (most) ? (void)0 : __builtin_trap())
#define _fail(...) __builtin_trap()
#define _skip(...) __builtin_trap()
