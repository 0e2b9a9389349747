/* Launches, with the limits that a GPU puts on them, and occupancy. */
#include "driver.h"

enum { MAX_ARGUMENT_BYTES = 32764, ARGUMENT_ALIGNMENT = 16, PORTABLE_CLUSTER = 8 };

/* The arguments are copied, so a graph keeps them as they were. Only the part in use is queued. */
typedef struct {
    CUfunction function;
    engine_launch launch;
    _Alignas(ARGUMENT_ALIGNMENT) unsigned char arguments[MAX_ARGUMENT_BYTES];
} frozen_launch;

size_t argument_offset(const standin_kernel *kernel, unsigned index) {
    size_t offset = 0;
    for (unsigned i = 0; i < index; i++)
        offset += roundup((size_t)kernel->parameter_bytes[i], ARGUMENT_ALIGNMENT);
    return offset;
}

static CUresult run_launch(const operation *work) {
    const frozen_launch *frozen = (const frozen_launch *)work->payload;
    TRY(check_function(frozen->function)); /* a graph may outlive its module */
    engine_launch launch = frozen->launch;
    for (unsigned i = 0; i < launch.kernel.parameter_count; i++)
        launch.parameters[i] = (void *)(frozen->arguments + argument_offset(&launch.kernel, i));
    const engine_outcome outcome = engine_run(&launch, machine.watchdog);
    REQUIRE(outcome != ENGINE_STUCK, LAUNCH_TIMEOUT);
    REQUIRE(outcome != ENGINE_FAULT, LAUNCH_FAILED);
    return CUDA_SUCCESS;
}

static int blocks_per_sm(CUfunction function, long threads, size_t dynamic_bytes) {
    if (threads < 1 || threads > 1024 || dynamic_bytes > (size_t)function->max_dynamic_bytes)
        return 0;
    const int reserved = device_attribute(CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK);
    const int shared = MAX(1, function->static_bytes + (int)dynamic_bytes + reserved);
    const int by_shared = device_attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR) / shared;
    const int by_threads =
        device_attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR) / (int)roundup(threads, 32);
    return MIN(MIN(by_shared, by_threads), device_attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR));
}

static long resident_blocks(CUfunction function, const CUlaunchConfig *config) {
    const long threads = (long)config->blockDimX * config->blockDimY * config->blockDimZ;
    return (long)blocks_per_sm(function, threads, config->sharedMemBytes) * function->context->sm_count;
}

static CUresult read_attributes(CUfunction function, const CUlaunchConfig *config, engine_launch *launch) {
    launch->cluster = 1;
    for (unsigned i = 0; i < config->numAttrs; i++) {
        const CUlaunchAttribute *attribute = &config->attrs[i];
        REQUIRE(attribute->id != CU_LAUNCH_ATTRIBUTE_COOPERATIVE, NOT_SUPPORTED); /* it would need the whole GPU */
        if (attribute->id != CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
            continue;
        REQUIRE(machine.arch >= 90 && attribute->value.clusterDim.y * attribute->value.clusterDim.z == 1,
                NOT_SUPPORTED);
        launch->cluster = attribute->value.clusterDim.x;
    }
    const unsigned most = function->large_clusters ? ENGINE_MAX_CLUSTER : PORTABLE_CLUSTER;
    REQUIRE(launch->cluster >= 1 && launch->cluster <= most && config->gridDimX % launch->cluster == 0,
            INVALID_CLUSTER_SIZE);
    return CUDA_SUCCESS;
}

static CUresult freeze(const CUlaunchConfig *config, CUfunction function, void **parameters, frozen_launch *frozen) {
    TRY(check_function(function));
    const standin_kernel *kernel = &function->kernel;
    frozen->function = function;
    frozen->launch = (engine_launch){.kernel = *kernel,
                                     .name = function->name,
                                     .grid = {config->gridDimX, config->gridDimY, config->gridDimZ},
                                     .block = {config->blockDimX, config->blockDimY, config->blockDimZ},
                                     .dynamic_bytes = config->sharedMemBytes};
    TRY(read_attributes(function, config, &frozen->launch));

    REQUIRE(config->gridDimY <= UINT16_MAX && config->gridDimZ <= UINT16_MAX, INVALID_VALUE);
    const unsigned long long blocks = (unsigned long long)config->gridDimX * config->gridDimY * config->gridDimZ;
    const unsigned long long room = (unsigned long long)resident_blocks(function, config);
    REQUIRE(frozen->launch.cluster <= (unsigned)machine.most_cluster, INVALID_CLUSTER_SIZE);
    REQUIRE(blocks >= 1 && blocks <= INT32_MAX && room, INVALID_VALUE);

    const size_t argument_bytes = argument_offset(kernel, kernel->parameter_count);
    REQUIRE(argument_bytes <= MAX_ARGUMENT_BYTES && (parameters || !kernel->parameter_count), INVALID_VALUE);
    for (unsigned i = 0; i < kernel->parameter_count; i++)
        memcpy(frozen->arguments + argument_offset(kernel, i), parameters[i], kernel->parameter_bytes[i]);
    return CUDA_SUCCESS;
}

static size_t frozen_bytes(CUfunction function) {
    return offsetof(frozen_launch, arguments) + argument_offset(&function->kernel, function->kernel.parameter_count);
}

static CUresult launch_kernel(const CUlaunchConfig *config, CUfunction function, void **parameters, void **extra) {
    CUstream stream = config->hStream;
    TRY(find_stream(&stream));
    REQUIRE(!extra, NOT_SUPPORTED);
    frozen_launch frozen;
    TRY(freeze(config, function, parameters, &frozen));
    REQUIRE(function->context == stream->context, INVALID_HANDLE);
    TRY(submit(stream, run_launch, &frozen, frozen_bytes(function)));
    counts.launches++;
    return CUDA_SUCCESS;
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function, void **parameters, void **extra) {
    ENTER(NEEDS_INIT);
    return launch_kernel(config, function, parameters, extra);
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                        unsigned block_y, unsigned block_z, unsigned shared_bytes, CUstream stream, void **parameters,
                        void **extra) {
    ENTER(NEEDS_INIT);
    const CUlaunchConfig config = {grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes, stream, NULL, 0};
    return launch_kernel(&config, function, parameters, extra);
}

static CUresult freeze_node(const CUDA_KERNEL_NODE_PARAMS *node, unsigned cluster, frozen_launch *frozen) {
    CUlaunchAttribute attribute = {.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, .value.clusterDim = {cluster, 1, 1}};
    const CUlaunchConfig config = {node->gridDimX,  node->gridDimY,  node->gridDimZ,       node->blockDimX,
                                   node->blockDimY, node->blockDimZ, node->sharedMemBytes, NULL,
                                   &attribute,      cluster > 1};
    REQUIRE(!node->extra, NOT_SUPPORTED);
    return freeze(&config, node->func, node->kernelParams, frozen);
}

CUresult cuGraphAddKernelNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *dependencies, size_t count,
                              const CUDA_KERNEL_NODE_PARAMS *settings) {
    ENTER(NEEDS_CONTEXT);
    frozen_launch frozen;
    TRY(freeze_node(settings, 1, &frozen));
    return add_node(graph, dependencies, count, make_operation(run_launch, &frozen, frozen_bytes(settings->func)),
                    node);
}

CUresult cuGraphKernelNodeSetAttribute(CUgraphNode node, CUkernelNodeAttrID id, const CUkernelNodeAttrValue *value) {
    ENTER(NEEDS_INIT);
    frozen_launch *frozen = (frozen_launch *)((operation *)node)->payload;
    if (id == CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE)
        return CUDA_SUCCESS;
    REQUIRE(id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, INVALID_VALUE);
    const CUlaunchConfig config = {
        .gridDimX = frozen->launch.grid.x, .attrs = &(CUlaunchAttribute){.id = id, .value = *value}, .numAttrs = 1};
    return read_attributes(frozen->function, &config, &frozen->launch);
}

/* A node keeps its kernel here, and so its size. */
CUresult cuGraphExecKernelNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                        const CUDA_KERNEL_NODE_PARAMS *settings) {
    ENTER(NEEDS_INIT);
    operation *work = find_node(executable, node);
    REQUIRE(work, INVALID_VALUE);
    frozen_launch changed, *frozen = (frozen_launch *)work->payload;
    REQUIRE(settings->func == frozen->function, NOT_SUPPORTED);
    TRY(freeze_node(settings, frozen->launch.cluster, &changed));
    memcpy(frozen, &changed, work->payload_bytes);
    return CUDA_SUCCESS;
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction function, int threads, size_t bytes) {
    ENTER(NEEDS_CONTEXT);
    TRY(check_function(function));
    *blocks = blocks_per_sm(function, threads, bytes);
    return CUDA_SUCCESS;
}

/* One cluster of up to STANDIN_CLUSTER blocks fits, although the stand-in has fewer SMs than that takes. */
CUresult cuOccupancyMaxActiveClusters(int *clusters, CUfunction function, const CUlaunchConfig *config) {
    ENTER(NEEDS_CONTEXT);
    TRY(check_function(function));
    engine_launch launch = {0};
    TRY(read_attributes(function, config, &launch));
    const long room = resident_blocks(function, config);
    *clusters = launch.cluster > (unsigned)machine.most_cluster ? 0 : (int)MAX(room > 0, room / launch.cluster);
    return CUDA_SUCCESS;
}
