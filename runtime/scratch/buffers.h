/* Memory for one call's buffers, at its true size and not zeroed. The caller holds the handle's lock. */
#pragma once

#include "runtime/scratch/scratch.h"

/* From the scratch's lender, or else from its pool on the current device, in stream order. A captured call's
 * belongs to its graph. */
wt_status wt_take_buffers(wt_scratch *scratch, const wt_context *context, CUstream stream, size_t bytes, char **memory);

/* Follows the call's last step. */
wt_status wt_return_buffers(wt_scratch *scratch, const wt_context *context, CUstream stream, size_t bytes,
                            char *memory);

/* Does not wait: the driver frees a pool once its work has ended. */
void wt_release_pools(wt_scratch *scratch);
