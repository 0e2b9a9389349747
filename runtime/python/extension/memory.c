/* Working memory where no framework gives any. */
#include "runtime/python/extension/extension.h"

typedef struct working_memory {
    int64_t device;
    CUstream stream;
    CUdeviceptr address;
} working_memory;

static void give_back(PyObject *capsule) {
    working_memory *memory = PyCapsule_GetPointer(capsule, NULL);
    wt_context entered;
    if (memory->address && enter_device(memory->device, memory->stream, &entered) == WT_OK) {
        wt_cuda.MemFreeAsync(memory->address, memory->stream);
        wt_leave_context(&entered);
    }
    free(memory);
}

static wt_status take(working_memory *memory, size_t bytes) {
    wt_context entered;
    WT_TRY(wt_open_driver());
    WT_TRY(enter_device(memory->device, memory->stream, &entered));
    const wt_status status = WT_CUDA(MemAllocAsync, &memory->address, bytes, memory->stream);
    wt_leave_context(&entered);
    return status;
}

PyObject *borrow_memory(PyObject *Py_UNUSED(module), PyObject *arguments) {
    long device;
    unsigned long long stream;
    Py_ssize_t bytes;
    if (!PyArg_ParseTuple(arguments, "lKn", &device, &stream, &bytes))
        return NULL;
    working_memory *memory = malloc(sizeof *memory);
    if (!memory)
        return PyErr_NoMemory();
    PyObject *owner = PyCapsule_New(memory, NULL, give_back);
    if (!owner) {
        free(memory);
        return NULL;
    }
    *memory = (working_memory){device, wt_pointer(stream), 0};
    const wt_status status = bytes ? take(memory, (size_t)bytes) : WT_OK;
    if (status == WT_OK)
        return Py_BuildValue("KN", memory->address, owner);
    Py_DECREF(owner);
    return raise_failure(status, Py_None);
}
