/* Stream capture and its rules, graphs of one stream's work, and the user objects that they keep alive. */
#include "driver.h"

#include <pthread.h>

struct CUuserObject_st {
    CUhostFn destroy;
    void *data;
    unsigned references;
};

/* An executable graph is a copy of one of these. */
struct CUgraph_st {
    operation_list work;
    CUuserObject *objects; /* an entry per reference */
    size_t object_count;
    unsigned long long capture_id;
    CUstreamCaptureMode mode;
    pthread_t thread;
    bool invalid;
};

static _Thread_local CUstreamCaptureMode thread_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

static CUgraph create_graph(void) {
    CUgraph graph = calloc(1, sizeof *graph);
    TAILQ_INIT(&graph->work);
    counts.graphs++;
    return graph;
}

static void release_object(CUuserObject object, unsigned count) {
    object->references -= count;
    if (object->references)
        return;
    call_unlocked(object->destroy, object->data);
    free(object);
}

static void hold_object(CUgraph graph, CUuserObject object) {
    graph->objects =
        (CUuserObject *)reallocarray((void *)graph->objects, graph->object_count + 1, sizeof(CUuserObject));
    graph->objects[graph->object_count++] = object;
    object->references++;
}

static CUresult destroy_graph(CUgraph graph) {
    REQUIRE(graph, INVALID_VALUE);
    for (operation *work = TAILQ_FIRST(&graph->work), *next; work; work = next) {
        next = TAILQ_NEXT(work, link);
        free(work);
    }
    for (size_t i = 0; i < graph->object_count; i++)
        release_object(graph->objects[i], 1);
    free((void *)graph->objects);
    free(graph);
    counts.graphs--;
    return CUDA_SUCCESS;
}

CUresult capture_operation(CUgraph graph, operation *work) {
    TAILQ_INSERT_TAIL(&graph->work, work, link);
    return graph->invalid ? CUDA_ERROR_STREAM_CAPTURE_INVALIDATED : CUDA_SUCCESS;
}

CUresult invalidate(CUstream stream, CUresult error) {
    stream->capture->invalid = true;
    return error;
}

CUresult refuse_if_capturing(CUstream stream) {
    return stream->capture ? invalidate(stream, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED) : CUDA_SUCCESS;
}

static CUstream blocking_capture_beside(CUstream legacy) {
    for (CUstream stream = first_stream(); legacy->legacy && stream; stream = LIST_NEXT(stream, link))
        if (stream->capture && stream->context == legacy->context && !(stream->flags & CU_STREAM_NON_BLOCKING))
            return stream;
    return NULL;
}

CUresult refuse_legacy_beside_capture(CUstream stream) {
    CUstream capturing = blocking_capture_beside(stream);
    return capturing ? invalidate(capturing, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT) : CUDA_SUCCESS;
}

CUresult refuse_if_context_captures(CUcontext context) {
    for (CUstream stream = first_stream(); stream; stream = LIST_NEXT(stream, link))
        if (stream->context == context)
            TRY(refuse_if_capturing(stream));
    return CUDA_SUCCESS;
}

static bool forbids_unsafe_calls(CUgraph capture) {
    if (pthread_equal(capture->thread, pthread_self()))
        return capture->mode != CU_STREAM_CAPTURE_MODE_RELAXED && thread_mode != CU_STREAM_CAPTURE_MODE_RELAXED;
    return capture->mode == CU_STREAM_CAPTURE_MODE_GLOBAL && thread_mode == CU_STREAM_CAPTURE_MODE_GLOBAL;
}

CUresult refuse_unsafe_call(void) {
    for (CUstream stream = first_stream(); stream; stream = LIST_NEXT(stream, link))
        if (stream->capture && forbids_unsafe_calls(stream->capture))
            return refuse_if_capturing(stream);
    return CUDA_SUCCESS;
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) {
    ENTER(NEEDS_INIT);
    const CUstreamCaptureMode previous = thread_mode;
    thread_mode = *mode;
    *mode = previous;
    return CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode) {
    ENTER_STREAM(stream);
    REQUIRE(!stream->legacy, STREAM_CAPTURE_UNSUPPORTED);
    REQUIRE(!stream->capture, ILLEGAL_STATE);
    stream->capture = create_graph();
    stream->capture->capture_id = new_id();
    stream->capture->mode = mode;
    stream->capture->thread = pthread_self();
    return CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph *graph) {
    ENTER_STREAM(stream);
    CUgraph capture = stream->capture;
    REQUIRE(capture, ILLEGAL_STATE);
    REQUIRE(capture->mode == CU_STREAM_CAPTURE_MODE_RELAXED || pthread_equal(capture->thread, pthread_self()),
            STREAM_CAPTURE_WRONG_THREAD);
    stream->capture = NULL;
    *graph = capture->invalid ? NULL : capture;
    if (*graph)
        return CUDA_SUCCESS;
    destroy_graph(capture);
    return CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
}

static CUresult capture_status(CUstream stream, CUstreamCaptureStatus *status) {
    REQUIRE(!blocking_capture_beside(stream), STREAM_CAPTURE_IMPLICIT);
    *status = !stream->capture           ? CU_STREAM_CAPTURE_STATUS_NONE
              : stream->capture->invalid ? CU_STREAM_CAPTURE_STATUS_INVALIDATED
                                         : CU_STREAM_CAPTURE_STATUS_ACTIVE;
    return CUDA_SUCCESS;
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *status) {
    ENTER_STREAM(stream);
    return capture_status(stream, status);
}

CUresult cuStreamGetCaptureInfo(CUstream stream, CUstreamCaptureStatus *status, cuuint64_t *id, CUgraph *graph,
                                const CUgraphNode **dependencies, const CUgraphEdgeData **edges, size_t *count) {
    ENTER_STREAM(stream);
    (void)dependencies, (void)edges;
    TRY(capture_status(stream, status));
    if (*status != CU_STREAM_CAPTURE_STATUS_ACTIVE)
        return CUDA_SUCCESS;
    if (id)
        *id = stream->capture->capture_id;
    if (graph)
        *graph = stream->capture;
    if (count)
        *count = 0;
    return CUDA_SUCCESS;
}

CUresult cuStreamGetCaptureInfo_v2(CUstream stream, CUstreamCaptureStatus *status, cuuint64_t *id, CUgraph *graph,
                                   const CUgraphNode **dependencies, size_t *count) {
    return cuStreamGetCaptureInfo(stream, status, id, graph, dependencies, NULL, count);
}

CUresult cuGraphCreate(CUgraph *graph, unsigned flags) {
    ENTER(NEEDS_INIT);
    REQUIRE(!flags, INVALID_VALUE);
    *graph = create_graph();
    return CUDA_SUCCESS;
}

/* Takes `work`. Only a chain is modelled, so each node must follow the one before it. */
CUresult add_node(CUgraph graph, const CUgraphNode *dependencies, size_t count, operation *work, CUgraphNode *node) {
    const operation *last = TAILQ_LAST(&graph->work, operation_list);
    work->number = new_id();
    TAILQ_INSERT_TAIL(&graph->work, work, link);
    *node = (CUgraphNode)work;
    REQUIRE(last ? count == 1 && (const operation *)*dependencies == last : count == 0, NOT_SUPPORTED);
    return CUDA_SUCCESS;
}

/* The executable graph's copy of a node. */
operation *find_node(CUgraphExec executable, CUgraphNode node) {
    operation *work = TAILQ_FIRST(&((CUgraph)executable)->work);
    while (work && work->number != ((const operation *)node)->number)
        work = TAILQ_NEXT(work, link);
    return work;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *executable, CUgraph graph, unsigned long long flags) {
    ENTER(NEEDS_CONTEXT);
    (void)flags;
    REQUIRE(graph, INVALID_VALUE);
    CUgraph copy = create_graph();
    for (const operation *work = TAILQ_FIRST(&graph->work); work; work = TAILQ_NEXT(work, link))
        capture_operation(copy, copy_operation(work));
    for (size_t i = 0; i < graph->object_count; i++)
        hold_object(copy, graph->objects[i]);
    *executable = (CUgraphExec)copy;
    return CUDA_SUCCESS;
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream) {
    ENTER_STREAM(stream);
    REQUIRE(executable, INVALID_VALUE);
    TRY(refuse_if_capturing(stream));
    for (const operation *work = TAILQ_FIRST(&((CUgraph)executable)->work); work; work = TAILQ_NEXT(work, link))
        TRY(submit(stream, work->run, work->payload, work->payload_bytes));
    return CUDA_SUCCESS;
}

CUresult cuGraphDestroy(CUgraph graph) {
    ENTER(NEEDS_INIT);
    return destroy_graph(graph);
}

/* If it has user objects, its launches end first, since they keep those alive. */
CUresult cuGraphExecDestroy(CUgraphExec executable) {
    ENTER(NEEDS_INIT);
    if (executable && ((CUgraph)executable)->object_count)
        finish_all();
    return destroy_graph((CUgraph)executable);
}

CUresult cuUserObjectCreate(CUuserObject *object, void *data, CUhostFn destroy, unsigned references, unsigned flags) {
    ENTER(NEEDS_INIT);
    REQUIRE(destroy && references && flags == CU_USER_OBJECT_NO_DESTRUCTOR_SYNC, INVALID_VALUE);
    *object = malloc(sizeof **object);
    **object = (struct CUuserObject_st){destroy, data, references};
    return CUDA_SUCCESS;
}

CUresult cuUserObjectRelease(CUuserObject object, unsigned count) {
    ENTER(NEEDS_INIT);
    REQUIRE(object && count && count <= object->references, INVALID_VALUE);
    release_object(object, count);
    return CUDA_SUCCESS;
}

CUresult cuGraphRetainUserObject(CUgraph graph, CUuserObject object, unsigned count, unsigned flags) {
    ENTER(NEEDS_INIT);
    REQUIRE(graph && object && count, INVALID_VALUE);
    for (unsigned i = 0; i < count; i++)
        hold_object(graph, object);
    if (flags & CU_GRAPH_USER_OBJECT_MOVE)
        object->references -= count;
    return CUDA_SUCCESS;
}
