/*
 * The ways of the providers that card.c can pass for. CARD in the environment holds words, the first of them one of:
 *
 *   efa     lists the fabric efa-direct first, and has options of its own. With "emulated" its writes are not the
 *           card's, and with "in-order" it can keep 128 bytes whole.
 *   verbs   lies under ofi_rxm, which would copy a send from GPU memory through CUDA
 *   cxi     is listed after a RoCE card, binds memory to endpoints, leaves keys and offsets to the caller, and refuses
 *           two cancellations in three. With "no-gdrcopy" it cannot do without CUDA.
 *
 * With "rocr" it expects AMD's memory, with "no-gpu" it fails to register GPU memory, and with "no-hmem" it does not
 * claim to.
 */

#define REAL_PROVIDER "tcp;ofi_rxm"

enum { CUDA_API_PERMITTED = 10, SHARED_MEMORY_PERMITTED = 11, CXI_RECEIVES = 1024, CXI_MAX_RECEIVES = 15360 };
enum { EFA_EMULATED_WRITE = 2 - (0xefa << 16), EFA_SENDS_IN_ORDER = EFA_EMULATED_WRITE + 3, EFA_WRITES_IN_ORDER };

static int has(const char *word) {
    return strstr(getenv("CARD"), word) != NULL;
}

static int is_on(const char *variable) {
    return strcmp(getenv(variable) ?: "", "1") == 0;
}

static int binds_memory(void) {
    return has("cxi");
}

static int refuses_cancellations(void) {
    return has("cxi");
}

static int sends_gpu_memory(void) {
    return !has("verbs") || has("rocr");
}

static int set_option(struct fid *endpoint, int level, int name, const void *value, size_t size) {
    assert(level == FI_OPT_ENDPOINT && size == 1);
    switch (name) {
    case CUDA_API_PERMITTED:
        assert(!*(char *)value);
        return has("verbs") || has("no-gdrcopy") ? -FI_EOPNOTSUPP : 0;
    case SHARED_MEMORY_PERMITTED:
        assert(!*(char *)value);
        return has("efa") ? 0 : -FI_ENOPROTOOPT;
    case EFA_SENDS_IN_ORDER:
    case EFA_WRITES_IN_ORDER:
        assert(has("efa") && *(char *)value);
        return has("in-order") ? 0 : -FI_EOPNOTSUPP;
    default:
        abort();
    }
}

static int get_option(struct fid *endpoint, int level, int name, void *value, size_t *size) {
    assert(has("efa") && level == FI_OPT_ENDPOINT && name == EFA_EMULATED_WRITE && *size == 1);
    *(char *)value = has("emulated");
    return 0;
}

static void check_fabric(const struct fi_fabric_attr *fabric) {
    assert(strcmp(fabric->name, "efa-direct") != 0);
    assert(!has("cxi") || strcmp(fabric->prov_name, "cxi") == 0);
    assert(!has("efa") || is_on("FI_EFA_FORK_SAFE") != is_on("FI_EFA_USE_HUGE_PAGE"));
}

static void check_queue(const struct fi_cq_attr *queue) {
    /* Any other size would override the site's. */
    assert(!has("cxi") || queue->size == 0);
}

static void check_endpoint(const struct fi_info *info) {
    /* Otherwise it would call cudaHostRegister. */
    assert(!has("cxi") || !(info->caps & FI_HMEM) || is_on("FI_CXI_DISABLE_HOST_REGISTER"));
    assert(!has("cxi") || info->rx_attr->size == CXI_MAX_RECEIVES);
}

/* Returns an entry as the real library would have it. */
static struct fi_info *plain(const struct fi_info *info) {
    struct fi_info *real = fi_dupinfo(info);
    real->caps &= ~FI_HMEM;
    real->mode = real->domain_attr->mr_mode = 0;
    real->rx_attr->size = info->src_addr ? 2048 : 0;
    real->fabric_attr->prov_name = strdup(REAL_PROVIDER);
    return real;
}

static struct fi_info *entry(const struct fi_info *hints, const struct fi_info *real, const char *provider,
                             struct fi_info *next) {
    int modes = FI_MR_LOCAL | FI_MR_ALLOCATED | (binds_memory() ? FI_MR_ENDPOINT : FI_MR_PROV_KEY | FI_MR_VIRT_ADDR)
            | (hints->caps & FI_HMEM ? FI_MR_HMEM : 0);
    assert(hints->mode & FI_CONTEXT2 && (hints->domain_attr->mr_mode & modes) == modes);
    struct fi_info *info = fi_dupinfo(real);
    info->next = next;
    info->caps |= hints->caps & FI_HMEM;
    info->mode = FI_CONTEXT2;
    info->domain_attr->mr_mode = modes;
    info->domain_attr->cq_data_size = 4;
    info->ep_attr->mem_tag_format >>= 16;
    info->fabric_attr->prov_name = strdup(provider);
    return info;
}

static struct fi_info *entries_for(const struct fi_info *hints, const struct fi_info *real) {
    if (hints->caps & FI_HMEM && has("no-hmem")) {
        return NULL;
    }
    if (has("efa")) {
        struct fi_info *direct = entry(hints, real, "efa", entry(hints, real, "efa", NULL));
        direct->fabric_attr->name = strdup("efa-direct");
        return direct;
    }
    int listed = has("cxi") && hints->rx_attr->size <= CXI_MAX_RECEIVES;
    struct fi_info *cxi = listed ? entry(hints, real, "cxi", NULL) : NULL;
    if (cxi) {
        cxi->rx_attr->size = hints->rx_attr->size ?: CXI_RECEIVES;
    }
    return entry(hints, real, "verbs;ofi_rxm", cxi);
}
