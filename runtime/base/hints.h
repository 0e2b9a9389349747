/* Hints that keep a warm call's code in one straight line. After a launch the processor has to fetch that code afresh,
 * so each jump over what most calls lack costs more than the test for it. */
#pragma once

#define WT_RARELY(condition) __builtin_expect(!!(condition), 0)

/* For a function that most calls do not need. All others are inlined into each public call. */
#define WT_SELDOM __attribute__((noinline))
