/*
 * Loads the plugin as NCCL does, and calls one version of its table. It goes by slot numbers and shares nothing with
 * the plugin's own C, so that the two check each other.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { SYSTEM_ERROR = 2, INTERNAL_ERROR = 3, INVALID_USAGE = 5, REMOTE_ERROR = 6 };
enum { HOST = 1, GPU = 2, DMABUF = 4, HANDLE_BYTES = 128, DEPTH = 32, USUAL_TAG = 3, WAIT_SECONDS = 60 };

#define REQUIRE(condition)                                                         \
    do {                                                                           \
        if (!(condition)) {                                                        \
            printf("FAILED in %s, line %d: %s\n", __func__, __LINE__, #condition); \
            fflush(stdout);                                                        \
            _exit(1);                                                              \
        }                                                                          \
    } while (0)
#define OK(call) REQUIRE((call) == 0)
#define SLOT(number, ...) ((int (*)(__VA_ARGS__))table[number])

/* Repeats a statement until a condition holds, for a bounded time. */
#define UNTIL(condition) \
    for (double limit = now() + WAIT_SECONDS; !(condition); ({ REQUIRE(now() < limit); }), sched_yield())

static int version;
static void *library, **table, *context;
static __thread char warning[2048];
static int verbose = 1;

static inline double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec * 1e-9;
}

static void logger(int level, unsigned long subsystems, const char *file, int line, const char *format, ...) {
    char text[sizeof warning];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (level == 2) {
        strcpy(warning, text);
    }
    if (level == 2 || verbose) {
        printf("%s %s\n", level == 2 ? "WARN" : "INFO", text);
    }
}

static inline void load(const char *file) {
    char symbol[32];
    snprintf(symbol, sizeof symbol, "ncclNetPlugin_v%d", version);
    REQUIRE(library = dlopen(file, RTLD_NOW | RTLD_LOCAL));
    REQUIRE(table = dlsym(library, symbol));
}

static inline int net_init(void) {
    int traffic_class = -1;
    return version >= 11 ? SLOT(1, void **, uint64_t, int *, void *, void *)(&context, 7, &traffic_class, logger, NULL)
            : version == 10 ? SLOT(1, void *, void *)(logger, NULL)
                            : SLOT(1, void *)(logger);
}

static inline int net_devices(int *count) {
    return SLOT(2, int *)(count);
}

static inline int net_properties(int device, void *properties) {
    return SLOT(3, int, void *)(device, properties);
}

/* Takes a count, followed by that many devices. */
static inline int net_merge(int *members, int *device) {
    return SLOT(19, int *, int *)(device, members);
}

static inline int net_listen(int device, void *handle, void **listener) {
    return version >= 11 ? SLOT(4, void *, int, void *, void **)(context, device, handle, listener)
                         : SLOT(4, int, void *, void **)(device, handle, listener);
}

static inline int net_connect(int device, void *handle, void **comm) {
    int traffic_class = -1;
    return version >= 11    ? SLOT(5, void *, int, void *, void **, void *)(context, device, handle, comm, NULL)
            : version == 10 ? SLOT(5, int, int *, void *, void **, void *)(device, &traffic_class, handle, comm, NULL)
            : version >= 7  ? SLOT(5, int, void *, void **, void *)(device, handle, comm, NULL)
                            : SLOT(5, int, void *, void **)(device, handle, comm);
}

static inline int net_accept(void *listener, void **comm) {
    return version >= 7 ? SLOT(6, void *, void **, void *)(listener, comm, NULL)
                        : SLOT(6, void *, void **)(listener, comm);
}

static inline int net_register(void *comm, void *data, size_t size, int type, void **memory) {
    /* Before v8 the size is an int, above which a register may hold anything. */
    size |= version < 8 ? 0xbadUL << 32 : 0;
    return SLOT(7, void *, void *, size_t, int, void **)(comm, data, size, type, memory);
}

static inline int net_register_dmabuf(void *comm, void *data, size_t size, uint64_t offset, int file, void **memory) {
    return SLOT(8, void *, void *, size_t, int, uint64_t, int, void **)(comm, data, size, GPU, offset, file, memory);
}

static inline int net_deregister(void *comm, void *memory) {
    return SLOT(9, void *, void *)(comm, memory);
}

static inline int net_send_tagged(void *comm, void *data, size_t size, int tag, void *memory, void **request) {
    if (version >= 10) {
        return SLOT(10, void *, void *, size_t, int, void *, void *, void **)(comm, data, size, tag, memory, NULL,
                                                                              request);
    }
    return version == 9 ? SLOT(10, void *, void *, size_t, int, void *, void **)(comm, data, size, tag, memory, request)
                        : SLOT(10, void *, void *, int, int, void *, void **)(comm, data, size, tag, memory, request);
}

static inline int net_send(void *comm, void *data, size_t size, void *memory, void **request) {
    return net_send_tagged(comm, data, size, USUAL_TAG, memory, request);
}

static inline int net_receive_group(void *comm, int count, void **data, size_t *wide, int *tags, void **memories,
                                    void **request) {
    int narrow[16];
    for (int i = 0; i < count; i++) {
        narrow[i] = wide[i];
    }
    void *sizes = version < 9 ? (void *)narrow : wide;
    *request = version >= 9 && count == 1 ? (void *)1 : NULL; /* the mark of an optional completion */
    return version >= 10 ? SLOT(11, void *, int, void **, void *, int *, void **, void **,
                                void **)(comm, count, data, sizes, tags, memories, NULL, request)
                         : SLOT(11, void *, int, void **, void *, int *, void **, void **)(comm, count, data, sizes,
                                                                                           tags, memories, request);
}

static inline int net_receive(void *comm, void *data, size_t size, void *memory, void **request) {
    return net_receive_group(comm, 1, &data, &size, (int[]){USUAL_TAG}, &memory, request);
}

static inline int net_flush(void *comm, void *data, int size, void *memory, void **request) {
    return SLOT(12, void *, int, void **, int *, void **, void **)(comm, 1, &data, &size, &memory, request);
}

static inline int net_test(void *request, int *done, int *size) {
    return SLOT(13, void *, int *, int *)(request, done, size);
}

static inline int net_close_send(void *comm) {
    return SLOT(14, void *)(comm);
}

static inline int net_close_receive(void *comm) {
    return SLOT(15, void *)(comm);
}

static inline int net_close_listen(void *listener) {
    return SLOT(16, void *)(listener);
}

static inline int net_finalize(void) {
    return version >= 11 ? SLOT(20, void *)(context) : 0;
}

/* Opens a connection each way between two processes, which exchange their handles over a socket. */
static inline void connect_both_ways(int socket, int device, void **out, void **in) {
    char own[HANDLE_BYTES], other[HANDLE_BYTES];
    void *listener;
    OK(net_listen(device, own, &listener));
    REQUIRE(write(socket, own, sizeof own) == sizeof own && read(socket, other, sizeof other) == sizeof other);
    *out = *in = NULL;
    UNTIL(*out && *in) {
        OK(*out ? 0 : net_connect(device, other, out));
        OK(*in ? 0 : net_accept(listener, in));
    }
    OK(net_close_listen(listener));
}
