/*
 * The tables that NCCL and RCCL look up, v6 to v12. Their functions differ in a few parameters, which are evened out
 * here, and all lead to Java. A function that is the same as in the version before keeps that one's name.
 */
#include "calls.h"

enum { SUCCESS = 0, SYSTEM_ERROR = 2, INTERNAL_ERROR = 3, LOG_WARN = 2 };

#define CALL(function, ...) (java.function ? java.function(__VA_ARGS__) : INTERNAL_ERROR)

static int init(int version, logger_t *logger, void **context) {
    const char *trouble = calls_bind();
    if (context) {
        *context = NULL;
    }
    if (trouble && logger) {
        logger(LOG_WARN, ~0UL, "ringway", 0, "NET/Ringway: init: %s", trouble);
    }
    return trouble ? SYSTEM_ERROR : java.init(version, logger, context);
}

#define INIT(version, context, ...)               \
    static int init_v##version(__VA_ARGS__) {     \
        return init(version, logger, context);    \
    }

INIT(6, NULL, logger_t *logger)
INIT(9, NULL, logger_t *logger)
INIT(10, NULL, logger_t *logger, void *profiler)
INIT(11, context, void **context, uint64_t communicator, void *config, logger_t *logger, void *profiler)
INIT(12, context, void **context, uint64_t communicator, void *config, logger_t *logger, void *profiler)

static int devices(int *count) {
    return CALL(devices, count);
}

#define PROPERTIES(version)                                              \
    static int get_properties_v##version(int device, void *properties) { \
        return CALL(get_properties, version, device, properties);        \
    }

PROPERTIES(6)
PROPERTIES(7)
PROPERTIES(8)
PROPERTIES(9)
PROPERTIES(11)
PROPERTIES(12)

static int make_virtual_device(int *index, void *members) {
    return CALL(make_virtual_device, index, members);
}

static int listen_v6(int device, void *handle, void **listener) {
    return CALL(listen, device, handle, listener);
}

static int listen_v11(void *context, int device, void *handle, void **listener) {
    return CALL(listen, device, handle, listener);
}

/* From v7, this and accept have a last parameter for offloading to the GPU, which they leave alone. */
static int connect_v6(int device, void *handle, void **comm) {
    return CALL(connect, device, handle, comm);
}

static int connect_v10(int device, void *config, void *handle, void **comm, void **offload) {
    return CALL(connect, device, handle, comm);
}

static int connect_v11(void *context, int device, void *handle, void **comm, void **offload) {
    return CALL(connect, device, handle, comm);
}

static int accept(void *listener, void **comm) {
    return CALL(accept, listener, comm);
}

static int reg_mr_v6(void *comm, void *data, int size, int type, void **memory) {
    return CALL(reg_mr, comm, data, (unsigned)size, type, 0, -1, memory);
}

static int reg_mr_v8(void *comm, void *data, size_t size, int type, void **memory) {
    return CALL(reg_mr, comm, data, size, type, 0, -1, memory);
}

static int reg_mr_dmabuf(void *comm, void *data, size_t size, int type, uint64_t offset, int dmabuf, void **memory) {
    return CALL(reg_mr, comm, data, size, type, offset, dmabuf, memory);
}

static int dereg_mr(void *comm, void *memory) {
    return CALL(dereg_mr, comm, memory);
}

static int isend_v6(void *comm, void *data, int size, int tag, void *memory, void **request) {
    return CALL(isend, comm, data, (size_t)size, tag, memory, request);
}

static int isend_v9(void *comm, void *data, size_t size, int tag, void *memory, void **request) {
    return CALL(isend, comm, data, size, tag, memory, request);
}

static int isend_v10(void *comm, void *data, size_t size, int tag, void *memory, void *event, void **request) {
    return CALL(isend, comm, data, size, tag, memory, request);
}

static int irecv_v6(void *comm, int count, void **data, int *sizes, int *tags, void **memories, void **request) {
    return CALL(irecv, comm, count, data, sizes, 0, tags, memories, request);
}

static int irecv_v9(void *comm, int count, void **data, size_t *sizes, int *tags, void **memories, void **request) {
    return CALL(irecv, comm, count, data, sizes, 1, tags, memories, request);
}

static int irecv_v10(
        void *comm, int count, void **data, size_t *sizes, int *tags, void **memories, void **events, void **request) {
    return CALL(irecv, comm, count, data, sizes, 1, tags, memories, request);
}

static int iflush(void *comm, int count, void **data, int *sizes, void **memories, void **request) {
    return CALL(iflush, comm, count, data, sizes, memories, request);
}

static int test(void *request, int *done, int *sizes) {
    return CALL(test, request, done, sizes);
}

static int close_comm(void *comm) {
    return CALL(close_comm, comm);
}

static int close_listen(void *listener) {
    return CALL(close_listen, listener);
}

/* Some releases call this after an init that failed. */
static int finalize(void *context) {
    return java.finalize ? java.finalize(context) : SUCCESS;
}

typedef void (*slot_t)(void);

/* Each version's table is the start of the next one's, so one type serves all. The slots left null are optional. */
struct table {
    const char *name;
    slot_t init, devices, get_properties, listen, connect, accept, reg_mr, reg_mr_dmabuf, dereg_mr;
    slot_t isend, irecv, iflush, test, close_send, close_recv, close_listen;
    slot_t get_device_mr, irecv_consumed; /* from v7 */
    slot_t make_virtual_device;           /* from v9 */
    slot_t finalize, set_net_attr;        /* from v11 */
};

#define TABLE(version, starts, describes, listens, connects, registers, moves)      \
    __attribute__((visibility("default"))) struct table ncclNetPlugin_##version = { \
        .name = "Ringway",                                                          \
        .init = (slot_t)init_##starts,                                              \
        .devices = (slot_t)devices,                                                 \
        .get_properties = (slot_t)get_properties_##describes,                       \
        .listen = (slot_t)listen_##listens,                                         \
        .connect = (slot_t)connect_##connects,                                      \
        .accept = (slot_t)accept,                                                   \
        .reg_mr = (slot_t)reg_mr_##registers,                                       \
        .reg_mr_dmabuf = (slot_t)reg_mr_dmabuf,                                     \
        .dereg_mr = (slot_t)dereg_mr,                                               \
        .isend = (slot_t)isend_##moves,                                             \
        .irecv = (slot_t)irecv_##moves,                                             \
        .iflush = (slot_t)iflush,                                                   \
        .test = (slot_t)test,                                                       \
        .close_send = (slot_t)close_comm,                                           \
        .close_recv = (slot_t)close_comm,                                           \
        .close_listen = (slot_t)close_listen,                                       \
        .make_virtual_device = (slot_t)make_virtual_device,                         \
        .finalize = (slot_t)finalize,                                               \
    }

/*    table init  properties listen connect regMr isend and irecv */
TABLE(v6,   v6,   v6,        v6,    v6,     v6,   v6);
TABLE(v7,   v6,   v7,        v6,    v6,     v6,   v6);
TABLE(v8,   v6,   v8,        v6,    v6,     v8,   v6);
TABLE(v9,   v9,   v9,        v6,    v6,     v8,   v9);
TABLE(v10,  v10,  v9,        v6,    v10,    v8,   v10);
TABLE(v11,  v11,  v11,       v11,   v11,    v8,   v10);
TABLE(v12,  v12,  v12,       v11,   v11,    v8,   v10);
