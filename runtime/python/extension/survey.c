/* Sorts everything about a call's arguments, but the arrays' addresses, into its key and its words. It judges nothing.
 * _planning.symbolic meets the words in the same order. */
#include "runtime/python/extension/extension.h"

enum { LONGEST_KEYED_TEXT = 1024, DEEPEST = 8 };

static inline void add_bytes(survey *self, const void *bytes, size_t count) {
    if (count > KEY_BYTES - self->key_bytes) {
        self->repeatable = false;
    } else {
        memcpy(self->key + self->key_bytes, bytes, count);
        self->key_bytes += count;
    }
}

static inline void add_tagged(survey *self, char tag, uint64_t number) {
    add_bytes(self, &tag, 1);
    add_bytes(self, &number, sizeof number);
}

static void add_word(survey *self, int64_t word) {
    if (self->word_count < MOST_WORDS)
        self->words[self->word_count++] = word;
    else
        self->repeatable = false;
}

/* For an object that never changes. The plan keeps it alive, so no other takes its address. */
static void add_constant(survey *self, PyObject *value) {
    add_tagged(self, 'c', (uintptr_t)value);
    if (self->constant_count < MOST_CONSTANTS)
        self->constants[self->constant_count++] = value;
    else
        self->repeatable = false;
}

static bool add_integer(survey *self, PyObject *value) {
    int too_large;
    const int64_t number = PyLong_AsLongLongAndOverflow(value, &too_large);
    if (too_large) {
        add_constant(self, value);
    } else {
        add_bytes(self, "i", 1);
        add_word(self, number);
    }
    return number != -1 || !PyErr_Occurred();
}

static bool add_real(survey *self, PyObject *value) {
    const double number = PyFloat_AsDouble(value);
    add_bytes(self, "f", 1);
    add_word(self, wt_real(number).as.integer);
    return number != -1 || !PyErr_Occurred();
}

static bool add_text(survey *self, PyObject *value) {
    Py_ssize_t length;
    const char *text = PyUnicode_AsUTF8AndSize(value, &length);
    if (text && length > LONGEST_KEYED_TEXT) {
        add_constant(self, value);
    } else if (text) {
        add_bytes(self, &(struct { char tag, low, high; }){'s', (char)length, (char)(length >> 8)}, 3);
        add_bytes(self, text, (size_t)length);
    }
    return text;
}

static bool add_array(survey *self, PyObject *array, const reader *its) {
    if (!self->reader) {
        self->reader = its;
        add_tagged(self, 'r', (uintptr_t)its);
    }
    const size_t count = self->array_count;
    for (size_t slot = 0; slot < count; slot++) {
        if (self->arrays[slot] == array) {
            add_tagged(self, '=', slot);
            return true;
        }
    }
    layout found;
    if (its != self->reader || count == MOST_ARRAYS || !read_usable(self, array, &found)) {
        self->repeatable = false;
        return !PyErr_Occurred();
    }
    self->device = found.device;
    self->addresses[count] = found.address;
    add_tagged(self, 'a', (uint64_t)found.device << 40 | found.dimensions << 32 | (found.dtype ? 0 : found.type));
    if (found.dtype)
        add_constant(self, found.dtype);
    for (size_t k = 0; k < 2 * found.dimensions; k++)
        add_word(self, found.sides[k]);
    self->arrays[self->array_count++] = Py_NewRef(array);
    return true;
}

static bool add_value(survey *self, PyObject *value, int depth);

static bool add_items(survey *self, PyObject *tuple, int depth) {
    const Py_ssize_t count = PyTuple_Size(tuple);
    add_tagged(self, '(', (uint64_t)count);
    for (Py_ssize_t k = 0; k < count; k++)
        if (!add_value(self, PyTuple_GetItem(tuple, k), depth + 1))
            return false;
    return true;
}

/* Any number of arrays come to the first of them and two words: their number, and the address of their wt_items. */
static bool add_list(survey *self, PyObject *list) {
    const reader *its;
    PyObject *first = PyList_GetItem(list, 0);
    if (!classify(first, &its) || (its && !add_array(self, first, its)))
        return false;
    if (!its || !self->repeatable || self->held || !read_list(self, list)) {
        self->repeatable = false;
        return !PyErr_Occurred();
    }
    add_bytes(self, "*", 1);
    add_word(self, PyList_Size(self->held));
    add_word(self, (int64_t)(uintptr_t)self->listed);
    return true;
}

static bool add_dictionary(survey *self, PyObject *dictionary, int depth) {
    const Py_ssize_t count = PyDict_Size(dictionary);
    add_tagged(self, '{', (uint64_t)count);
    PyObject *name, *value;
    for (Py_ssize_t place = 0; PyDict_Next(dictionary, &place, &name, &value);) {
        if (!PyUnicode_CheckExact(name))
            self->repeatable = false;
        else if (count == 1 && PyList_CheckExact(value) && PyList_Size(value) &&
                 !PyUnicode_CompareWithASCIIString(name, "*"))
            return add_list(self, value);
        if (!add_value(self, name, depth + 1) || !add_value(self, value, depth + 1))
            return false;
    }
    return true;
}

static bool add_object(survey *self, PyObject *value) {
    const reader *its;
    PyObject *kind = classify(value, &its);
    if (!kind || its)
        return kind && add_array(self, value, its);
    if (kind == Py_False) {
        self->repeatable = false;
        return true;
    }
    add_constant(self, kind == Py_True ? value : (PyObject *)Py_TYPE(value));
    return kind == Py_True || (kind == (PyObject *)&PyLong_Type ? add_integer : add_real)(self, value);
}

static bool add_value(survey *self, PyObject *value, int depth) {
    if (value == Py_None || value == Py_False || value == Py_True) {
        add_bytes(self, value == Py_None ? "n" : value == Py_False ? "0" : "1", 1);
    } else if (depth > DEEPEST) {
        self->repeatable = false;
    } else if (PyUnicode_CheckExact(value)) {
        return add_text(self, value);
    } else if (PyLong_CheckExact(value)) {
        return add_integer(self, value);
    } else if (PyFloat_CheckExact(value)) {
        return add_real(self, value);
    } else if (PyTuple_CheckExact(value)) {
        return add_items(self, value, depth);
    } else if (PyDict_CheckExact(value)) {
        return add_dictionary(self, value, depth);
    } else if (PyList_CheckExact(value)) {
        add_bytes(self, "[", 1);
        PyObject *items = PyList_AsTuple(value);
        const bool added = items && add_items(self, items, depth);
        Py_XDECREF(items);
        return added;
    } else {
        return add_object(self, value);
    }
    return true;
}

static bool add_stream(survey *self) {
    void *stream;
    if (self->reader->table) {
        if (self->reader->table->current_stream(DLPACK_CUDA, (int32_t)self->device, &stream))
            return false;
    } else {
        PyObject *number = PyObject_CallFunction(self->reader->stream, "l", self->device);
        if (!number)
            return false;
        stream = PyLong_AsVoidPtr(number);
        Py_DECREF(number);
    }
    add_bytes(self, (const void *)&stream, sizeof stream);
    return true;
}

/* A plan serves one seat, so its structs can be filled in where they lie. */
bool survey_arguments(survey *self, PyObject *const *arguments, Py_ssize_t count, PyObject *scope) {
    memset(self, 0, offsetof(survey, arrays));
    self->repeatable = true;
    const void *seat = this_seat();
    if (!seat || !add_value(self, scope, 0))
        return false;
    add_bytes(self, (const void *)&seat, sizeof seat);
    for (Py_ssize_t k = 0; k < count; k++)
        if (!add_value(self, arguments[k], 0))
            return false;
    self->repeatable &= self->reader != NULL;
    return !self->repeatable || add_stream(self);
}

void end_survey(survey *self) {
    for (size_t slot = 0; slot < self->array_count; slot++)
        Py_DECREF(self->arrays[slot]);
    Py_XDECREF(self->held);
    free(self->listed);
}
