/* A tool that NVTX loads, as it loads Nsight. It prints each range as "DOMAIN DEPTH NAME". */
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>

static int depth;

static const char *create_domain(const char *name) {
    return name;
}

static int push(const char *domain, const nvtxEventAttributes_t *range) {
    fprintf(stderr, "%s %d %s\n", domain, depth, range->message.ascii);
    return depth++;
}

static int pop(void) {
    return --depth;
}

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t find_table) {
    const NvtxExportTableCallbacks *callbacks = find_table(NVTX_ETID_CALLBACKS);
    NvtxFunctionTable table;
    unsigned size;
    if (!callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE2, &table, &size))
        return 0;
    *table[NVTX_CBID_CORE2_DomainCreateA] = (NvtxFunctionPointer)create_domain;
    *table[NVTX_CBID_CORE2_DomainRangePushEx] = (NvtxFunctionPointer)push;
    *table[NVTX_CBID_CORE2_DomainRangePop] = (NvtxFunctionPointer)pop;
    return 1;
}
