#include "runtime/plan/launch.h"

#include <inttypes.h>
#include <sys/param.h>

static void set_attributes(wt_step *step) {
    CUlaunchAttribute *next = step->config.attrs = step->attributes;
    if (step->cluster > 1) {
        *next++ = (CUlaunchAttribute){.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
                                      .value.clusterDim = {(unsigned)step->cluster, 1, 1}};
        /* Otherwise a cluster waits for as many free SMs, side by side, as it has blocks. */
        *next++ =
            (CUlaunchAttribute){.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE,
                                .value.clusterSchedulingPolicyPreference = CU_CLUSTER_SCHEDULING_POLICY_LOAD_BALANCING};
    }
    if (step->dependent)
        *next++ = (CUlaunchAttribute){.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                                      .value.programmaticStreamSerializationAllowed = 1};
    step->config.numAttrs = (unsigned)(next - step->attributes);
}

/* The driver copies as many bytes as the kernel declares, whatever it is given. The compiler has checked the number of
 * a folder's kernel's parameters. */
static wt_status match_parameters(wt_step *step) {
    for (size_t k = 0; k < step->parameter_count; k++) {
        size_t offset, bytes = 0;
        WT_TRY(WT_CUDA(FuncGetParamInfo, step->function, k, &offset, &bytes));
        wt_parameter *parameter = &step->parameters[k];
        const size_t passed = parameter->from == WT_FROM_AMOUNT && bytes != 8 ? 4 : parameter->bytes ?: bytes;
        if (passed != bytes)
            return wt_fail(WT_BAD_ARGUMENT, "parameter %zu of the kernel %s has %zu bytes, and is passed %zu", k + 1,
                           step->kernel, bytes, passed);
        parameter->bytes = bytes;
    }
    return WT_OK;
}

/* How many of the step's blocks the device holds at once. Policies that share a kernel may differ in their launch, so
 * it is first allowed all that the device has. */
static wt_status resident_blocks(const wt_step *step, const wt_device *device, int64_t *blocks) {
    CUlaunchConfig config = step->config;
    int static_bytes, per_sm = 0;
    WT_TRY(WT_CUDA(FuncGetAttribute, &static_bytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, step->function));
    WT_TRY(WT_CUDA(FuncSetAttribute, step->function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                   device->shared_bytes - static_bytes));
    if (device->arch >= 90)
        WT_TRY(WT_CUDA(FuncSetAttribute, step->function, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1));
    if (static_bytes + (int64_t)config.sharedMemBytes <= device->shared_bytes)
        WT_TRY(WT_CUDA(OccupancyMaxActiveBlocksPerMultiprocessor, &per_sm, step->function,
                       (int)(config.blockDimX * config.blockDimY * config.blockDimZ), config.sharedMemBytes));
    *blocks = (int64_t)per_sm * device->sm_count;
    if (step->cluster == 1 || *blocks == 0)
        return WT_OK;

    int clusters = 0;
    config.gridDimX = (unsigned)step->cluster;
    config.numAttrs -= step->dependent;
    const CUresult result = wt_cuda.OccupancyMaxActiveClusters(&clusters, step->function, &config);
    if (result != CUDA_ERROR_INVALID_CLUSTER_SIZE)
        WT_TRY(wt_driver_status(result, "cuOccupancyMaxActiveClusters"));
    *blocks = MIN(*blocks, clusters * step->cluster);
    return WT_OK;
}

static wt_status prepare_step(wt_step *step, CUmodule module, const wt_device *device) {
    const CUresult result = wt_cuda.ModuleGetFunction(&step->function, module, step->kernel);
    if (result == CUDA_ERROR_NOT_FOUND)
        return wt_fail(WT_BAD_ARGUMENT, "the source has no kernel %s that is declared extern \"C\" __global__",
                       step->kernel);
    WT_TRY(wt_driver_status(result, "cuModuleGetFunction"));
    WT_TRY(match_parameters(step));
    set_attributes(step);
    int64_t resident;
    WT_TRY(resident_blocks(step, device, &resident));
    if (resident == 0)
        return wt_fail(WT_BAD_ARGUMENT, "the policy's blocks do not fit on %s", device->name);
    if (step->persistent)
        step->most_blocks = MAX(resident / step->persistent, 1) * step->persistent;
    return WT_OK;
}

wt_status wt_prepare_steps(wt_schedule *schedule, CUmodule module, const wt_device *device) {
    for (wt_step *step = schedule->steps; step < schedule->steps + schedule->step_count; step++) {
        const wt_status status = *step->kernel ? prepare_step(step, module, device) : WT_OK;
        if (status != WT_OK)
            return wt_fail(status, "%s%s", step->written_at, wt_message());
    }
    return WT_OK;
}

static wt_status reserve_stack(CUfunction function) {
    int bytes;
    size_t reserved;
    WT_TRY(WT_CUDA(FuncGetAttribute, &bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, function));
    WT_TRY(WT_CUDA(CtxGetLimit, &reserved, CU_LIMIT_STACK_SIZE));
    return (size_t)bytes > reserved ? WT_CUDA(CtxSetLimit, CU_LIMIT_STACK_SIZE, (size_t)bytes) : WT_OK;
}

WT_SELDOM wt_status wt_reserve_stacks(const wt_schedule *schedule) {
    CUstreamCaptureMode mode;
    WT_TRY(wt_relax_capture(&mode));
    wt_status status = WT_OK;
    for (size_t k = 0; k < schedule->step_count && status == WT_OK; k++)
        if (schedule->steps[k].function)
            status = reserve_stack(schedule->steps[k].function);
    wt_restore_capture(mode);
    return status;
}

WT_SELDOM static wt_status check_step(const wt_step *step, int64_t x, const int64_t *values) {
    const int64_t y = wt_operand_value(step->grid[1], values), z = wt_operand_value(step->grid[2], values);
    if ((uint64_t)x > INT32_MAX || (uint64_t)(y | z) > WT_MAX_GRID_ROWS)
        return wt_fail(WT_BAD_ARGUMENT,
                       "%sthe count is too large: it needs %" PRId64 " by %" PRId64 " by %" PRId64
                       " blocks, and a grid may have 2^31 - 1 by 65535 by 65535",
                       step->written_at, x, y, z);
    for (size_t k = 0; k < step->parameter_count; k++) {
        const int64_t amount = wt_operand_value(step->parameters[k].amount, values);
        if (step->parameters[k].bytes == 4 && amount != (int32_t)amount)
            return wt_fail(WT_BAD_ARGUMENT, "%sparameter %zu of the kernel %s has 4 bytes, too few for %" PRId64,
                           step->written_at, k + 1, step->kernel, amount);
    }
    return WT_OK;
}

static wt_status size_step(const wt_step *step, const int64_t *values, unsigned *blocks) {
    const int64_t x = MIN(wt_operand_value(step->grid[0], values), step->most_blocks);
    *blocks = (unsigned)x;
    return WT_RARELY(!step->is_plain || (uint64_t)x > INT32_MAX) ? check_step(step, x, values) : WT_OK;
}

/* What most plans lack. */
WT_SELDOM static wt_status size_the_rest(const wt_schedule *schedule, wt_launch *launch) {
    for (size_t k = 1; k < schedule->step_count; k++)
        WT_TRY(size_step(&schedule->steps[k], launch->values, &launch->blocks[k]));
    launch->buffers = NULL;
    for (size_t k = 0; k < schedule->buffer_count; k++) {
        const int64_t bytes = wt_operand_value(schedule->buffers[k], launch->values);
        if (bytes < 0)
            return wt_fail(WT_BAD_ARGUMENT, "at these sizes a buffer has %" PRId64 " bytes", bytes);
        launch->buffer_starts[k] = roundup(launch->buffer_bytes, WT_BUFFER_ALIGNMENT);
        launch->buffer_bytes = launch->buffer_starts[k] + (size_t)bytes;
    }
    return WT_OK;
}

wt_status wt_size_launch(const wt_schedule *schedule, wt_launch *launch) {
    if (WT_RARELY(!wt_work_out(schedule->operations, schedule->operation_count, launch->values)))
        return wt_fail(WT_BAD_ARGUMENT, "at these sizes a grid or a buffer is too large, or divides by 0");
    WT_TRY(size_step(schedule->steps, launch->values, launch->blocks));
    if (schedule->has_scratch)
#pragma GCC unroll 3
        for (size_t region = 0; region < WT_REGION_COUNT; region++)
            launch->scratch_bytes[region] = (size_t)wt_operand_value(schedule->scratch[region], launch->values);
    launch->buffer_bytes = 0;
    return WT_RARELY(schedule->step_count + schedule->buffer_count > 1) ? size_the_rest(schedule, launch) : WT_OK;
}

bool wt_step_has_blocks(const wt_schedule *schedule, size_t index, const wt_launch *launch) {
    const wt_step *step = &schedule->steps[index];
    return launch->blocks[index] && (step->is_plain || (wt_operand_value(step->grid[1], launch->values) &&
                                                        wt_operand_value(step->grid[2], launch->values)));
}

/* A kernel with a 4-byte parameter reads the first bytes of its word. */
void wt_bind_step(const wt_schedule *schedule, size_t index, const wt_launch *launch, wt_bound_step *bound) {
    const wt_step *step = &schedule->steps[index];
    bound->grid[0] = launch->blocks[index];
    bound->grid[1] = (unsigned)wt_operand_value(step->grid[1], launch->values);
    bound->grid[2] = (unsigned)wt_operand_value(step->grid[2], launch->values);
    for (size_t k = 0; k < step->parameter_count; k++) {
        const wt_parameter *parameter = &step->parameters[k];
        bound->words[k] = parameter->from == WT_FROM_BUFFER
                              ? (int64_t)((uintptr_t)launch->buffers + launch->buffer_starts[parameter->index])
                              : wt_operand_value(parameter->amount, launch->values);
        bound->parameters[k] =
            parameter->from == WT_FROM_ARGUMENT ? launch->arguments[parameter->index] : &bound->words[k];
    }
}

wt_status wt_launch_step(const wt_schedule *schedule, size_t index, const wt_launch *launch, CUstream stream) {
    const wt_step *step = &schedule->steps[index];
    if (WT_RARELY(!wt_step_has_blocks(schedule, index, launch)))
        return WT_OK;
    wt_bound_step bound;
    wt_bind_step(schedule, index, launch, &bound);
    CUlaunchConfig config = step->config;
    config.gridDimX = bound.grid[0];
    config.gridDimY = bound.grid[1];
    config.gridDimZ = bound.grid[2];
    config.numAttrs -= launch->waits & step->dependent; /* that attribute is the last */
    config.hStream = stream;
    return WT_CUDA(LaunchKernelEx, &config, step->function, bound.parameters, NULL);
}
