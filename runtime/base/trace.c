#include "runtime/base/trace.h"

#include <nvtx3/nvToolsExt.h>
#include <pthread.h>

void *wt_trace_domain;

static void create_domain(void) {
    wt_trace_domain = nvtxDomainCreateA("warptune");
}

void wt_open_trace(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_domain);
}

void wt_push_range(const char *name) {
    const nvtxEventAttributes_t range = {.version = NVTX_VERSION,
                                         .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                         .messageType = NVTX_MESSAGE_TYPE_ASCII,
                                         .message.ascii = name};
    nvtxDomainRangePushEx(wt_trace_domain, &range);
}

void wt_pop_range(void) {
    nvtxDomainRangePop(wt_trace_domain);
}
