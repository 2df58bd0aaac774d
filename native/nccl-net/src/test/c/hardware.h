/* The scenarios of contract.c that need the doubles in card.c and driver.c. */
#include "card.h"

static void *symbol_of(const char *library_name, const char *name) {
    void *found = dlsym(dlopen(library_name, RTLD_NOW), name);
    REQUIRE(found);
    return found;
}

static struct card_state *card(void) {
    return symbol_of("libfabric.so.1", "card");
}

static char *allocate_on_gpu(size_t size) {
    char *address;
    OK(((int (*)(char **, size_t))symbol_of("libcuda.so.1", "cuMemAlloc_v2"))(&address, size));
    return address;
}

/* Counts by address, because an endpoint may register more buffers for its own packets at any time. */
static int registrations_in(void *start, size_t size) {
    return ((int (*)(char *, size_t))symbol_of("libfabric.so.1", "count_registrations"))(start, size);
}

/* aws-ofi-nccl 70, and the registration that it leaked with each receiving comm. Each of the two rails has its own. */
static void registrations(void) {
    int none = card()->live_registrations;
    struct pair pair = open_pair(2, 3, MIB), other = open_pair(2, 3, MIB);
    void *inner, *again, *huge = &huge, *far = (void *)(1L << 40);
    OK(net_register(other.in.comm, pair.in.data + 5000, 100, HOST, &inner));
    REQUIRE(registrations_in(pair.in.data, MIB) == 2);

    /* Once the whole is given up, its other pages may be mapped anew, and must not be found in the cache. */
    OK(net_deregister(pair.in.comm, pair.in.memory));
    REQUIRE(registrations_in(pair.in.data, MIB) == 2);
    OK(net_register(pair.in.comm, pair.in.data + 65536, 100, HOST, &again));
    REQUIRE(registrations_in(pair.in.data, MIB) == 4);

    /* The card has room for this on the first rail, and not on the second. */
    REQUIRE(net_register(pair.in.comm, far, 128 * MIB, HOST, &huge) == SYSTEM_ERROR && !huge);
    REQUIRE(strstr(warning, "134217728 bytes of host memory") && strstr(warning, "ulimit -l"));
    REQUIRE(registrations_in(far, 128 * MIB) == 0 && registrations_in(pair.in.data, MIB) == 4);

    OK(net_close_receive(pair.in.comm));
    REQUIRE(registrations_in(pair.in.data, MIB) == 2);
    dismantle(&pair.out, net_close_send);
    close_pair(&other);
    REQUIRE(card()->live_registrations == none);
}

/* aws-ofi-nccl 161 and 346: a later request fails while the oldest is polled. */
static void failed_send(void) {
    struct pair idle = open_pair(0, 1, 32768), pair = open_pair(0, 1, 32768);
    void *oldest = send_at(&idle.out, 0, 32768, 0), *receive = receive_at(&pair.in, 0, 32768);
    send_at(&pair.out, 0, FAILING_BYTES, 0);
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
    static const size_t sizes[] = {0, 8, 5000, 50000, MIB};
    _Atomic int *flushes = &card()->flushes;
    struct pair pair = open_pair(2, 3, MIB), back = open_pair(3, 2, MIB);
    void *gpu = allocate_on_gpu(2 * MIB) + 4096, *into, *from, *send, *receive, *flush;
    REQUIRE(pointers_of(2) == (HOST | GPU | DMABUF));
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

/*
 * Short messages that are sent before their receives go into a GPU without a grant, and out of one if the provider can
 * send from there. There are enough for their numbers to wrap around in the immediate data.
 */
static void eager_gpu_memory(void) {
    enum { ROOM = 8192, RUN = 8 };
    struct pair pair = open_pair(0, 1, RUN * ROOM), back = open_pair(1, 0, RUN * ROOM);
    char *gpu = allocate_on_gpu(RUN * ROOM);
    void *into, *from, *sends[RUN], *receives[RUN];
    int copies = card()->eager_copies_into_gpu, bare = card()->eager_sends_from_gpu;
    OK(net_register(pair.in.comm, gpu, RUN * ROOM, GPU, &into));
    OK(net_register(back.out.comm, gpu, RUN * ROOM, GPU, &from));
    for (unsigned round = 0; round < 20; round++) {
        int size = round == 1 ? ROOM : 1 + 397 * round;
        for (int k = 0; k < RUN; k++) {
            REQUIRE(outcome(send_at(&pair.out, 0, size, round + k)) == size);
        }
        for (int k = 0; k < RUN; k++) {
            OK(net_receive(pair.in.comm, gpu + k * ROOM, ROOM, into, &receives[k]));
        }
        for (int k = 0; k < RUN; k++) {
            REQUIRE(outcome(receives[k]) == size);
            OK(net_send(back.out.comm, gpu + k * ROOM, size, from, &sends[k]));
        }
        for (int k = 0; k < RUN; k++) {
            REQUIRE(outcome(receive_at(&back.in, 0, ROOM)) == size && outcome(sends[k]) == size);
            check(back.in.data, size, ROOM, round + k);
        }
    }
    REQUIRE(card()->eager_copies_into_gpu == copies + 20 * RUN);
    REQUIRE((card()->eager_sends_from_gpu > bare) == !strstr(getenv("CARD"), "verbs"));
    close_pair(&back);
    close_pair(&pair);
}

static void reordered_writes(void) {
    int before = card()->overtaking_writes;
    struct pair pair = open_pair(2, 3, 10 * MIB);
    stream(&pair, 7, 4 * DEPTH);
    groups_on(&pair);
    close_pair(&pair);
    REQUIRE(card()->overtaking_writes > before);
}

/* A short message crosses the grant of its receive, which then has to be cancelled. */
static void refused_cancellations(void) {
    struct pair pair = open_pair(2, 3, MIB);
    for (int i = 0; i < 10; i++) {
        transfer(&pair, 8, MIB, 1);
    }
    close_pair(&pair);
    REQUIRE(card()->refused_cancellations > 0);
}

static void *register_slowly(void *comm) {
    void *memory;
    OK(net_register(comm, allocate_on_gpu(SLOW_REGISTRATION_BYTES), SLOW_REGISTRATION_BYTES, GPU, &memory));
    OK(net_deregister(comm, memory));
    return NULL;
}

/* From 2.24, NCCL registers its users' buffers in mid-run, on one thread while another moves data. */
static void slow_registration(void) {
    struct pair pair = open_pair(0, 1, MIB);
    pthread_t thread;
    card()->hold_registration = 1;
    OK(pthread_create(&thread, NULL, register_slowly, pair.in.comm));
    UNTIL(card()->registration_is_held) {
    }
    transfer(&pair, MIB, MIB, 1);
    transfer(&pair, 0, 0, 0);
    card()->hold_registration = 0;
    OK(pthread_join(thread, NULL));
    transfer(&pair, MIB, MIB, 0);
    close_pair(&pair);
}

/* EFA reports a peer that does not answer its handshake on the event queue, and no operation ever ends. */
static void unreachable_peer(void) {
    struct pair pair = open_pair(0, 1, 32768);
    receive_at(&pair.in, 0, 32768);
    REQUIRE(outcome(send_at(&pair.out, 0, UNREACHABLE_BYTES, 0)) == -REMOTE_ERROR);
    REQUIRE(strstr(warning, "cannot be reached") && strstr(warning, "no handshake came"));
    close_pair(&pair);
}

static void stuck_close(void) {
    struct pair pair = open_pair(0, 0, 4096);
    int registered = card()->live_registrations;
    card()->hold_close = 1;
    close_pair(&pair);
    REQUIRE(registered > 0 && card()->live_registrations > 0);
    card()->hold_close = 0;
    UNTIL(card()->live_registrations == 0) {
    }
}
