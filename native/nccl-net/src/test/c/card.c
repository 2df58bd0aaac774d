/*
 * A double of an RDMA card: the real libfabric at REAL, whose tcp provider is made to demand all that a card may, and
 * to end the process at the first breach. It wants contexts and registered memory, has no room for every fifth
 * operation, completes out of order, and reaches the memory of driver.c.
 *
 * CARD in the environment holds words: "endpoint" binds memory to endpoints and leaves keys and offsets to the caller;
 * "rocr" expects AMD's memory; "no-options" has no endpoint options; "no-gpu" fails to register GPU memory.
 */
#define _GNU_SOURCE
#include <assert.h>
#include <dlfcn.h>
#include <pthread.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_rma.h>
#include <rdma/fi_tagged.h>
#include <stdlib.h>
#include <string.h>

#define REAL_FUNCTION(name) ((__typeof(name) *)dlsym(dlopen(REAL, RTLD_NOW), #name))

/* Keeps a copy of an object's table in `real`, and gives the object `own`, which the block that follows may alter. */
#define PATCH(table, real, own)    \
    static __typeof(*(table)) own; \
    int first_##own = !real.size;  \
    if (first_##own)               \
        own = real = *(table);     \
    (table) = &own;                \
    if (first_##own)

enum { MOST = 4096, DMABUF_BIT = 40, FAILING_BYTES = 7777, PROVIDER_CODE = 4242, LOCKED_BYTES = 200 << 20 };

struct dmabuf {
    int fd;
    uint64_t offset;
    size_t len;
    char *base_addr;
};

struct region {
    struct fid_mr mr;
    char *start;
    size_t size;
    uint64_t access;
    int live, on_gpu, enabled;
    struct fid *endpoint;
};

/* An endpoint's queue, and the completions that the card itself has made for it. */
struct port {
    struct fid *endpoint, *queue;
    void *read[64], *failed;
    int reads;
};

_Atomic int live_registrations, flushes;

static _Atomic long locked, posts, region_count, port_count;
static struct region regions[MOST];
static struct port ports[MOST];
static struct fi_ops_fabric real_fabric;
static struct fi_ops_domain real_domain;
static struct fi_ops_mr real_mr;
static struct fi_ops_cq real_cq;
static struct fi_ops real_fid;
static struct fi_ops_ep real_ep;
static struct fi_ops_msg real_msg;
static struct fi_ops_rma real_rma;
static struct fi_ops_tagged real_tagged;

static int has(const char *word) {
    return strstr(getenv("CARD") ?: "", word) != NULL;
}

static struct port *port_of(void *object) {
    long i = port_count - 1;
    while (ports[i].endpoint != object && ports[i].queue != object) {
        i--;
    }
    return &ports[i];
}

static int is_full(void) {
    return ++posts % 5 == 0;
}

/* Checks an operation's buffer and context, and returns where its bytes really are. */
static void *admit(struct fid_ep *endpoint, const void *buffer, size_t size, void *descriptor, void *context) {
    struct region *region = descriptor;
    memset(context, 0xa5, sizeof(struct fi_context2));
    if (size == 0) {
        return NULL;
    }
    assert(region && region->live && region->start <= (char *)buffer);
    assert((char *)buffer + size <= region->start + region->size);
    assert(!has("endpoint") || (region->enabled && region->endpoint == &endpoint->fid));
    return (char *)buffer + (region->on_gpu ? TWIN : 0);
}

static ssize_t send_(struct fid_ep *ep, const void *from, size_t size, void *desc, fi_addr_t to, void *context) {
    return is_full() ? -FI_EAGAIN : real_msg.send(ep, admit(ep, from, size, desc, context), size, NULL, to, context);
}

static ssize_t receive(struct fid_ep *ep, void *into, size_t size, void *desc, fi_addr_t from, void *context) {
    return is_full() ? -FI_EAGAIN : real_msg.recv(ep, admit(ep, into, size, desc, context), size, NULL, from, context);
}

static ssize_t inject(struct fid_ep *ep, const void *from, size_t size, fi_addr_t to) {
    return is_full() ? -FI_EAGAIN : real_msg.inject(ep, from, size, to);
}

static ssize_t send_tagged(struct fid_ep *ep, const void *from, size_t size, void *desc, fi_addr_t to, uint64_t tag,
                           void *context) {
    assert(tag >> 48 == 0);
    if (size == FAILING_BYTES) {
        port_of(ep)->failed = context;
        return 0;
    }
    return is_full() ? -FI_EAGAIN
                     : real_tagged.send(ep, admit(ep, from, size, desc, context), size, NULL, to, tag, context);
}

static ssize_t receive_tagged(struct fid_ep *ep, void *into, size_t size, void *desc, fi_addr_t from, uint64_t tag,
                              uint64_t mask, void *context) {
    return is_full() ? -FI_EAGAIN
                     : real_tagged.recv(ep, admit(ep, into, size, desc, context), size, NULL, from, tag, mask, context);
}

static ssize_t read_(struct fid_ep *ep, void *into, size_t size, void *desc, fi_addr_t peer, uint64_t at, uint64_t key,
                     void *context) {
    if (is_full()) {
        return -FI_EAGAIN;
    }
    struct region *source = NULL;
    for (long i = 0; i < region_count; i++) {
        if (regions[i].live && regions[i].mr.key == key && (!has("endpoint") || regions[i].endpoint == &ep->fid)) {
            assert(!source);
            source = &regions[i];
        }
    }
    assert(source && source->on_gpu && source->access & FI_REMOTE_READ && ((struct region *)desc)->access & FI_READ);
    char *from = has("endpoint") ? source->start + at : (char *)at;
    memcpy(admit(ep, into, size, desc, context), admit(ep, from, size, source, context), size);
    struct port *port = port_of(ep);
    port->read[port->reads++] = context;
    flushes++;
    return 0;
}

static ssize_t read_queue(struct fid_cq *queue, void *buffer, size_t most) {
    struct port *port = port_of(queue);
    struct fi_cq_tagged_entry *entries = buffer;
    if (port->failed) {
        return -FI_EAVAIL;
    }
    if (port->reads) {
        entries[0] = (struct fi_cq_tagged_entry){.op_context = port->read[--port->reads]};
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

static int close_region(struct fid *fid) {
    struct region *region = (struct region *)fid;
    assert(region->live);
    region->live = 0;
    locked -= region->size;
    live_registrations--;
    return 0;
}

static int bind_region(struct fid *fid, struct fid *endpoint, uint64_t flags) {
    assert(has("endpoint"));
    ((struct region *)fid)->endpoint = endpoint;
    return 0;
}

static int enable_region(struct fid *fid, int command, void *argument) {
    assert(command == FI_ENABLE && ((struct region *)fid)->endpoint);
    ((struct region *)fid)->enabled = 1;
    return 0;
}

static int register_(struct fid *domain, const struct fi_mr_attr *request, uint64_t flags, struct fid_mr **out) {
    static struct fi_ops functions = {sizeof functions, close_region, bind_region, enable_region};
    const struct dmabuf *dmabuf = flags >> DMABUF_BIT ? (void *)request->mr_iov : NULL;
    int on_gpu = request->iface != FI_HMEM_SYSTEM;
    size_t size = dmabuf ? dmabuf->len : request->mr_iov->iov_len;
    assert(!on_gpu
           || (request->iface == (has("rocr") ? FI_HMEM_ROCR : FI_HMEM_CUDA) && request->device.cuda == GPU_NUMBER));
    assert(!dmabuf || (dmabuf->fd > 0 && (uintptr_t)dmabuf->base_addr % 4096 == 0));
    if (on_gpu && has("no-gpu")) {
        return -FI_EINVAL;
    }
    if (locked + size > LOCKED_BYTES) {
        return -FI_ENOMEM;
    }
    long index = region_count++;
    assert(index < MOST);
    regions[index] = (struct region){
            .mr = {.fid.ops = &functions,
                   .mem_desc = &regions[index],
                   .key = has("endpoint") ? request->requested_key : ~index},
            .start = dmabuf ? dmabuf->base_addr + dmabuf->offset : request->mr_iov->iov_base,
            .size = size,
            .access = request->access,
            .live = 1,
            .on_gpu = on_gpu,
    };
    locked += size;
    live_registrations++;
    *out = &regions[index].mr;
    return 0;
}

static int set_option(struct fid *endpoint, int level, int name, const void *value, size_t size) {
    assert(level == FI_OPT_ENDPOINT && size == 1 && !*(char *)value);
    return has("no-options") ? -FI_ENOPROTOOPT : name == 10 ? 0 : -FI_EOPNOTSUPP;
}

static int bind_endpoint(struct fid *endpoint, struct fid *other, uint64_t flags) {
    if (other->fclass == FI_CLASS_CQ) {
        ports[port_count++] = (struct port){.endpoint = endpoint, .queue = other};
    }
    return real_fid.bind(endpoint, other, flags);
}

static int close_endpoint(struct fid *endpoint) {
    for (long i = 0; i < region_count; i++) {
        if (regions[i].live && regions[i].endpoint == endpoint) {
            return -FI_EBUSY;
        }
    }
    return real_fid.close(endpoint);
}

/* Returns an entry as the real library gave it. */
static struct fi_info *plain(struct fi_info *info) {
    info = fi_dupinfo(info);
    info->mode = info->domain_attr->mr_mode = 0;
    return info;
}

static int open_endpoint(struct fid_domain *domain, struct fi_info *info, struct fid_ep **out, void *context) {
    int status = real_domain.endpoint(domain, plain(info), out, context);
    assert(status == 0);
    PATCH((*out)->fid.ops, real_fid, fid) {
        fid.bind = bind_endpoint, fid.close = close_endpoint;
    }
    PATCH((*out)->ops, real_ep, ep) {
        ep.setopt = set_option;
    }
    PATCH((*out)->msg, real_msg, msg) {
        msg.send = send_, msg.recv = receive, msg.inject = inject;
    }
    PATCH((*out)->rma, real_rma, rma) {
        rma.read = read_;
    }
    PATCH((*out)->tagged, real_tagged, tagged) {
        tagged.send = send_tagged, tagged.recv = receive_tagged;
    }
    return 0;
}

static int open_queue(struct fid_domain *domain, struct fi_cq_attr *attributes, struct fid_cq **out, void *context) {
    int status = real_domain.cq_open(domain, attributes, out, context);
    assert(status == 0);
    PATCH((*out)->ops, real_cq, cq) {
        cq.read = read_queue, cq.readerr = read_error, cq.strerror = explain;
    }
    return 0;
}

static int open_domain(struct fid_fabric *fabric, struct fi_info *info, struct fid_domain **out, void *context) {
    int status = real_fabric.domain(fabric, plain(info), out, context);
    assert(status == 0);
    PATCH((*out)->ops, real_domain, domain) {
        domain.endpoint = open_endpoint, domain.cq_open = open_queue;
    }
    PATCH((*out)->mr, real_mr, mr) {
        mr.regattr = register_;
    }
    return 0;
}

int fi_fabric(struct fi_fabric_attr *attributes, struct fid_fabric **out, void *context) {
    int status = REAL_FUNCTION(fi_fabric)(attributes, out, context);
    assert(status == 0);
    PATCH((*out)->ops, real_fabric, fabric) {
        fabric.domain = open_domain;
    }
    return 0;
}

int fi_getinfo(uint32_t api, const char *node, const char *service, uint64_t flags, const struct fi_info *hints,
               struct fi_info **list) {
    int modes = FI_MR_LOCAL | FI_MR_ALLOCATED | (has("endpoint") ? FI_MR_ENDPOINT : FI_MR_PROV_KEY | FI_MR_VIRT_ADDR)
            | (hints->caps & FI_HMEM ? FI_MR_HMEM : 0);
    assert(hints->mode & FI_CONTEXT2 && (hints->domain_attr->mr_mode & modes) == modes);
    struct fi_info *wish = plain((struct fi_info *)hints);
    wish->caps &= ~FI_HMEM;
    int status = REAL_FUNCTION(fi_getinfo)(FI_VERSION(1, 17), node, service, flags, wish, list);
    for (struct fi_info *info = status ? NULL : *list; info; info = info->next) {
        info->mode = FI_CONTEXT2;
        info->domain_attr->mr_mode = modes;
        info->ep_attr->mem_tag_format >>= 16;
    }
    return status;
}

uint32_t fi_version(void) {
    return FI_VERSION(1, 20);
}

struct fi_info *fi_dupinfo(const struct fi_info *info) {
    return REAL_FUNCTION(fi_dupinfo)(info);
}

void fi_freeinfo(struct fi_info *info) {
    REAL_FUNCTION(fi_freeinfo)(info);
}

const char *fi_strerror(int code) {
    return REAL_FUNCTION(fi_strerror)(code);
}
