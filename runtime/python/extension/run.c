/* Runs a plan of _planning.py's. */
#include "runtime/python/extension/extension.h"

typedef struct place {
    int64_t device;
    CUstream stream;
    wt_handle *handle; /* of the step that does the call's main work */
} place;

/* A step is a function of the tuple of arrays, or a tuple that starts with a bytearray of this. */
typedef struct library_step {
    wt_status (*function)(wt_handle *, const void *, size_t);
    wt_handle *handle; /* NULL for a check that needs no GPU */
    const void *args;
    size_t size, patch_count;
    struct patch {
        uintptr_t *field;
        size_t slot;
        uintptr_t offset;
    } patches[];
} library_step;

/* A step that the library is working on, without the GIL. */
typedef struct run {
    const survey *call;
    PyObject *plan;
    PyThreadState *thread;
    PyObject *buffers; /* NULL, or a list of the arrays that it was lent */
} run;

static _Thread_local run *running;
_Thread_local wt_handle *last_handle;

PyObject *raise_failure(wt_status status, PyObject *step) {
    const char *message = wt_message();
    if (!PyErr_Occurred())
        Py_XDECREF(PyObject_CallMethod(planning, "fail", "iyO", status, message, step));
    return NULL;
}

/* A default stream is that of the current context, which may be another device's, or none in a new thread. */
wt_status enter_device(int64_t device, CUstream stream, wt_context *entered) {
    CUdevice current, wanted;
    entered->pushed = false;
    if (!wt_is_default_stream(stream))
        return WT_OK;
    WT_TRY(wt_open_driver());
    if (wt_cuda.CtxGetDevice(&current) == CUDA_SUCCESS && current == device)
        return WT_OK;
    /* It is retained for good, as the CUDA runtime does. */
    WT_TRY(WT_CUDA(DeviceGet, &wanted, (int)device));
    WT_TRY(WT_CUDA(DevicePrimaryCtxRetain, &entered->handle, wanted));
    WT_TRY(WT_CUDA(CtxPushCurrent, entered->handle));
    entered->pushed = true;
    return WT_OK;
}

static wt_status call_library(const place *at, const library_step *step) {
    wt_context entered;
    WT_TRY(enter_device(at->device, at->stream, &entered));
    wt_set_stream(step->handle, at->stream);
    const wt_status status = step->function(step->handle, step->args, step->size);
    wt_leave_context(&entered);
    return status;
}

PyObject *tuple_of(PyObject *const *items, size_t count) {
    PyObject *tuple = PyTuple_New((Py_ssize_t)count);
    for (size_t k = 0; tuple && k < count; k++)
        PyTuple_SetItem(tuple, (Py_ssize_t)k, Py_NewRef(items[k]));
    return tuple;
}

static PyObject *call_on_arrays(const survey *self, PyObject *function) {
    return PyObject_CallFunction(function, "(N)", tuple_of(self->arrays, self->array_count));
}

static bool run_step(const survey *self, PyObject *plan, const place *at, PyObject *step) {
    if (!PyTuple_CheckExact(step)) {
        PyObject *result = call_on_arrays(self, step);
        Py_XDECREF(result);
        return result;
    }
    const library_step *call = (const library_step *)PyByteArray_AsString(PyTuple_GetItem(step, 0));
    for (const struct patch *each = call->patches; each < call->patches + call->patch_count; each++)
        *each->field = self->addresses[each->slot] + each->offset;
    if (!call->handle)
        return call->function(NULL, call->args, call->size) == WT_OK || raise_failure(WT_BAD_ARGUMENT, step);
    run now = {self, plan, PyEval_SaveThread(), NULL}, *outer = running;
    running = &now;
    const wt_status status = call_library(at, call);
    running = outer;
    PyEval_RestoreThread(now.thread);
    Py_XDECREF(now.buffers);
    return status == WT_OK || raise_failure(status, step);
}

PyObject *tuple_of_numbers(const int64_t *numbers, const int64_t *places, size_t count) {
    PyObject *tuple = PyTuple_New((Py_ssize_t)count);
    for (size_t k = 0; tuple && k < count; k++) {
        PyObject *number = PyLong_FromLongLong(numbers[places ? places[k] : (int64_t)k]);
        if (!number || PyTuple_SetItem(tuple, (Py_ssize_t)k, number))
            Py_CLEAR(tuple);
    }
    return tuple;
}

/* Calls one of Framework.maker's functions. The `numbers` at `places` are a shape and then its strides. */
static PyObject *make_array(const survey *self, PyObject *maker, const int64_t *numbers, const int64_t *places,
                            size_t dimensions, uintptr_t *address) {
    PyObject *shape = tuple_of_numbers(numbers, places, dimensions);
    PyObject *strides = tuple_of_numbers(numbers, places + dimensions, dimensions);
    PyObject *made = shape && strides ? PyObject_CallFunctionObjArgs(maker, shape, strides, NULL) : NULL;
    Py_XDECREF(shape);
    Py_XDECREF(strides);
    layout found;
    if (made && read_layout(self, made, &found))
        *address = found.address;
    else
        Py_CLEAR(made);
    return made;
}

/* A maker is a function, and the bytes of the registers that hold its shape and strides. */
static bool add_made(survey *self, PyObject *maker, const int64_t *registers) {
    const size_t slot = self->array_count;
    if (slot == MOST_ARRAYS)
        return PyErr_Format(PyExc_ValueError, "a call may use at most %d arrays", MOST_ARRAYS);
    PyObject *places = PyTuple_GetItem(maker, 1);
    PyObject *made = make_array(self, PyTuple_GetItem(maker, 0), registers, (const int64_t *)PyBytes_AsString(places),
                                (size_t)PyBytes_Size(places) / (2 * sizeof(int64_t)), &self->addresses[slot]);
    if (made)
        self->arrays[self->array_count++] = made;
    return made;
}

/* An exception, such as the framework's own for a lack of memory, stays set and is the one that the call raises. */
static void *lend(void *Py_UNUSED(user), size_t bytes, void *Py_UNUSED(stream)) {
    run *self = running;
    uintptr_t address = 0;
    PyEval_RestoreThread(self->thread);
    self->buffers = self->buffers ?: PyList_New(0);
    PyObject *lent = !self->buffers
                         ? NULL
                         : make_array(self->call, PyTuple_GetItem(self->plan, PLAN_LENDER),
                                      (const int64_t[]){(int64_t)bytes, 1}, (const int64_t[]){0, 1}, 1, &address);
    if (lent && PyList_Append(self->buffers, lent))
        address = 0;
    Py_XDECREF(lent);
    self->thread = PyEval_SaveThread();
    return wt_pointer(address);
}

/* That needs the GIL, so run_step does it. */
static void take_back(void *Py_UNUSED(user), void *Py_UNUSED(memory), size_t Py_UNUSED(bytes),
                      void *Py_UNUSED(stream)) {}

const wt_allocator framework_lender = {.allocate = lend, .release = take_back};

/* `choice` is a slot, a tuple of slots, or a function of the tuple of arrays. */
static PyObject *picked(const survey *self, PyObject *choice) {
    if (PyLong_CheckExact(choice))
        return Py_NewRef(self->arrays[PyLong_AsSsize_t(choice)]);
    if (!PyTuple_CheckExact(choice))
        return call_on_arrays(self, choice);
    const Py_ssize_t count = PyTuple_Size(choice);
    PyObject *arrays = PyTuple_New(count);
    for (Py_ssize_t k = 0; arrays && k < count; k++)
        PyTuple_SetItem(arrays, k, Py_NewRef(self->arrays[PyLong_AsSsize_t(PyTuple_GetItem(choice, k))]));
    return arrays;
}

/* `mark` is None, or a function and the slots of the caller's arrays that were written. */
static bool mark_written(const survey *self, PyObject *mark) {
    if (mark == Py_None)
        return true;
    PyObject *written = picked(self, PyTuple_GetItem(mark, 1));
    PyObject *result = written ? PyObject_CallFunctionObjArgs(PyTuple_GetItem(mark, 0), written, NULL) : NULL;
    Py_XDECREF(written);
    Py_XDECREF(result);
    return result;
}

static bool run_all(survey *self, PyObject *plan, const int64_t *registers) {
    const place *at = (const place *)PyBytes_AsString(PyTuple_GetItem(plan, PLAN_PLACE));
    PyObject *makers = PyTuple_GetItem(plan, PLAN_MAKERS), *steps = PyTuple_GetItem(plan, PLAN_STEPS);
    for (Py_ssize_t k = 0, count = PyTuple_Size(makers); k < count; k++)
        if (!add_made(self, PyTuple_GetItem(makers, k), registers))
            return false;
    for (Py_ssize_t k = 0, count = PyTuple_Size(steps); k < count; k++)
        if (!run_step(self, plan, at, PyTuple_GetItem(steps, k)))
            return false;
    last_handle = at->handle;
    return mark_written(self, PyTuple_GetItem(plan, PLAN_MARK));
}

PyObject *run_plan(survey *self, PyObject *plan) {
    tape *sizes = tape_of(plan);
    sizes->is_running = true;
    const bool has_run = run_all(self, plan, sizes->registers);
    sizes->is_running = false;
    return has_run ? picked(self, PyTuple_GetItem(plan, PLAN_RESULT)) : NULL;
}
