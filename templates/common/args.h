/* The parts that every kernel's arguments share. C includes this file and the expander pastes it in, so it
 * includes nothing. */
#ifndef WT_COMMON_ARGS_H
#define WT_COMMON_ARGS_H

typedef signed char i8;
typedef unsigned char u8;
typedef short i16;
typedef unsigned short u16;
typedef int i32;
typedef unsigned u32;
typedef long long i64;
typedef unsigned long long u64;

/* The first field of every kernel's arguments. Each region is 256-byte aligned and has its own rule, so that no kernel
 * can mistake what another left behind. */
typedef struct scratch_args {
    u32 *zeroed;      /* all zeros when a plan starts, and again when it ends */
    u64 *tagged;      /* block/mailbox.cu's alone */
    void *plain;      /* anything */
    u64 tagged_words; /* the size of `tagged`: a power of two */
} scratch_args;

/* A call's items. common/input.cu reads it. */
typedef struct input_args {
    const void *items;
    u64 count;
    const u64 *device_count; /* in problems with `device_count`, and else null */
    const u8 *validity;      /* in problems with `nullable` */
    u64 validity_first_bit;  /* 0 to 7 */
    u64 row_length;          /* in problems with `rows` */
    u64 row_stride;
    u64 params[16]; /* the user's `struct params`: WT_MAX_PARAMS_SIZE */
} input_args;

/* The host has room for WT_MAX_STRUCT_SIZE. A kernel declares only what its own type needs, so a launch copies no more.
 */
#ifndef SCALAR_WORDS
#define SCALAR_WORDS 128
#endif

/* A value that a call gives from the host, or points to on the device. It is the last field of a kernel's arguments. */
typedef struct scalar_args {
    const void *device; /* or null */
    u64 given;          /* 0 if the call gave none */
    u64 words[SCALAR_WORDS];
} scalar_args;

#endif
