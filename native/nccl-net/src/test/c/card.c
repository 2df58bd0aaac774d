/*
 * A double of an RDMA card: the real libfabric at REAL, whose tcp provider is made to demand all that a card may, and
 * to end the process at the first breach. It wants contexts and registered memory, has no room for every fifth
 * operation, completes out of order, and reaches the memory of driver.c. It does reads and writes itself, late and in
 * any order, so both ends have to be in one process. providers.h has what sets EFA, InfiniBand and Slingshot apart.
 */
#define _GNU_SOURCE
#include <assert.h>
#include <dlfcn.h>
#include <pthread.h>
#include <rdma/fi_cm.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_rma.h>
#include <rdma/fi_tagged.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "card.h"
#include "providers.h"

#define REAL_FUNCTION(name) ((__typeof(name) *)dlsym(dlopen(REAL, RTLD_NOW), #name))

/* Keeps a copy of an object's table in `real`, and gives the object `own`, which the block that follows may alter. */
#define PATCH(table, real, own)    \
    static __typeof(*(table)) own; \
    int first_##own = !real.size;  \
    if (first_##own)               \
        own = real = *(table);     \
    (table) = &own;                \
    if (first_##own)

/* Holds the double's one lock to the end of the block. */
#define LOCKED __attribute__((cleanup(unlock))) int held = pthread_mutex_lock(&mutex)

enum { MOST = 4096, MOST_PENDING = 1024, DMABUF_BIT = 40, PROVIDER_CODE = 4242, LOCKED_BYTES = 200 << 20 };

struct dmabuf {
    int fd;
    uint64_t offset;
    size_t len;
    char *base_addr;
};

/* A read or a write that has yet to happen. A read has no target. */
struct access {
    void *into, *from, *context;
    size_t size;
    struct region *target;
    uint64_t data;
};

/* A domain, with its one endpoint and its queues. */
struct port {
    struct fid *domain, *endpoint, *queue, *events, *addresses;
    int thread_safe, event, pending_count, completion_count;
    void *failed;
    struct access *pending;
    struct fi_cq_tagged_entry *completions;
};

struct region {
    struct fid_mr mr;
    char *start;
    size_t size;
    uint64_t access;
    int live, on_gpu, enabled;
    struct port *port;
    struct fid *endpoint;
};

struct card_state card;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static _Atomic long posts, port_count;
static long locked, region_count;
static unsigned seed;
static struct region regions[MOST];
static struct port ports[MOST];
static struct fi_ops_fabric real_fabric;
static struct fi_ops_domain real_domain;
static struct fi_ops_mr real_mr;
static struct fi_ops_cq real_cq;
static struct fi_ops_eq real_eq;
static struct fi_ops real_fid;
static struct fi_ops_ep real_ep;
static struct fi_ops_msg real_msg;
static struct fi_ops_rma real_rma;
static struct fi_ops_tagged real_tagged;

static void unlock(int *held) {
    pthread_mutex_unlock(&mutex);
}

static struct port *port_of(void *object) {
    struct port *port = &ports[port_count - 1];
    while (port->domain != object && port->endpoint != object && port->queue != object && port->events != object) {
        port--;
    }
    return port;
}

static int is_full(void) {
    return ++posts % 5 == 0;
}

static void *locate(struct region *region, const void *buffer, size_t size) {
    assert(region && region->live && region->start <= (char *)buffer);
    assert((char *)buffer + size <= region->start + region->size);
    assert(!binds_memory() || (region->enabled && region->endpoint == region->port->endpoint));
    return (char *)buffer + (region->on_gpu ? TWIN : 0);
}

/* Checks an operation's buffer and context, and returns where its bytes really are. */
static void *admit(struct fid_ep *ep, const void *buffer, size_t size, struct region *region, void *context,
                   uint64_t access) {
    memset(context, 0xa5, sizeof(struct fi_context2));
    if (size == 0) {
        return NULL;
    }
    assert(region && region->port == port_of(ep) && region->access & access);
    assert(!region->on_gpu || access & (FI_READ | FI_WRITE) || sends_gpu_memory());
    return locate(region, buffer, size);
}

/* Returns whether a piece is one of those that the card fails, which then go nowhere. */
static int is_doomed(struct fid_ep *ep, size_t size, void *context) {
    struct port *port = port_of(ep);
    if (size == FAILING_BYTES) {
        port->failed = context;
    } else if (size == UNREACHABLE_BYTES) {
        /* This is what EFA does with an error that it has no queue for. */
        assert(port->events);
        port->event = FI_EHOSTUNREACH;
    }
    return size == FAILING_BYTES || size == UNREACHABLE_BYTES;
}

static ssize_t send_(struct fid_ep *ep, const void *from, size_t size, void *desc, fi_addr_t to, void *context) {
    return is_full() ? -FI_EAGAIN
                     : real_msg.send(ep, admit(ep, from, size, desc, context, FI_SEND), size, NULL, to, context);
}

static ssize_t send_data(struct fid_ep *ep, const void *from, size_t size, void *desc, uint64_t data, fi_addr_t to,
                         void *context) {
    assert(data >> 32 == 0);
    if (is_full()) {
        return -FI_EAGAIN;
    }
    card.eager_sends_from_gpu++;
    return real_msg.senddata(ep, admit(ep, from, size, desc, context, FI_SEND), size, NULL, data, to, context);
}

static ssize_t receive(struct fid_ep *ep, void *into, size_t size, void *desc, fi_addr_t from, void *context) {
    return is_full() ? -FI_EAGAIN
                     : real_msg.recv(ep, admit(ep, into, size, desc, context, FI_RECV), size, NULL, from, context);
}

static ssize_t inject(struct fid_ep *ep, const void *from, size_t size, fi_addr_t to) {
    return is_full() ? -FI_EAGAIN : real_msg.inject(ep, from, size, to);
}

static ssize_t send_tagged(struct fid_ep *ep, const void *from, size_t size, void *desc, fi_addr_t to, uint64_t tag,
                           void *context) {
    assert(tag >> 48 == 0);
    return is_doomed(ep, size, context) ? 0
            : is_full()
            ? -FI_EAGAIN
            : real_tagged.send(ep, admit(ep, from, size, desc, context, FI_SEND), size, NULL, to, tag, context);
}

static ssize_t receive_tagged(struct fid_ep *ep, void *into, size_t size, void *desc, fi_addr_t from, uint64_t tag,
                              uint64_t mask, void *context) {
    return is_full()
            ? -FI_EAGAIN
            : real_tagged.recv(ep, admit(ep, into, size, desc, context, FI_RECV), size, NULL, from, tag, mask, context);
}

static ssize_t cancel(struct fid *endpoint, void *context) {
    static _Atomic int attempts;
    if (refuses_cancellations() && ++attempts % 3 != 0) {
        card.refused_cancellations++;
        return -FI_EAGAIN;
    }
    return real_ep.cancel(endpoint, context);
}

/* Finds the region that has a key at a peer, which has to be on the card that the address is of. */
static struct region *remote_region(struct fid_ep *ep, fi_addr_t peer, uint64_t key, uint64_t access) {
    char wanted[64] = "", actual[64] = "";
    size_t length = sizeof wanted;
    assert(fi_av_lookup((struct fid_av *)port_of(ep)->addresses, peer, wanted, &length) == 0);
    for (long i = 0; i < region_count; i++) {
        if (regions[i].live && regions[i].mr.key == key && regions[i].port->endpoint) {
            length = sizeof actual;
            assert(fi_getname(regions[i].port->endpoint, actual, &length) == 0 && memcmp(wanted, actual, length) == 0);
            assert(regions[i].access & access);
            return &regions[i];
        }
    }
    return NULL;
}

static void *locate_remote(struct region *region, uint64_t at, size_t size) {
    return locate(region, binds_memory() ? region->start + at : (char *)at, size);
}

static ssize_t enqueue(struct fid_ep *ep, struct access access) {
    struct port *port = port_of(ep);
    if (is_full() || port->pending_count == MOST_PENDING) {
        return -FI_EAGAIN;
    }
    port->pending[port->pending_count++] = access;
    return 0;
}

static ssize_t read_(struct fid_ep *ep, void *into, size_t size, void *desc, fi_addr_t peer, uint64_t at, uint64_t key,
                     void *context) {
    LOCKED;
    struct region *source = remote_region(ep, peer, key, FI_REMOTE_READ);
    assert(source && source->port == port_of(ep));
    void *to = admit(ep, into, size, desc, context, FI_READ);
    ssize_t status = enqueue(ep, (struct access){to, locate_remote(source, at, size), context, size});
    *(source->on_gpu ? &card.flushes : &card.eager_copies_into_gpu) += status == 0;
    return status;
}

static ssize_t write_data(struct fid_ep *ep, const void *from, size_t size, void *desc, uint64_t data, fi_addr_t peer,
                          uint64_t at, uint64_t key, void *context) {
    LOCKED;
    assert(data >> 32 == 0);
    if (is_doomed(ep, size, context)) {
        return 0;
    }
    struct region *target = remote_region(ep, peer, key, FI_REMOTE_WRITE);
    assert(target);
    void *source = admit(ep, from, size, desc, context, FI_WRITE);
    return enqueue(ep, (struct access){locate_remote(target, at, size), source, context, size, target, data});
}

static void complete(struct port *port, struct fi_cq_tagged_entry entry) {
    assert(port->completion_count < MOST);
    port->completions[port->completion_count++] = entry;
}

/* At every other poll or so, does one of the pending accesses, which may be any. */
static void land_one(struct port *port) {
    if (port->pending_count == 0 || rand_r(&seed) % 2) {
        return;
    }
    int index = rand_r(&seed) % port->pending_count;
    struct access access = port->pending[index];
    memmove(&port->pending[index], &port->pending[index + 1], (--port->pending_count - index) * sizeof access);
    assert(!access.target || access.target->live);
    memcpy(access.into, access.from, access.size);
    complete(port, (struct fi_cq_tagged_entry){.op_context = access.context, .flags = FI_RMA});
    if (access.target) {
        card.overtaking_writes += index > 0;
        complete(access.target->port,
                 (struct fi_cq_tagged_entry){.flags = FI_RMA | FI_REMOTE_WRITE | FI_REMOTE_CQ_DATA,
                                             .len = access.size,
                                             .data = access.data});
    }
}

static int take_own_completion(struct port *port, struct fi_cq_tagged_entry *entry) {
    LOCKED;
    land_one(port);
    return port->completion_count > 0 && (*entry = port->completions[--port->completion_count], 1);
}

static ssize_t read_queue(struct fid_cq *queue, void *buffer, size_t most) {
    struct port *port = port_of(queue);
    struct fi_cq_tagged_entry *entries = buffer;
    if (port->failed) {
        return -FI_EAVAIL;
    }
    if (take_own_completion(port, entries)) {
        return 1;
    }
    ssize_t count = real_cq.read(queue, buffer, most);
    for (ssize_t i = 0; i < count / 2; i++) {
        struct fi_cq_tagged_entry entry = entries[i];
        entries[i] = entries[count - 1 - i];
        entries[count - 1 - i] = entry;
    }
    return count;
}

static ssize_t read_error(struct fid_cq *queue, struct fi_cq_err_entry *entry, uint64_t flags) {
    struct port *port = port_of(queue);
    if (!port->failed) {
        return real_cq.readerr(queue, entry, flags);
    }
    *entry = (struct fi_cq_err_entry){.op_context = port->failed, .err = FI_EIO, .prov_errno = PROVIDER_CODE};
    port->failed = NULL;
    return 1;
}

static const char *explain(struct fid_cq *queue, int code, const void *data, char *buffer, size_t size) {
    return code == PROVIDER_CODE ? "the card's own words" : real_cq.strerror(queue, code, data, buffer, size);
}

static ssize_t read_event(struct fid_eq *queue, uint32_t *event, void *buffer, size_t size, uint64_t flags) {
    return port_of(queue)->event ? -FI_EAVAIL : -FI_EAGAIN;
}

static ssize_t read_event_error(struct fid_eq *queue, struct fi_eq_err_entry *entry, uint64_t flags) {
    *entry = (struct fi_eq_err_entry){.err = port_of(queue)->event, .prov_errno = PROVIDER_CODE};
    port_of(queue)->event = 0;
    return sizeof *entry;
}

static const char *explain_event(struct fid_eq *queue, int code, const void *data, char *buffer, size_t size) {
    return "no handshake came";
}

#include "card_objects.h"
