/* Reads a framework's arrays without running Python. */
#include "runtime/python/extension/extension.h"

/* The items of what a reader's `describe` gives. */
enum { ADDRESS, DEVICE, DTYPE, UNIT, SHAPE, STRIDES };

static PyObject *call_with(PyObject *function, PyObject *argument) {
    return PyObject_CallFunctionObjArgs(function, argument, NULL);
}

static bool has_room(size_t dimensions) {
    return dimensions <= MOST_DIMENSIONS ||
           PyErr_Format(PyExc_ValueError, "an array has over %d axes", MOST_DIMENSIONS);
}

static bool by_table(const dlpack_table *table, PyObject *array, layout *found) {
    dlpack_tensor tensor;
    if (table->view(array, &tensor) || !has_room((size_t)tensor.dimensions))
        return false;
    found->address = (uintptr_t)tensor.data + tensor.byte_offset;
    found->device = tensor.device_type == DLPACK_CUDA ? tensor.device : -1;
    found->type = (uint64_t)tensor.type_lanes << 16 | (uint64_t)tensor.type_bits << 8 | tensor.type_code;
    found->dtype = NULL;
    found->unit = 1;
    found->dimensions = (size_t)tensor.dimensions;
    for (size_t k = 0; k < found->dimensions; k++) {
        found->sides[k] = tensor.shape[k];
        found->sides[found->dimensions + k] = tensor.strides[k];
    }
    return true;
}

static bool from_description(PyObject *description, layout *found) {
    PyObject *shape = PyTuple_GetItem(description, SHAPE), *strides = PyTuple_GetItem(description, STRIDES);
    found->address = (uintptr_t)PyLong_AsVoidPtr(PyTuple_GetItem(description, ADDRESS));
    found->device = PyLong_AsLong(PyTuple_GetItem(description, DEVICE));
    found->dtype = PyTuple_GetItem(description, DTYPE);
    found->type = (uintptr_t)found->dtype;
    found->unit = PyLong_AsLong(PyTuple_GetItem(description, UNIT));
    found->dimensions = (size_t)PyTuple_Size(shape);
    if (!has_room(found->dimensions))
        return false;
    for (size_t k = 0; k < found->dimensions; k++) {
        found->sides[k] = PyLong_AsLongLong(PyTuple_GetItem(shape, (Py_ssize_t)k));
        found->sides[found->dimensions + k] = PyLong_AsLongLong(PyTuple_GetItem(strides, (Py_ssize_t)k));
    }
    return true;
}

bool read_layout(const survey *self, PyObject *array, layout *found) {
    if (self->reader->table)
        return by_table(self->reader->table, array, found);
    PyObject *description = call_with(self->reader->describe, array);
    const bool is_read = description && from_description(description, found);
    Py_XDECREF(description);
    return is_read;
}

/* Takes the reference to `answer`, which may be NULL. */
static bool is_false(PyObject *answer) {
    Py_XDECREF(answer);
    return answer == Py_False;
}

bool read_usable(const survey *self, PyObject *array, layout *found) {
    if (!read_layout(self, array, found)) {
        if (PyErr_ExceptionMatches(PyExc_Exception)) /* such as a sparse tensor's */
            PyErr_Clear();
        return false;
    }
    const reader *how = self->reader;
    return found->device >= 0 &&
           (!how->refusing_attribute || is_false(how->get_attribute(how->refusing_attribute, array, NULL))) &&
           (!how->refusing_method || is_false(how->refusing_method(array, NULL)));
}

/* Gives the array's items, and whether they lie in C order. */
static bool count_items(const layout *array, wt_items *items) {
    bool is_contiguous = true;
    int64_t count = 1;
    for (size_t k = array->dimensions; k--; count *= array->sides[k])
        is_contiguous &= array->sides[k] == 1 || array->sides[array->dimensions + k] == count * array->unit;
    *items = (wt_items){wt_pointer(array->address), (uint64_t)count};
    return is_contiguous || !count;
}

static bool copy_listed(survey *self, Py_ssize_t k) {
    layout found;
    PyObject *copy = call_with(self->reader->contiguous, PyList_GetItem(self->held, k));
    if (!copy || PyList_SetItem(self->held, k, copy) || !read_layout(self, copy, &found))
        return false;
    count_items(&found, &self->listed[k]);
    return true;
}

bool read_list(survey *self, PyObject *arrays) {
    self->held = PySequence_List(arrays);
    if (!self->held)
        return false;
    const Py_ssize_t count = PyList_Size(self->held);
    self->listed = malloc((size_t)count * sizeof *self->listed);
    if (!self->listed)
        return PyErr_NoMemory();
    layout first, found;
    const reader *its;
    if (!read_usable(self, PyList_GetItem(self->held, 0), &first))
        return false;
    for (Py_ssize_t k = 0; k < count; k++) {
        PyObject *array = PyList_GetItem(self->held, k);
        if (!classify(array, &its) || its != self->reader || !read_usable(self, array, &found) ||
            found.device != first.device || found.type != first.type ||
            !(count_items(&found, &self->listed[k]) || copy_listed(self, k)))
            return false;
    }
    return true;
}

PyObject *classify(PyObject *value, const reader **found) {
    static PyObject *known, *last_type, *last_kind;
    static const reader *last_reader;
    PyObject *type = (PyObject *)Py_TYPE(value);
    if (type != last_type) {
        if (!known && !(known = PyDict_New()))
            return NULL;
        PyObject *kind = PyDict_GetItemWithError(known, type);
        if (!kind) {
            PyObject *made = PyErr_Occurred() ? NULL : PyObject_CallMethod(planning, "classify", "(O)", type);
            kind = made && PyDict_SetItem(known, type, made) == 0 ? made : NULL;
            Py_XDECREF(made);
        }
        if (!kind)
            return NULL;
        last_type = type;
        last_kind = kind;
        last_reader = PyCapsule_CheckExact(kind) ? PyCapsule_GetPointer(kind, NULL) : NULL;
    }
    *found = last_reader;
    return last_kind;
}

PyObject *make_reader(PyObject *Py_UNUSED(module), PyObject *arguments) {
    reader how = {0};
    PyObject *table, *attribute, *method;
    if (!PyArg_ParseTuple(arguments, "OOOOOO", &table, &how.describe, &how.stream, &how.contiguous, &attribute,
                          &method))
        return NULL;
    if (table != Py_None && !(how.table = PyCapsule_GetPointer(table, "dlpack_exchange_api")))
        return NULL;
    if (attribute != Py_None) {
        how.refusing_attribute = attribute;
        how.get_attribute = (descrgetfunc)PyType_GetSlot(Py_TYPE(attribute), Py_tp_descr_get);
    }
    if (method != Py_None && PyCFunction_Check(method) && PyCFunction_GetFlags(method) == METH_NOARGS)
        how.refusing_method = PyCFunction_GetFunction(method);
    if ((attribute != Py_None && !how.get_attribute) || (method != Py_None && !how.refusing_method))
        return PyErr_Format(PyExc_TypeError, "this version of the framework has arrays that warptune cannot read");
    reader *kept = malloc(sizeof *kept);
    if (!kept)
        return PyErr_NoMemory();
    *kept = how;
    Py_INCREF(arguments);
    return PyCapsule_New(kept, NULL, NULL);
}
