/* The scenarios of contract.c that need the doubles in card.c and driver.c. */

static void *symbol_of(const char *library_name, const char *name) {
    void *found = dlsym(dlopen(library_name, RTLD_NOW), name);
    REQUIRE(found);
    return found;
}

static int live_registrations(void) {
    return *(_Atomic int *)symbol_of("libfabric.so.1", "live_registrations");
}

/* aws-ofi-nccl 70, and the registration that it leaked with each receiving comm. */
static void registrations(void) {
    int none = live_registrations();
    struct pair pair = open_pair(2, 3, MIB), other = open_pair(2, 3, MIB);
    int before = live_registrations();
    void *inner, *again, *huge = &huge;
    OK(net_register(other.in.comm, pair.in.data + 5000, 100, HOST, &inner));
    REQUIRE(live_registrations() == before);

    /* Once the whole is given up, its other pages may be mapped anew, and must not be found in the cache. */
    OK(net_deregister(pair.in.comm, pair.in.memory));
    REQUIRE(live_registrations() == before);
    OK(net_register(pair.in.comm, pair.in.data + 65536, 100, HOST, &again));
    REQUIRE(live_registrations() == before + 2);

    /* The card has room for this on the first rail, and not on the second. */
    REQUIRE(net_register(pair.in.comm, (void *)(1L << 40), 128 * MIB, HOST, &huge) == SYSTEM_ERROR && !huge);
    REQUIRE(strstr(warning, "134217728 bytes of host memory") && strstr(warning, "ulimit -l"));
    REQUIRE(live_registrations() == before + 2);

    OK(net_close_receive(pair.in.comm));
    REQUIRE(live_registrations() == before);
    dismantle(&pair.out, net_close_send);
    close_pair(&other);
    REQUIRE(live_registrations() == none);
}

/* aws-ofi-nccl 161 and 346: a later request fails while the oldest is polled. The card fails sends of 7,777 bytes. */
static void failed_send(void) {
    struct pair idle = open_pair(0, 1, 8192), pair = open_pair(0, 1, 8192);
    void *oldest = send_at(&idle.out, 0, 8192, 0), *receive = receive_at(&pair.in, 0, 8192);
    send_at(&pair.out, 0, 7777, 0);
    REQUIRE(outcome(oldest) == -SYSTEM_ERROR && strstr(warning, "the connection to pid "));
    REQUIRE(strstr(warning, "Input/output error") && strstr(warning, "the card's own words"));
    REQUIRE(outcome(receive) == -REMOTE_ERROR && strstr(warning, "it gave up")
            && strstr(warning, "the card's own words"));
    close_pair(&pair);
    close_pair(&idle);
}

/* aws-ofi-nccl 584 and 606: registration fails, or the provider lacks an option, although it claims to reach GPUs. */
static void host_only(void) {
    struct pair pair = open_pair(0, 1, 4096);
    void *memory;
    REQUIRE(pointers_of(0) == HOST);
    REQUIRE(net_register(pair.in.comm, pair.in.data, 4096, GPU, &memory) == INVALID_USAGE);
    transfer(&pair, 4096, 4096, 1);
    close_pair(&pair);
}

static void gpu_memory(void) {
    static const size_t sizes[] = {0, 8, 200, 5000, MIB};
    int (*allocate)(void **, size_t) = symbol_of("libcuda.so.1", "cuMemAlloc_v2");
    _Atomic int *flushes = symbol_of("libfabric.so.1", "flushes");
    struct pair pair = open_pair(2, 3, MIB), back = open_pair(3, 2, MIB);
    void *gpu, *into, *from, *send, *receive, *flush;
    REQUIRE(pointers_of(2) == (HOST | GPU | DMABUF));
    OK(allocate(&gpu, 2 * MIB));
    gpu += 4096;
    OK(net_register(pair.in.comm, gpu, MIB, GPU, &into));
    /* Under the same endpoint, a dmabuf of the same range would be found in the cache. */
    OK(net_register_dmabuf(back.out.comm, gpu - 128, MIB + 128, 4096 - 128, STDOUT_FILENO, &from));
    for (unsigned i = 0; i < 5; i++) {
        int before = *flushes;
        send = send_at(&pair.out, 0, sizes[i], i);
        OK(net_receive(pair.in.comm, gpu, sizes[i], into, &receive));
        REQUIRE(outcome(receive) == (int)sizes[i] && outcome(send) == (int)sizes[i]);
        OK(net_flush(pair.in.comm, gpu, sizes[i], into, &flush));
        REQUIRE(sizes[i] ? flush && outcome(flush) == 0 && *flushes == before + 2 : !flush);
        OK(net_send(back.out.comm, gpu, sizes[i], from, &send));
        REQUIRE(outcome(receive_at(&back.in, 0, MIB)) == (int)sizes[i] && outcome(send) == (int)sizes[i]);
        check(back.in.data, sizes[i], MIB, i);
    }
    close_pair(&back);
    close_pair(&pair);
}
