/* The module's functions, which _core.pyi declares, and the layouts of the header's structs. */
#include "runtime/python/extension/extension.h"

#include "runtime/calls/handle.h"
#include "runtime/calls/ranges.h"
#include "runtime/plan/family.h"

PyObject *planning;
static _Thread_local PyObject *scope; /* NULL for None */

static PyObject *find_plan(const survey *self, PyObject *const *arguments, Py_ssize_t count) {
    PyObject *plan = self->repeatable ? kept_plan(self) : NULL;
    if (plan || PyErr_Occurred())
        return plan;
    PyObject *words = self->repeatable ? tuple_of_numbers(self->words, NULL, self->word_count) : Py_NewRef(Py_None);
    plan = PyObject_CallMethod(planning, "plan", "NNONN", tuple_of(arguments, (size_t)count),
                               tuple_of(self->arrays, self->array_count), scope ?: Py_None, words,
                               tuple_of(self->constants, self->constant_count));
    if (plan && self->repeatable && !keep_plan(self, plan))
        Py_CLEAR(plan);
    return plan;
}

static bool import_planning(void) {
    return planning || (planning = PyImport_ImportModule("warptune._planning"));
}

static PyObject *call(PyObject *Py_UNUSED(module), PyObject *const *arguments, Py_ssize_t count) {
    if (!import_planning())
        return NULL;
    survey self;
    PyObject *plan =
        survey_arguments(&self, arguments, count, scope ?: Py_None) ? find_plan(&self, arguments, count) : NULL;
    PyObject *result = plan ? run_plan(&self, plan) : NULL;
    Py_XDECREF(plan);
    end_survey(&self);
    return result;
}

static PyObject *swap_scope(PyObject *Py_UNUSED(module), PyObject *next) {
    PyObject *last = scope ?: Py_NewRef(Py_None);
    scope = next == Py_None ? NULL : Py_NewRef(next);
    return last;
}

static PyObject *current_scope(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing)) {
    return Py_NewRef(scope ?: Py_None);
}

typedef struct sized_work {
    PyObject *work;
    uint64_t size;
} sized_work;

static wt_status prepare_once(wt_handle *Py_UNUSED(handle), const void *context) {
    const sized_work *self = context;
    PyObject *result = PyObject_CallFunction(self->work, "K", (unsigned long long)self->size);
    Py_XDECREF(result);
    return result ? WT_OK : WT_BAD_ARGUMENT;
}

static PyObject *prepare_range(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *work;
    Py_ssize_t least, greatest, step;
    if (!PyArg_ParseTuple(arguments, "Onnn", &work, &least, &greatest, &step))
        return NULL;
    sized_work self = {work, (uint64_t)greatest};
    const wt_size_range range = {"the size", &self.size, (uint64_t)least, (uint64_t)step};
    return wt_prepare_ranges(NULL, prepare_once, &self, &range, 1) == WT_OK ? Py_NewRef(Py_None) : NULL;
}

static PyObject *policy(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing)) {
    return PyUnicode_FromString(wt_policy(last_handle));
}

static PyObject *seat(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing)) {
    void *mine = this_seat();
    return mine ? PyLong_FromVoidPtr(mine) : NULL;
}

static PyObject *create_handle(PyObject *Py_UNUSED(module), PyObject *arguments) {
    int keeps_stream, has_framework;
    if (!PyArg_ParseTuple(arguments, "pp", &keeps_stream, &has_framework))
        return NULL;
    wt_handle *handle;
    const wt_status status = wt_create(&handle, &(wt_options){.streams_outlive_work = keeps_stream});
    if (status != WT_OK)
        return raise_failure(status, Py_None);
    /* Scratch outlives its call, which the pools of torch.compile's graphs forbid, so it stays the driver's. */
    if (has_framework)
        handle->scratch.lender = framework_lender;
    return PyLong_FromVoidPtr(handle);
}

static PyObject *roles_of(const wt_family *family) {
    PyObject *roles = PyDict_New();
    for (const wt_declared *each = family->arguments; roles && each < family->arguments + family->argument_count;
         each++) {
        PyObject *role = PyUnicode_FromString(each->role == WT_ROLE_INPUT  ? "read"
                                              : wt_is_array(each)          ? "written"
                                              : each->role == WT_ROLE_TYPE ? "type"
                                                                           : "value");
        if (!role || PyDict_SetItemString(roles, each->name, role))
            Py_CLEAR(roles);
        Py_XDECREF(role);
    }
    return roles;
}

static PyObject *load_family(PyObject *Py_UNUSED(module), PyObject *folder) {
    PyObject *bytes;
    if (!import_planning() || !PyUnicode_FSConverter(folder, (void *)&bytes))
        return NULL;
    const char *path = PyBytes_AsString(bytes);
    const wt_family *family;
    PyThreadState *thread = PyEval_SaveThread();
    const wt_status status = wt_open_family(path, &family);
    PyEval_RestoreThread(thread);
    Py_DECREF(bytes);
    if (status != WT_OK)
        return raise_failure(status, Py_None);
    return Py_BuildValue("NssN", PyLong_FromVoidPtr((void *)family), family->name, family->edition, roles_of(family));
}

static PyObject *address_of(PyObject *Py_UNUSED(module), PyObject *bytes) {
    char *start = PyByteArray_Check(bytes) ? PyByteArray_AsString(bytes) : PyBytes_AsString(bytes);
    return start ? PyLong_FromVoidPtr(start) : NULL;
}

static PyObject *device_of(PyObject *Py_UNUSED(module), PyObject *address) {
    const void *pointer = PyLong_AsVoidPtr(address);
    if (PyErr_Occurred())
        return NULL;
    int device = -1;
    wt_status status = wt_open_driver();
    if (status == WT_OK)
        status = WT_CUDA(PointerGetAttributes, 1, &(CUpointer_attribute){CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL},
                         &(void *){&device}, wt_address(pointer));
    return status == WT_OK ? PyLong_FromLong(device) : raise_failure(status, Py_None);
}

/* The capsule keeps its name, and so still owns the tensor. */
static PyObject *open_capsule(PyObject *Py_UNUSED(module), PyObject *capsule) {
    const dlpack_versioned *versioned =
        PyCapsule_IsValid(capsule, "dltensor_versioned") ? PyCapsule_GetPointer(capsule, "dltensor_versioned") : NULL;
    if (versioned && versioned->major != 1)
        return PyErr_Format(PyExc_BufferError, "DLPack %u is not known", versioned->major);
    const dlpack_tensor *tensor = versioned ? &versioned->tensor : PyCapsule_GetPointer(capsule, "dltensor");
    if (!tensor)
        return NULL;
    return Py_BuildValue("K(iii)NNN", (unsigned long long)(uintptr_t)tensor->data + tensor->byte_offset,
                         tensor->type_code, tensor->type_bits, tensor->type_lanes,
                         tuple_of_numbers(tensor->shape, NULL, (size_t)tensor->dimensions),
                         tuple_of_numbers(tensor->strides, NULL, tensor->strides ? (size_t)tensor->dimensions : 0),
                         PyBool_FromLong(versioned && versioned->flags & DLPACK_READ_ONLY));
}

/* A step of the package's own. The library cannot see how far an array in `params` reaches, nor one whose length
 * depends on the data. */
static wt_status check_apart(wt_handle *Py_UNUSED(handle), const apart_args *args, size_t Py_UNUSED(size)) {
    const bool overlap = args->read < args->written_end && args->written < args->read_end &&
                         !(args->may_coincide && args->read == args->written);
    return overlap ? wt_fail(WT_BAD_ARGUMENT, "written overlaps read") : WT_OK;
}

static wt_status invoke(wt_handle *handle, const wt_invoke_args *args, size_t Py_UNUSED(size)) {
    return (args->prepare ? wt_prepare_invoke : wt_invoke)(handle, args->family, args->arguments, args->count);
}

static wt_status pin(wt_handle *handle, const pinned_args *args, size_t Py_UNUSED(size)) {
    return wt_pin_policy(handle, args->policy);
}

static wt_status tune(wt_handle *handle, const tuning_args *args, size_t Py_UNUSED(size)) {
    return wt_tune_next_call(handle, args->seconds, args->command);
}

/* Rows of a group, a name in it, a number and a C type. The build makes header.inc from warptune.h. */
static PyObject *header(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing)) {
#define FIELD(owner, name, type) {#owner, #name, offsetof(owner, name), type},
#define STRUCT(name) {"size", #name, sizeof(name), ""},
#define CONSTANT(name) {"constant", #name, name, ""},
#define FUNCTION(name, function) {"function", #name, (uintptr_t)function, ""},
    static const struct {
        const char *group, *name;
        unsigned long long number;
        const char *type;
    } rows[] = {
#include "python/header.inc"
        FUNCTION(apart, check_apart) FUNCTION(wt_invoke, invoke) FUNCTION(pinned, pin) FUNCTION(tuning, tune)};
    PyObject *list = PyList_New(sizeof rows / sizeof *rows);
    for (size_t k = 0; list && k < sizeof rows / sizeof *rows; k++) {
        PyObject *row = Py_BuildValue("ssKs", rows[k].group, rows[k].name, rows[k].number, rows[k].type);
        if (!row || PyList_SetItem(list, (Py_ssize_t)k, row))
            Py_CLEAR(list);
    }
    return list;
}

static PyMethodDef functions[] = {
    {"call", (PyCFunction)(void (*)(void))call, METH_FASTCALL, NULL},
    {"swap_scope", swap_scope, METH_O, NULL},
    {"scope", current_scope, METH_NOARGS, NULL},
    {"prepare_range", prepare_range, METH_VARARGS, NULL},
    {"policy", policy, METH_NOARGS, NULL},
    {"seat", seat, METH_NOARGS, NULL},
    {"make_reader", make_reader, METH_VARARGS, NULL},
    {"create_handle", create_handle, METH_VARARGS, NULL},
    {"load_family", load_family, METH_O, NULL},
    {"borrow_memory", borrow_memory, METH_VARARGS, NULL},
    {"address_of", address_of, METH_O, NULL},
    {"device_of", device_of, METH_O, NULL},
    {"open_capsule", open_capsule, METH_O, NULL},
    {"header", header, METH_NOARGS, NULL},
    {0},
};

PyMODINIT_FUNC PyInit__core(void) { // NOLINT(bugprone-reserved-identifier): Python names it
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "warptune._core", .m_size = -1,
                                     .m_methods = functions};
    static bool is_open;
    is_open = is_open || open_seats();
    PyObject *module = is_open ? PyModule_Create(&definition) : NULL;
    if (module && PyModule_AddStringConstant(module, "version", wt_version()))
        Py_CLEAR(module);
    return module;
}
