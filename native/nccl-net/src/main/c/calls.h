/* The way from NCCL's tables into Java. */
#ifndef RINGWAY_CALLS_H
#define RINGWAY_CALLS_H

#include <stddef.h>
#include <stdint.h>

typedef void logger_t(int level, unsigned long subsystems, const char *file, int line, const char *format, ...);

/* The methods of dev.ringway.ncclnet.Plugin, in the order of Entry.CALLS. Each returns an ncclResult_t. */
struct calls {
    int (*init)(int version, logger_t *logger, void **context);
    int (*devices)(int *count);
    int (*get_properties)(int version, int device, void *properties);
    int (*make_virtual_device)(int *index, void *members);
    int (*listen)(int device, void *handle, void **listener);
    int (*connect)(int device, void *handle, void **comm);
    int (*accept)(void *listener, void **comm);
    int (*reg_mr)(void *comm, void *data, size_t size, int type, uint64_t offset, int dmabuf, void **memory);
    int (*dereg_mr)(void *comm, void *memory);
    int (*isend)(void *comm, void *data, size_t size, int tag, void *memory, void **request);
    int (*irecv)(void *comm, int count, void **data, void *sizes, int wide, int *tags, void **memories, void **request);
    int (*iflush)(void *comm, int count, void **data, int *sizes, void **memories, void **request);
    int (*test)(void *request, int *done, int *sizes);
    int (*close_comm)(void *comm);
    int (*close_listen)(void *listener);
    int (*finalize)(void *context);
    int (*exit)(void);
};

/* All null until calls_bind succeeds, and again in the child of a fork, which has no JVM. */
extern struct calls java;

/* Fills `java`, once, from the JVM of this process or from a new one. Returns NULL, or why it cannot. */
const char *calls_bind(void);

#endif
