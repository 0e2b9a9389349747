/* warptune._core, the package's C half. Python plans a call once for each set of types and options. This half finds
 * that plan again, puts the sizes, the numbers and the arrays' addresses into its structs, and calls the library. */
#pragma once

#define Py_LIMITED_API 0x030a0000
#include <Python.h>

#include "runtime/cuda/context.h"
#include "runtime/python/extension/dlpack.h"

enum { MOST_ARRAYS = 256, KEY_BYTES = 8192, MOST_CONSTANTS = 320, MOST_WORDS = 1024, MOST_DIMENSIONS = 64 };

/* How a framework's arrays are read. Framework in _frameworks.py says what the parts are. It lasts for good. */
typedef struct reader {
    const dlpack_table *table;
    PyObject *describe, *stream, *contiguous;
    PyObject *refusing_attribute; /* a descriptor, or NULL */
    descrgetfunc get_attribute;
    PyCFunction refusing_method; /* or NULL */
} reader;

/* The items of a plan, which is a tuple. Plan.finish in _plan.py makes it. */
enum { PLAN_TAPE, PLAN_PLACE, PLAN_MAKERS, PLAN_STEPS, PLAN_MARK, PLAN_RESULT, PLAN_LENDER };

/* What a call's arguments come to: a key, which selects plans, and words, which a plan's tape follows. */
typedef struct survey {
    const reader *reader; /* of the first array that has one */
    bool repeatable;      /* whether the key and the words hold all that a plan depends on */
    long device;
    wt_items *listed; /* the arrays of a {"*": list}, */
    PyObject *held;   /* and a list that keeps them, or their contiguous copies, alive */
    size_t array_count, key_bytes, constant_count, word_count;
    PyObject *arrays[MOST_ARRAYS]; /* owned: those with that reader, each once, and then what the plan adds */
    uintptr_t addresses[MOST_ARRAYS];
    PyObject *constants[MOST_CONSTANTS]; /* the objects whose addresses are in the key */
    int64_t words[MOST_WORDS];           /* each number, and each array's shape and strides */
    char key[KEY_BYTES];
} survey;

/* An array of a framework. */
typedef struct layout {
    uintptr_t address;
    long device;     /* negative on the host */
    uint64_t type;   /* DLPack's numbers for it, or the address of `dtype` */
    PyObject *dtype; /* borrowed from the array, or NULL */
    int64_t unit;    /* the stride of neighbouring items */
    size_t dimensions;
    int64_t sides[2 * MOST_DIMENSIONS]; /* the shape, and then the strides */
} layout;

/* What a planner did with the words, as _tape.py records it. */
typedef struct tape {
    int64_t is_current; /* whether the registers and the plan's structs are those of the words that start them */
    int64_t is_running; /* a finalizer or a signal handler may make a call in the middle of another */
    int64_t *registers;
    size_t operation_count;
    struct operation {
        int64_t code;
        uintptr_t to; /* a register, or for a store an address */
        size_t a, b;
        PyObject *function;
    } operations[];
} tape;

enum {
    WT_TAPE_ADD = 1,
    WT_TAPE_SUB = 2,
    WT_TAPE_MUL = 3,
    WT_TAPE_FLOORDIV = 4,
    WT_TAPE_MOD = 5,
    WT_TAPE_CALL = 6, /* a function of Python's, which gives a word or None */
    WT_TAPE_EQ = 7,   /* the plan serves only words for which these comparisons hold */
    WT_TAPE_NE = 8,
    WT_TAPE_LT = 9,
    WT_TAPE_GE = 10,
    WT_TAPE_STORE = 11 /* the low `b` bytes of register `a` */
};

static inline tape *tape_of(PyObject *plan) {
    return (tape *)PyByteArray_AsString(PyTuple_GetItem(plan, PLAN_TAPE));
}

/* The steps that module.c adds to the calls of the header. */

typedef struct apart_args {
    const char *read;
    const char *read_end;
    const char *written;
    const char *written_end;
    bool may_coincide; /* arrays that start together are left for the library to judge */
} apart_args;

typedef struct wt_invoke_args {
    const wt_family *family;
    const wt_argument *arguments;
    size_t count;
    bool prepare;
} wt_invoke_args;

typedef struct pinned_args {
    const char *policy;
} pinned_args;

typedef struct tuning_args {
    double seconds;
    const char *command;
} tuning_args;

/* _planning.py, once the first call has imported it. */
extern PyObject *planning;

/* Each of these returns false, or NULL, with an exception set. */

/* It must come once, before this_seat. */
bool open_seats(void);

/* What stands for this thread. No other live thread has it. */
void *this_seat(void);

/* Starts `self`, which the caller must end whatever the outcome. */
bool survey_arguments(survey *self, PyObject *const *arguments, Py_ssize_t count, PyObject *scope);
void end_survey(survey *self);

/* What _planning.classify says of the value's type. It is borrowed. If it stands for a reader, that is `found`. */
PyObject *classify(PyObject *value, const reader **found);

PyObject *make_reader(PyObject *module, PyObject *arguments);

/* These take an array that has the survey's reader. */
bool read_layout(const survey *self, PyObject *array, layout *found);

/* Also false, with no exception, for an array that planning will refuse. */
bool read_usable(const survey *self, PyObject *array, layout *found);

/* Fills `listed` from a list or a tuple. Also false, with no exception, unless all are usable and like the first. */
bool read_list(survey *self, PyObject *arrays);

/* The plan for the survey's key and words, brought up to date. Also NULL, with no exception, if none is kept. */
PyObject *kept_plan(const survey *self);
bool keep_plan(const survey *self, PyObject *plan);

PyObject *run_plan(survey *self, PyObject *plan);

PyObject *tuple_of(PyObject *const *items, size_t count);

/* A tuple of `count` numbers; with `places`, of the numbers at those. */
PyObject *tuple_of_numbers(const int64_t *numbers, const int64_t *places, size_t count);

/* Raises the exception for a failed call of the library. `step` may be None. Returns NULL. */
PyObject *raise_failure(wt_status status, PyObject *step);

PyObject *borrow_memory(PyObject *module, PyObject *arguments);

/* Takes buffers from the framework of the plan that this thread is running. */
extern const wt_allocator framework_lender;

/* Makes a default stream mean that of `device`. If this succeeds, wt_leave_context must follow. */
wt_status enter_device(int64_t device, CUstream stream, wt_context *entered);

/* The handle of this thread's last call. */
extern _Thread_local wt_handle *last_handle;
