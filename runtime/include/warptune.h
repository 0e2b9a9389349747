/* warptune: GPU primitives that are generated for the call at hand and tuned on the GPU at hand.
 *
 * Every call takes a struct in which an optional field left zero means the default. Calls are asynchronous on the
 * handle's stream, return a wt_status, and never print, exit or abort. Arrays and results are device memory,
 * each aligned to its own element. With no items, arrays may be NULL. */
#ifndef WARPTUNE_H
#define WARPTUNE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define WT_VERSION "0.1.0"

#ifdef __cplusplus
extern "C" {
#endif

#define WT_API __attribute__((visibility("default")))

/* ---- Statuses, types and operators. Their numbers and widths are fixed; zero is no type, operator or comparison. */

typedef int32_t wt_status;
enum {
    WT_OK = 0,
    WT_BAD_ARGUMENT = 1,   /* nothing was launched or written */
    WT_NO_DRIVER = 2,      /* the NVIDIA driver is missing or too old */
    WT_NO_DEVICE = 3,      /* there is no usable GPU */
    WT_NO_COMPILER = 4,    /* NVRTC is needed and is missing */
    WT_COMPILE_FAILED = 5, /* the message is the compiler's */
    WT_OUT_OF_MEMORY = 6,
    WT_CUDA_ERROR = 7,
    WT_STORE_ERROR = 8, /* from `tune` alone: calls work without their database and cache */
    WT_INTERNAL_ERROR = 9
};

typedef int32_t wt_type;
enum {
    WT_I8 = 1,
    WT_U8 = 2,
    WT_I16 = 3,
    WT_U16 = 4,
    WT_I32 = 5,
    WT_U32 = 6,
    WT_I64 = 7,
    WT_U64 = 8,
    WT_F16 = 9,
    WT_BF16 = 10,
    WT_F32 = 11,
    WT_F64 = 12,
    WT_STRUCT = 13 /* your own, described by wt_code */
};

typedef int32_t wt_op;
enum {
    WT_SUM = 1,
    WT_PRODUCT = 2,
    WT_MIN = 3,
    WT_MAX = 4,
    WT_AND = 5,
    WT_OR = 6,
    WT_XOR = 7,
    WT_ARGMIN = 8, /* no scan has these three */
    WT_ARGMAX = 9,
    WT_MINMAX = 10,
    WT_CUSTOM = 11, /* your own, in wt_code */
    WT_MEAN = 12,   /* no scan has these three either */
    WT_VARIANCE = 13,
    WT_MEAN_VARIANCE = 14, /* two values, the mean first */
    WT_COUNT = 15          /* wt_aggregate alone */
};

typedef int32_t wt_compare;
enum { WT_LESS = 1, WT_LESS_EQUAL = 2, WT_EQUAL = 3, WT_NOT_EQUAL = 4, WT_GREATER_EQUAL = 5, WT_GREATER = 6 };

/* ---- Scalars. Make one with the functions below; one that an integer type cannot hold is refused. */

enum { WT_SCALAR_INT = 1, WT_SCALAR_UINT = 2, WT_SCALAR_REAL = 3, WT_SCALAR_HOST = 4, WT_SCALAR_DEVICE = 5 };

typedef struct wt_scalar {
    int64_t kind; /* 0 when the scalar is not given */
    union {
        int64_t integer;
        uint64_t natural;
        double real;
        const void *pointer;
    } as;
} wt_scalar;

static inline wt_scalar wt_int(int64_t value) {
    wt_scalar scalar = {WT_SCALAR_INT, {value}};
    return scalar;
}

static inline wt_scalar wt_uint(uint64_t value) {
    wt_scalar scalar = {WT_SCALAR_UINT, {0}};
    scalar.as.natural = value;
    return scalar;
}

static inline wt_scalar wt_real(double value) {
    wt_scalar scalar = {WT_SCALAR_REAL, {0}};
    scalar.as.real = value;
    return scalar;
}

/* A value of the field's own type in host memory. It is read during the call, so a graph keeps it. */
static inline wt_scalar wt_host_value(const void *pointer) {
    wt_scalar scalar = {WT_SCALAR_HOST, {0}};
    scalar.as.pointer = pointer;
    return scalar;
}

/* A value of the field's own type in device memory. It is read when the kernel runs, so at each replay of a graph. */
static inline wt_scalar wt_device_value(const void *pointer) {
    wt_scalar scalar = {WT_SCALAR_DEVICE, {0}};
    scalar.as.pointer = pointer;
    return scalar;
}

/* ---- Your own code, as CUDA C text. New text compiles a new kernel; new `params` never do.
 *
 * Structs, `params` too, are plain data with no const member, aligned to at most 16 bytes. A #define reaches the
 * kernel's own text as well, so prefer constexpr. */

#define WT_MAX_STRUCT_SIZE 1024
#define WT_MAX_PARAMS_SIZE 128

typedef struct wt_code {
    const char *declarations; /* structs and functions that the expressions use */
    const char *item_struct;  /* with `type` WT_STRUCT: the struct's name, */
    size_t item_size;         /* and its size */
    const char *out_struct;   /* with `out_type` WT_STRUCT, where that is not the item's struct: its name, */
    size_t out_size;          /* and its size */
    const char *op;           /* with WT_CUSTOM: an associative expression in `a` and `b`, the results, and `p`, */
    const char *identity;     /* its identity, */
    bool commutative;         /* and whether its operands may change places */
    /* Where `map` or `where` does not read `x`, and no item is copied, `in` may be NULL. */
    const char *map;    /* an expression in the item `x`, its index `i` and `p`, applied as items are loaded */
    const void *params; /* host memory that expressions see as `p`, a `struct params` from the declarations */
    size_t params_size;
} wt_code;

/* ---- Handles. A handle is cheap, owns its scratch, may be shared by threads, and may be destroyed with work pending.
 */

typedef struct wt_handle wt_handle;

/* Where scratch and buffers come from, for programs with a memory pool. Both work in stream order, as cudaMallocAsync
 * and cudaFreeAsync do. `allocate` gives 256-byte aligned device memory, or NULL. Memory goes back on the stream that
 * it was taken on, so destroy the handle before its streams. */
typedef struct wt_allocator {
    void *(*allocate)(void *user, size_t bytes, void *stream);
    void (*release)(void *user, void *memory, size_t bytes, void *stream);
    void *user;
} wt_allocator;

typedef struct wt_options {
    void *stream;         /* a CUstream or cudaStream_t; NULL is the default stream */
    const char *database; /* the tuning database; by default WARPTUNE_DB, or the XDG data folder's */
    const char *cache;    /* the kernel cache; by default WARPTUNE_CACHE, or the XDG cache folder's */
    bool read_only;       /* write no file */
    bool untuned;         /* pass over all tuning results and use each family's default rule */
    wt_allocator allocator;
    bool streams_outlive_work; /* no stream of this handle is destroyed with work pending, so calls may start early */
} wt_options;

WT_API wt_status wt_create_sized(wt_handle **handle, const wt_options *options, size_t size);

/* `options` may be NULL. This does not touch the GPU, so a missing driver shows at the first call. */
static inline wt_status wt_create(wt_handle **handle, const wt_options *options) {
    return wt_create_sized(handle, options, sizeof *options);
}

WT_API void wt_destroy(wt_handle *handle);

/* Later calls run on `stream`. Work pending on the old stream is not disturbed, and not waited for. */
WT_API wt_status wt_set_stream(wt_handle *handle, void *stream);

/* Why the handle's last failed call failed; for NULL, why this thread's did. The text lasts until this thread's next
 * call of the library. */
WT_API const char *wt_error(wt_handle *handle);

/* The policy that the handle's last call got, and where it came from; "" before the first call. */
WT_API const char *wt_policy(wt_handle *handle);

/* The bytes of buffers that the handle's last call took and gave back, or would have if it was only prepared. */
WT_API size_t wt_buffer_bytes(wt_handle *handle);

/* Later calls on the handle use `policy` at every size, or fail if it is not in their family's space. It is written as
 * wt_policy gives it, and a parameter that it leaves out has its default. NULL ends this. No other thread may be using
 * the handle. */
WT_API wt_status wt_pin_policy(wt_handle *handle, const char *policy);

/* The handle's next call is first tuned, for about `seconds`, on copies of the arrays that it is passed, and then runs
 * with the winner, which is stored. That call waits for its stream, and cannot be captured. `command` is the path of
 * `tune`, or NULL for the one that was installed with the library. */
WT_API wt_status wt_tune_next_call(wt_handle *handle, double seconds, const char *command);

/* The version of the library that is running. */
WT_API const char *wt_version(void);

/* ---- The calls. These fields mean the same wherever they stand:
 *
 *   device_count        the number of items, in device memory; it is clamped to `count`, which the arrays must hold
 *   validity            an Arrow validity bitmap: items whose bit is 0 are passed over
 *   validity_first_bit  the first item's bit in it
 *   row_length          with `row_stride`: the input is rows of so many items, and `count` is their total
 *   row_stride          the bytes from one row's start to the next's
 *   prepare             check, compile and allocate, but launch nothing: the same call then does none of these
 *   prepare_from        with `prepare`: do so for every count from this one up to the call's own
 */

typedef struct wt_reduce_args {
    wt_type type;
    const void *in;
    uint64_t count;
    void *out; /* one value; for WT_MINMAX two, the least first; optional for WT_ARGMIN and WT_ARGMAX */
    wt_op op;
    wt_type out_type;    /* by default `type`; required for sums and products of 1- and 2-byte integers */
    wt_scalar init;      /* of the output's type; it comes before the first item */
    uint64_t *out_index; /* for WT_ARGMIN and WT_ARGMAX: the lowest index among ties, or UINT64_MAX if no item wins */
    const uint64_t *device_count;
    const void *validity;
    uint64_t validity_first_bit;
    uint64_t row_length;
    uint64_t row_stride;
    bool fixed_order; /* floats give the same bits under every policy, alignment and GPU */
    bool prepare;
    wt_code code;
    double ddof; /* a variance divides by the number of items less this */
    uint64_t prepare_from;
} wt_reduce_args;

/* One of the arrays of wt_reduce_arrays. */
typedef struct wt_items {
    const void *in;
    uint64_t count;
} wt_items;

/* Give `out`, `out_total` or both. */
typedef struct wt_reduce_arrays_args {
    wt_type type;
    const wt_items *arrays; /* in host memory; it is read during the call, so a graph keeps it */
    size_t array_count;
    void *out;       /* one value per array */
    void *out_total; /* one value for them all */
    wt_op op;
    wt_type out_type;
    wt_scalar init;
    bool prepare;
    wt_code code;
    uint64_t prepare_from;
} wt_reduce_arrays_args;

typedef struct wt_scan_args {
    wt_type type;
    const void *in;
    uint64_t count;
    void *out; /* may be `in` when the two types have one size */
    wt_op op;
    wt_type out_type;
    wt_scalar init;
    void *out_total; /* optional: `init` and all the items, combined */
    const uint64_t *device_count;
    bool exclusive; /* out[i] leaves out item i */
    bool fixed_order;
    bool prepare;
    wt_code code;
    const void *validity;
    uint64_t validity_first_bit;
    uint64_t prepare_from;
} wt_scan_args;

#define WT_MAX_COLUMNS 32

/* A column of a table. Calls take a list of these in host memory, and refuse the fields that they have no use for. */
typedef struct wt_column {
    const char *name; /* what expressions call it */
    wt_type type;
    size_t item_size; /* with WT_STRUCT */
    const void *in;
    const void *validity;
    uint64_t validity_first_bit;
    void *out; /* these three are as the call's own */
    void *out_rejected;
    void *out_second;
} wt_column;

/* Give one test (`flags`, `mask`, `compare` or `where`) and any of the outputs. */
typedef struct wt_select_args {
    wt_type type;
    const void *in;
    uint64_t count;
    void *out;           /* the kept items, in order; may be `in` */
    uint64_t *out_count; /* how many were kept */
    void *out_indices;   /* their indices, */
    wt_type out_type;    /* as WT_U32 or WT_U64 */
    void *out_mask;      /* one bit per item, set if it was kept */
    const void *flags;   /* keep the items whose byte is not 0 */
    const void *mask;    /* keep the items whose bit is set, */
    uint64_t first_bit;  /* counting from this bit */
    wt_compare compare;  /* keep the items that compare so */
    wt_scalar value;     /* with this value */
    const char *where;   /* keep the items for which this expression in `x`, `i` and `p` is true */
    const uint64_t *device_count;
    const void *validity;
    uint64_t validity_first_bit;
    bool prepare;
    wt_code code;
    const wt_column *columns; /* further columns, whose items move with those of `in` */
    size_t column_count;
    uint64_t prepare_from;
} wt_select_args;

/* As wt_select_args, but the rejected items are kept too. */
typedef struct wt_partition_args {
    wt_type type;
    const void *in;
    uint64_t count;
    void *out;
    uint64_t *out_count;
    void *out_indices;
    wt_type out_type;
    void *out_mask;
    const void *flags;
    const void *mask;
    uint64_t first_bit;
    wt_compare compare;
    wt_scalar value;
    const char *where;
    void *out_rejected; /* the rejected items, in order; without it they fill `out` from the back */
    const uint64_t *device_count;
    bool prepare;
    wt_code code;
    const wt_column *columns;
    size_t column_count;
    const char *where_second;   /* for three parts: of the items that fail the test, those for which this is true */
    void *out_second;           /* go here, in order, */
    uint64_t *out_second_count; /* and are counted here */
    uint64_t prepare_from;
} wt_partition_args;

/* out[i] = in[indices[i]], for `in` and for each of `columns`. An index out of range gives zero. */
typedef struct wt_gather_args {
    wt_type type;
    const void *in;
    uint64_t count; /* of `indices`, and of each output */
    void *out;
    size_t item_size;  /* with WT_STRUCT */
    uint64_t in_count; /* of `in`, and of each column */
    const void *indices;
    wt_type index_type; /* WT_I32, WT_U32, WT_I64 or WT_U64 */
    const wt_column *columns;
    size_t column_count;
    uint64_t *out_missing; /* optional: how many indices were out of range */
    const uint64_t *device_count;
    bool wrap; /* a negative index counts from the end, as in NumPy */
    bool prepare;
    uint64_t prepare_from;
} wt_gather_args;

typedef struct wt_unique_args {
    wt_type type;
    const void *in;
    uint64_t count;
    void *out;           /* the first item of each run of equal items; may be `in` */
    uint64_t *out_count; /* how many runs there are */
    wt_type value_type;  /* optional values that go with the items: their type, */
    const void *values;  /* one per item, */
    void *out_values;    /* and the first of each run; may be `values` */
    void *out_lengths;   /* optional: each run's length, */
    wt_type out_type;    /* as WT_U32 or WT_U64 */
    const char *equal;   /* an expression in `a`, `b` and `p`, in place of a == b */
    const uint64_t *device_count;
    bool prepare;
    wt_code code;
    uint64_t prepare_from;
} wt_unique_args;

/* One channel's own bins and counters; the fields are those of wt_histogram_args. */
typedef struct wt_channel {
    void *out;
    uint64_t bins;
    wt_scalar lower;
    wt_scalar upper;
    const void *edges;
} wt_channel;

typedef struct wt_histogram_args {
    wt_type type;
    const void *in;
    uint64_t count;   /* samples; with channels, pixels */
    void *out;        /* `bins` counters for each counted channel, one channel after another */
    wt_type out_type; /* WT_U32 or WT_U64 */
    uint64_t bins;
    wt_scalar lower; /* even bins over [lower, upper), */
    wt_scalar upper;
    const void *edges;             /* or bins + 1 non-decreasing edges in device memory, */
    wt_type edge_type;             /* by default of `type` */
    uint32_t channels;             /* interleaved channels, 1 to 4; by default 1 */
    uint32_t active_channels;      /* the first so many are counted; by default all */
    const wt_channel *per_channel; /* in place of `out`, `bins`, the bounds and `edges`: one per counted channel */
    uint64_t row_length;
    uint64_t row_stride;
    const uint64_t *device_count;
    const void *validity;
    uint64_t validity_first_bit;
    bool closed_last; /* the last bin holds its upper edge too, as in NumPy */
    bool accumulate;  /* add to the counters, which must be WT_U64 */
    bool prepare;
    const void *weights; /* one per sample, added in place of 1; `out_type` may then be a float or signed */
    wt_type weight_type;
    uint64_t prepare_from;
} wt_histogram_args;

/* One result for each group. */
typedef struct wt_aggregation {
    wt_op op;             /* WT_SUM, WT_COUNT, WT_MIN, WT_MAX or WT_CUSTOM */
    const char *value;    /* an expression in the columns' names, `i` and `p`; optional for WT_COUNT */
    wt_type type;         /* of the results */
    void *out;            /* `groups` results */
    const char *combine;  /* with WT_CUSTOM: an associative and commutative expression in `a` and `b`, */
    const char *identity; /* and its identity */
} wt_aggregation;

#define WT_MAX_AGGREGATIONS 32

typedef struct wt_aggregate_args {
    const wt_column *columns;
    size_t column_count;
    uint64_t count;    /* rows */
    const char *where; /* optional: an expression that the rows must pass */
    const char *group; /* optional: an integer expression; a row is dropped unless it is from 0 to `groups` - 1 */
    uint64_t groups;
    const wt_aggregation *aggregations;
    size_t aggregation_count;
    const uint64_t *device_count;
    bool prepare;
    wt_code code; /* its declarations and params */
    uint64_t prepare_from;
} wt_aggregate_args;

/* Bit i is bit i % 8 of byte i / 8, and `count` is in bits. */
typedef struct wt_count_bits_args {
    const void *in;
    uint64_t count;
    uint64_t *out;
    uint64_t first_bit;
    const uint64_t *device_count;
    bool prepare;
    uint64_t prepare_from;
} wt_count_bits_args;

typedef struct wt_bit_indices_args {
    const void *in;
    uint64_t count;
    void *out;        /* the set bits' indices, rising, counted from `first_bit` */
    wt_type out_type; /* WT_U32 or WT_U64 */
    uint64_t *out_count;
    uint64_t first_bit;
    const uint64_t *device_count;
    bool prepare;
    uint64_t prepare_from;
} wt_bit_indices_args;

/* How items are cut into segments. Give one of `offsets`, `length` and `keys`. */
typedef struct wt_segments {
    const void *offsets; /* segment s is items [offsets[s], offsets[s + 1]), */
    wt_type offset_type; /* as WT_I32, WT_U32, WT_I64 or WT_U64, */
    uint64_t count;      /* for so many segments */
    uint64_t length;     /* every segment has so many items; the last may have fewer */
    const void *keys;    /* one per item: a segment is a run of equal keys */
    wt_type key_type;
} wt_segments;

typedef struct wt_reduce_segments_args {
    wt_type type;
    const void *in;
    uint64_t count;
    void *out; /* one value per segment */
    wt_op op;
    wt_type out_type;
    wt_scalar init; /* comes first in every segment */
    wt_segments segments;
    void *out_keys;      /* with keys, optional: each run's key */
    uint64_t *out_count; /* with keys: how many runs there are */
    const uint64_t *device_count;
    bool prepare;
    wt_code code;
    uint64_t inner; /* with `segments.length` L: the items are [outer][L][inner], and the middle axis is reduced */
    const void *validity;
    uint64_t validity_first_bit;
    void *out_indices;  /* for WT_ARGMIN and WT_ARGMAX: counted from each segment's first item, or all ones, */
    wt_type index_type; /* as WT_U32 or WT_U64 */
    double ddof;
    uint64_t prepare_from;
} wt_reduce_segments_args;

typedef struct wt_scan_segments_args {
    wt_type type;
    const void *in;
    uint64_t count;
    void *out; /* may be `in` or the keys, where their elements have its size */
    wt_op op;
    wt_type out_type;
    wt_scalar init;
    wt_segments segments;
    const uint64_t *device_count;
    bool exclusive;
    bool prepare;
    wt_code code;
    uint64_t inner;
    const void *validity;
    uint64_t validity_first_bit;
    uint64_t prepare_from;
} wt_scan_segments_args;

/* A stable sort, in NumPy's order: the two zeros are equal, and every NaN is greater than +inf. Give any outputs. */
typedef struct wt_sort_args {
    wt_type type;
    const void *in;
    uint64_t count;
    void *out;            /* may be `in` */
    wt_type value_type;   /* optional values that move with the keys: their type, */
    size_t value_size;    /* with WT_STRUCT their size, from 1 to 16 bytes, */
    const void *values;   /* one per key, */
    void *out_values;     /* and where they go; may be `values` */
    void *out_indices;    /* where each sorted key came from, counted from its segment's first item, */
    wt_type out_type;     /* as WT_U32 or WT_U64 */
    wt_segments segments; /* optional, by offsets or length: each is sorted by itself */
    const uint64_t *device_count;
    bool descending;
    bool prepare;
    uint64_t prepare_from;
} wt_sort_args;

/* The first `k` items of a descending wt_sort. Give either output, or both. */
typedef struct wt_top_k_args {
    wt_type type;
    const void *in;
    uint64_t count;
    void *out; /* `k` items for each segment */
    uint64_t k;
    void *out_indices;
    wt_type out_type;
    wt_segments segments;
    const uint64_t *device_count;
    bool smallest; /* of an ascending sort instead */
    bool prepare;
    uint64_t prepare_from;
} wt_top_k_args;

#define WT_MAX_RANKS 16

/* The items that an ascending wt_sort would put at some places. */
typedef struct wt_kth_args {
    wt_type type;
    const void *in;
    uint64_t count;
    void *out;            /* `rank_count` items for each segment */
    const int64_t *ranks; /* in host memory: 0 is the least item, and -1 the greatest */
    size_t rank_count;
    wt_segments segments;
    const uint64_t *device_count;
    bool prepare;
    const double *fractions; /* optional, in host memory: each place is floor(fraction * (length - 1)) plus its rank */
    uint64_t prepare_from;
} wt_kth_args;

/* Declares `wt_status NAME(wt_handle *, const NAME_args *)`. It passes the struct's size to the exported NAME_sized,
 * which bindings call, so that structs can gain fields. C++ may pass a reference. */
#ifdef __cplusplus
#define WT_BY_REFERENCE(name)                                                                                          \
    extern "C++" inline wt_status name(wt_handle *handle, const name##_args &args) {                                   \
        return name##_sized(handle, &args, sizeof args);                                                               \
    }
#else
#define WT_BY_REFERENCE(name)
#endif
#define WT_CALL(name)                                                                                                  \
    WT_API wt_status name##_sized(wt_handle *handle, const name##_args *args, size_t size);                            \
    static inline wt_status name(wt_handle *handle, const name##_args *args) {                                         \
        return name##_sized(handle, args, sizeof *args);                                                               \
    }                                                                                                                  \
    WT_BY_REFERENCE(name)

WT_CALL(wt_reduce)
WT_CALL(wt_scan)
WT_CALL(wt_select)
WT_CALL(wt_partition)
WT_CALL(wt_unique)
WT_CALL(wt_histogram)
WT_CALL(wt_count_bits)
WT_CALL(wt_bit_indices)
WT_CALL(wt_reduce_segments)
WT_CALL(wt_scan_segments)
WT_CALL(wt_reduce_arrays)
WT_CALL(wt_sort)
WT_CALL(wt_top_k)
WT_CALL(wt_kth)
WT_CALL(wt_gather)
WT_CALL(wt_aggregate)

#undef WT_CALL
#undef WT_BY_REFERENCE

/* ---- Your own kernels, from a folder with a family.lua. `tune new` writes one. */

typedef struct wt_family wt_family;

/* Reads the folder, and runs its Lua. The family serves any handle and thread, and lasts as long as the process. */
WT_API wt_status wt_load_family(wt_handle *handle, const char *folder, wt_family **family);

/* Make one with the functions below. */
typedef struct wt_argument {
    const char *name;
    const void *array;
    wt_type type;    /* 0 if it is not given; with an array, `length` is then not given either */
    uint64_t length; /* the items that the array has room for, or the start of a range */
    wt_scalar value;
} wt_argument;

/* Its type and length are checked, and the type settles any choice that the family has. */
static inline wt_argument wt_typed_array(const char *name, const void *array, wt_type type, uint64_t length) {
    wt_argument argument = {name, array, type, length, {0, {0}}};
    return argument;
}

static inline wt_argument wt_array(const char *name, const void *array) {
    return wt_typed_array(name, array, 0, 0);
}

/* A size, a constant or a scalar, which must be on the host. */
static inline wt_argument wt_value(const char *name, wt_scalar value) {
    wt_argument argument = {name, NULL, 0, 0, value};
    return argument;
}

/* For wt_prepare_invoke, in place of wt_value: every size from `least`, which is not 0, up to `most`. */
static inline wt_argument wt_range(const char *name, uint64_t least, uint64_t most) {
    wt_argument argument = {name, NULL, 0, least, wt_uint(most)};
    return argument;
}

/* Runs the policy that was tuned for the nearest problem. The arguments may be in any order. */
WT_API wt_status wt_invoke(wt_handle *handle, const wt_family *family, const wt_argument *arguments, size_t count);

/* As `prepare` does for the calls above. */
WT_API wt_status wt_prepare_invoke(wt_handle *handle, const wt_family *family, const wt_argument *arguments,
                                   size_t count);

#ifdef __cplusplus
}
#endif

#endif
