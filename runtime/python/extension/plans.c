/* Keeps plans, and works their sizes and numbers out again for new words. _tape.py says how. */
#include "runtime/python/extension/extension.h"

#include <sys/param.h>

enum { KEPT_PLANS = 4096, BUCKET_BITS = 12, PLANS_IN_A_BUCKET = 64 };

/* Each is NULL, or a list of pairs of a key and a plan, the newest first. A list never changes. */
static PyObject *buckets[1 << BUCKET_BITS];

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

static bool replay(tape *self, const int64_t *words, size_t count) {
    memcpy(self->registers, words, count * sizeof *words);
    self->is_running = true;
    size_t done = 0;
    while (done < self->operation_count && perform(&self->operations[done], self->registers))
        done++;
    self->is_running = false;
    self->is_current = done == self->operation_count;
    return self->is_current;
}

static PyObject **bucket_of(const survey *self) {
    uint64_t hash = 0, word;
    for (size_t at = 0; at < self->key_bytes; at += sizeof word) {
        memcpy(&word, self->key + MIN(at, self->key_bytes - sizeof word), sizeof word); /* it has a seat's 8 bytes */
        hash = (hash ^ hash >> 32 ^ word) * 0x9e3779b97f4a7c15;
    }
    return &buckets[hash >> (64 - BUCKET_BITS)];
}

/* It is borrowed. Without `may_replay` only a plan that last had these very words serves. */
static PyObject *choose_plan(const survey *self, PyObject *bucket, bool may_replay) {
    for (Py_ssize_t k = 0, count = PyList_Size(bucket); k < count; k++) {
        PyObject *pair = PyList_GetItem(bucket, k), *key = PyTuple_GetItem(pair, 0), *plan = PyTuple_GetItem(pair, 1);
        if ((size_t)Py_SIZE(key) != self->key_bytes || memcmp(PyBytes_AsString(key), self->key, self->key_bytes) != 0)
            continue;
        tape *its = tape_of(plan);
        if (its->is_running)
            continue;
        if (may_replay
                ? replay(its, self->words, self->word_count)
                : its->is_current && !memcmp(its->registers, self->words, self->word_count * sizeof *self->words))
            return plan;
        if (may_replay && PyErr_Occurred())
            break;
    }
    return NULL;
}

PyObject *kept_plan(const survey *self) {
    PyObject *bucket = Py_XNewRef(*bucket_of(self));
    PyObject *plan = bucket ? Py_XNewRef(choose_plan(self, bucket, false) ?: choose_plan(self, bucket, true)) : NULL;
    Py_XDECREF(bucket);
    return plan;
}

bool keep_plan(const survey *self, PyObject *plan) {
    static size_t count;
    if (++count > KEPT_PLANS) {
        count = 1;
        for (size_t k = 0; k < 1 << BUCKET_BITS; k++)
            Py_CLEAR(buckets[k]);
    }
    PyObject *pair = Py_BuildValue("NO", PyBytes_FromStringAndSize(self->key, (Py_ssize_t)self->key_bytes), plan);
    PyObject **bucket = bucket_of(self), *earlier = Py_XNewRef(*bucket);
    PyObject *kept = !pair ? NULL : earlier ? PyList_GetSlice(earlier, 0, PLANS_IN_A_BUCKET - 1) : PyList_New(0);
    const bool is_kept = kept && PyList_Insert(kept, 0, pair) == 0;
    PyObject *dropped = is_kept ? *bucket : kept;
    if (is_kept)
        *bucket = kept;
    Py_XDECREF(dropped);
    Py_XDECREF(earlier);
    Py_XDECREF(pair);
    return is_kept;
}
