/* The part of card.c that opens and closes the double's objects, and the functions that libfabric exports. */

static int close_region(struct fid *fid) {
    LOCKED;
    struct region *region = (struct region *)fid;
    assert(region->live);
    region->live = 0;
    locked -= region->size;
    card.live_registrations--;
    return 0;
}

/* Returns how many live registrations start in a range. The scenarios call this. */
int count_registrations(char *start, size_t size) {
    LOCKED;
    int count = 0;
    for (long i = 0; i < region_count; i++) {
        count += regions[i].live && start <= regions[i].start && regions[i].start < start + size;
    }
    return count;
}

static int bind_region(struct fid *fid, struct fid *endpoint, uint64_t flags) {
    assert(binds_memory());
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
    while (size == SLOW_REGISTRATION_BYTES && card.hold_registration) {
        assert(port_of(domain)->thread_safe);
        card.registration_is_held = 1;
        usleep(1000);
    }
    LOCKED;
    if (locked + size > LOCKED_BYTES) {
        return -FI_ENOMEM;
    }
    long index = region_count++;
    assert(index < MOST);
    regions[index] = (struct region){
            .mr = {.fid.ops = &functions,
                   .mem_desc = &regions[index],
                   .key = binds_memory() ? request->requested_key : (uint64_t)~index},
            .start = dmabuf ? dmabuf->base_addr + dmabuf->offset : request->mr_iov->iov_base,
            .size = size,
            .access = request->access,
            .live = 1,
            .on_gpu = on_gpu,
            .port = port_of(domain),
    };
    locked += size;
    card.live_registrations++;
    *out = &regions[index].mr;
    return 0;
}

static int bind_endpoint(struct fid *endpoint, struct fid *other, uint64_t flags) {
    struct port *port = port_of(endpoint);
    *(other->fclass == FI_CLASS_CQ ? &port->queue : other->fclass == FI_CLASS_EQ ? &port->events : &port->addresses) =
            other;
    return other->fclass == FI_CLASS_EQ ? 0 : real_fid.bind(endpoint, other, flags);
}

static int close_endpoint(struct fid *endpoint) {
    /* Up to libfabric 2.3, EFA waits here for as long as a peer has no room for its packets. */
    while (has("efa") && card.hold_close) {
        usleep(1000);
    }
    LOCKED;
    for (long i = 0; i < region_count; i++) {
        if (regions[i].live && regions[i].endpoint == endpoint) {
            return -FI_EBUSY;
        }
    }
    port_of(endpoint)->endpoint = NULL;
    return real_fid.close(endpoint);
}

static int open_endpoint(struct fid_domain *domain, struct fi_info *info, struct fid_ep **out, void *context) {
    check_endpoint(info);
    LOCKED;
    assert(real_domain.endpoint(domain, plain(info), out, context) == 0);
    port_of(domain)->endpoint = &(*out)->fid;
    PATCH((*out)->fid.ops, real_fid, fid) {
        fid.bind = bind_endpoint, fid.close = close_endpoint;
    }
    PATCH((*out)->ops, real_ep, ep) {
        ep.setopt = set_option, ep.getopt = get_option, ep.cancel = cancel;
    }
    PATCH((*out)->msg, real_msg, msg) {
        msg.send = send_, msg.senddata = send_data, msg.recv = receive, msg.inject = inject;
    }
    PATCH((*out)->rma, real_rma, rma) {
        rma.read = read_, rma.writedata = write_data;
    }
    PATCH((*out)->tagged, real_tagged, tagged) {
        tagged.send = send_tagged, tagged.recv = receive_tagged;
    }
    return 0;
}

static int open_queue(struct fid_domain *domain, struct fi_cq_attr *attributes, struct fid_cq **out, void *context) {
    check_queue(attributes);
    LOCKED;
    assert(real_domain.cq_open(domain, attributes, out, context) == 0);
    PATCH((*out)->ops, real_cq, cq) {
        cq.read = read_queue, cq.readerr = read_error, cq.strerror = explain;
    }
    return 0;
}

static int open_events(struct fid_fabric *fabric, struct fi_eq_attr *attributes, struct fid_eq **out, void *context) {
    LOCKED;
    assert(real_fabric.eq_open(fabric, attributes, out, context) == 0);
    PATCH((*out)->ops, real_eq, eq) {
        eq.read = read_event, eq.readerr = read_event_error, eq.strerror = explain_event;
    }
    return 0;
}

static int open_domain(struct fid_fabric *fabric, struct fi_info *info, struct fid_domain **out, void *context) {
    LOCKED;
    assert(real_fabric.domain(fabric, plain(info), out, context) == 0);
    ports[port_count] = (struct port){
            .domain = &(*out)->fid,
            .thread_safe = info->domain_attr->threading == FI_THREAD_SAFE,
            .pending = calloc(MOST_PENDING, sizeof(struct access)),
            .completions = calloc(MOST, sizeof(struct fi_cq_tagged_entry)),
    };
    assert(++port_count < MOST);
    PATCH((*out)->ops, real_domain, domain) {
        domain.endpoint = open_endpoint, domain.cq_open = open_queue;
    }
    PATCH((*out)->mr, real_mr, mr) {
        mr.regattr = register_;
    }
    return 0;
}

int fi_fabric(struct fi_fabric_attr *attributes, struct fid_fabric **out, void *context) {
    check_fabric(attributes);
    struct fi_fabric_attr real = *attributes;
    real.prov_name = REAL_PROVIDER;
    LOCKED;
    assert(REAL_FUNCTION(fi_fabric)(&real, out, context) == 0);
    PATCH((*out)->ops, real_fabric, fabric) {
        fabric.domain = open_domain, fabric.eq_open = open_events;
    }
    return 0;
}

int fi_getinfo(uint32_t api, const char *node, const char *service, uint64_t flags, const struct fi_info *hints,
               struct fi_info **list) {
    struct fi_info *wish = plain(hints), *real;
    wish->addr_format = FI_SOCKADDR_IN;
    assert(REAL_FUNCTION(fi_getinfo)(FI_VERSION(1, 17), node, service, flags, wish, &real) == 0);
    while (strcmp(real->domain_attr->name, "lo") != 0) {
        assert((real = real->next));
    }
    *list = entries_for(hints, real);
    return *list ? 0 : -FI_ENODATA;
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
