/* The arguments of the kernel that counts bits. Those that list their indices take select/args.h's. */
#ifndef WT_BITS_ARGS_H
#define WT_BITS_ARGS_H

typedef struct count_bits_args {
    scratch_args scratch;
    u64 *out;
    u64 first_bit;    /* 0 to 7 */
    input_args input; /* its counts are in bits */
} count_bits_args;

#endif
