/* Works a plan's sizes and numbers out again for new words. _tape.py says how. */
#include "runtime/python/extension/extension.h"

/* Division rounds down, as Python's does. */
static bool divide(int64_t a, int64_t b, int64_t *quotient, int64_t *remainder) {
    if (b <= 0)
        return false;
    *quotient = a / b - (a % b < 0);
    *remainder = a % b + (a % b < 0 ? b : 0);
    return true;
}

static bool call_back(PyObject *function, int64_t a, int64_t b, int64_t *to) {
    PyObject *word = PyObject_CallFunction(function, "LL", (long long)a, (long long)b);
    const bool is_word = word && word != Py_None;
    if (is_word)
        *to = PyLong_AsLongLong(word);
    Py_XDECREF(word);
    return is_word;
}

static bool perform(const struct operation *each, int64_t *registers) {
    const int64_t a = registers[each->a];
    if (each->code == WT_TAPE_STORE)
        return memcpy(wt_pointer(each->to), &a, each->b);
    int64_t *to = &registers[each->to], b = registers[each->b], unused;
    switch (each->code) {
    case WT_TAPE_ADD:
        return !__builtin_add_overflow(a, b, to);
    case WT_TAPE_SUB:
        return !__builtin_sub_overflow(a, b, to);
    case WT_TAPE_MUL:
        return !__builtin_mul_overflow(a, b, to);
    case WT_TAPE_FLOORDIV:
        return divide(a, b, to, &unused);
    case WT_TAPE_MOD:
        return divide(a, b, &unused, to);
    case WT_TAPE_CALL:
        return call_back(each->function, a, b, to);
    case WT_TAPE_EQ:
        return a == b;
    case WT_TAPE_NE:
        return a != b;
    case WT_TAPE_LT:
        return a < b;
    default:
        return a >= b;
    }
}

bool replay(tape *self, const int64_t *words, size_t count) {
    memcpy(self->registers, words, count * sizeof *words);
    self->is_running = true;
    size_t done = 0;
    while (done < self->operation_count && perform(&self->operations[done], self->registers))
        done++;
    self->is_running = false;
    self->is_current = done == self->operation_count;
    return self->is_current;
}
