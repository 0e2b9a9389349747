/* Copies and fills. The forms without a stream use the legacy one. */
#include "driver.h"

typedef struct {
    unsigned char *to;
    const void *from; /* NULL for a fill */
    size_t bytes, pattern_bytes;
    unsigned pattern;
} transfer;

static CUresult run_transfer(const operation *work) {
    const transfer *job = (const transfer *)work->payload;
    if (job->from)
        memmove(job->to, job->from, job->bytes);
    else if (job->pattern_bytes == 1)
        memset(job->to, (int)job->pattern, job->bytes);
    else
        for (size_t done = 0; done < job->bytes; done += job->pattern_bytes)
            memcpy(job->to + done, &job->pattern, job->pattern_bytes);
    return CUDA_SUCCESS;
}

typedef enum { TO_DEVICE = 1, FROM_DEVICE = 2, WAITS = 4 } copy_flags;

/* A copy with pageable memory at one end is over when the call returns, whichever form it has. */
static CUresult copy(void *to, const void *from, size_t bytes, CUstream stream, unsigned flags) {
    if (!bytes)
        return stream->context->fault;
    const bool to_known = standin_is_global(to, bytes), from_known = standin_is_global(from, bytes);
    REQUIRE(to && from && (to_known || !(flags & TO_DEVICE)) && (from_known || !(flags & FROM_DEVICE)), INVALID_VALUE);
    TRY(submit(stream, run_transfer, &(transfer){.to = to, .from = from, .bytes = bytes}, sizeof(transfer)));
    return flags & WAITS || (!stream->capture && !(to_known && from_known)) ? finish_stream(stream) : CUDA_SUCCESS;
}

#define COPY(name, To, From, flags, waits)                                                                             \
    CUresult name(To to, From from, size_t bytes) {                                                                    \
        CUstream stream = NULL;                                                                                        \
        ENTER_STREAM(stream);                                                                                          \
        return copy(host_pointer((CUdeviceptr)to), host_pointer((CUdeviceptr)from), bytes, stream, (flags) | (waits)); \
    }                                                                                                                  \
    CUresult name##Async(To to, From from, size_t bytes, CUstream stream) {                                            \
        ENTER_STREAM(stream);                                                                                          \
        return copy(host_pointer((CUdeviceptr)to), host_pointer((CUdeviceptr)from), bytes, stream, flags);             \
    }
COPY(cuMemcpy, CUdeviceptr, CUdeviceptr, 0, WAITS)
COPY(cuMemcpyHtoD, CUdeviceptr, const void *, TO_DEVICE, WAITS)
COPY(cuMemcpyDtoH, void *, CUdeviceptr, FROM_DEVICE, WAITS)
COPY(cuMemcpyDtoD, CUdeviceptr, CUdeviceptr, TO_DEVICE | FROM_DEVICE, 0)

static CUresult fill(CUdeviceptr address, unsigned pattern, size_t pattern_bytes, size_t count, CUstream stream) {
    const transfer job = {host_pointer(address), NULL, count * pattern_bytes, pattern_bytes, pattern};
    if (!count)
        return stream->context->fault;
    REQUIRE(address % pattern_bytes == 0 && standin_is_global(job.to, job.bytes), INVALID_VALUE);
    return submit(stream, run_transfer, &job, sizeof job);
}

#define FILL(name, T)                                                                                                  \
    CUresult name(CUdeviceptr address, T pattern, size_t count) {                                                      \
        CUstream stream = NULL;                                                                                        \
        ENTER_STREAM(stream);                                                                                          \
        return fill(address, pattern, sizeof pattern, count, stream);                                                  \
    }                                                                                                                  \
    CUresult name##Async(CUdeviceptr address, T pattern, size_t count, CUstream stream) {                              \
        ENTER_STREAM(stream);                                                                                          \
        return fill(address, pattern, sizeof pattern, count, stream);                                                  \
    }
FILL(cuMemsetD8, unsigned char)
FILL(cuMemsetD16, unsigned short)
FILL(cuMemsetD32, unsigned)
