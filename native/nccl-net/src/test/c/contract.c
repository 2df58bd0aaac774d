/*
 * Holds the plugin to NCCL's contract. Usage: contract LIBRARY VERSION SCENARIO...
 *
 * Devices 0 and 1 have one rail, and 2 and 3 have two, so that one thread can have both ends on different endpoints.
 */
#include "net.h"

#include <locale.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>

enum { MIB = 1 << 20, POISON = 0xee };

/* One end of a connection, with a registered buffer of its own mapping. */
struct end {
    void *comm, *memory;
    unsigned char *data;
    size_t size;
};

struct pair {
    struct end out, in;
};

static const char *file;

static void furnish(struct end *end, size_t size) {
    end->size = size;
    end->data = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(end->data != MAP_FAILED);
    OK(net_register(end->comm, end->data, size, HOST, &end->memory));
}

/* Takes an end down in NCCL's order. Its buffer is fenced off, so that any later touch is fatal or breaks a socket. */
static void dismantle(struct end *end, int (*close)(void *)) {
    OK(net_deregister(end->comm, end->memory));
    OK(mprotect(end->data, end->size, PROT_NONE));
    madvise(end->data, end->size, MADV_DONTNEED);
    OK(close(end->comm));
}

static struct pair open_pair(int from, int to, size_t size) {
    char room[HANDLE_BYTES + 1], *unaligned = room + 1;
    struct pair pair = {0};
    void *listener;
    OK(net_listen(to, unaligned, &listener));
    UNTIL(pair.out.comm &&pair.in.comm) {
        OK(pair.out.comm ? 0 : net_connect(from, unaligned, &pair.out.comm));
        OK(pair.in.comm ? 0 : net_accept(listener, &pair.in.comm));
    }
    OK(net_close_listen(listener));
    furnish(&pair.out, size);
    furnish(&pair.in, size);
    return pair;
}

static void close_pair(struct pair *pair) {
    dismantle(&pair->out, net_close_send);
    dismantle(&pair->in, net_close_receive);
}

static unsigned char pattern(size_t index, unsigned seed) {
    return index * 7 + (index >> 8) * 13 + (index >> 16) + seed * 31;
}

static void *send_at(struct end *end, size_t offset, size_t size, unsigned seed) {
    void *request;
    for (size_t i = 0; i < size; i++) {
        end->data[offset + i] = pattern(i, seed);
    }
    OK(net_send(end->comm, end->data + offset, size, end->memory, &request));
    REQUIRE(request);
    return request;
}

static void *receive_at(struct end *end, size_t offset, size_t size) {
    void *request;
    memset(end->data + offset, POISON, size);
    OK(net_receive(end->comm, end->data + offset, size, end->memory, &request));
    REQUIRE(request && request != (void *)1);
    return request;
}

/* Returns the size of a request that ends well, or else its result negated. */
static int outcome(void *request) {
    int done = 0, result = 0, size[2] = {-1, -1};
    UNTIL(done || result) {
        result = net_test(request, &done, size);
    }
    REQUIRE(size[1] == -1);
    return result ? -result : size[0];
}

static void check(const unsigned char *data, size_t size, size_t capacity, unsigned seed) {
    for (size_t i = 0; i < capacity; i++) {
        REQUIRE(data[i] == (i < size ? pattern(i, seed) : POISON));
    }
}

static void transfer(struct pair *pair, size_t size, size_t capacity, int receive_first) {
    static _Atomic unsigned seeds;
    unsigned seed = seeds++;
    void *receive = receive_first ? receive_at(&pair->in, 0, capacity) : NULL;
    void *send = send_at(&pair->out, 0, size, seed);
    REQUIRE(outcome(receive ?: receive_at(&pair->in, 0, capacity)) == (int)size);
    REQUIRE(outcome(send) == (int)size);
    check(pair->in.data, size, capacity, seed);
}

#define AT(type, offset) (*(type *)(raw + (offset)))

static int pointers_of(int device) {
    _Alignas(8) char raw[128];
    OK(net_properties(device, raw));
    return AT(int, 24);
}

static void properties(void) {
    _Alignas(8) unsigned char raw[256];
    int count, shift = version == 8 ? 0 : 4, limits = version == 12 ? 104 : 88;
    REQUIRE(strcmp(table[0], "Ringway") == 0);
    OK(net_devices(&count));
    REQUIRE(count == 4);
    memset(raw, POISON, sizeof raw);
    OK(net_properties(2, raw));
    REQUIRE(strcmp(AT(char *, 0), "lo+lo") == 0 && !AT(char *, 8) && AT(uint64_t, 16) == 2);
    REQUIRE(AT(int, 24) == HOST && AT(int, 28) == 0 && AT(int, 32) == 0 && AT(float, 40 + shift) == 0);
    REQUIRE(AT(int, 44 + shift) >= 2000 && AT(int, 48 + shift) == 1 && !AT(int, 52 + shift) && !AT(int, 56 + shift));
    REQUIRE(version < 9 || (AT(int, 64) == 1 && AT(int, 68) == 2));
    REQUIRE(version < 9 || (AT(size_t, limits) == 1 << 30 && AT(size_t, limits + 8) == 1 << 30));
    REQUIRE(version < 11 || AT(int, limits + 16) == 1);
    REQUIRE(version < 12 || (AT(int16_t, 124) == -1 && AT(int16_t, 126) == -1));
    REQUIRE(raw[version == 8 ? 64 : version < 11 ? 104 : version == 11 ? 112 : 128] == POISON);
    REQUIRE(!table[17] && !table[18] && (version < 9 || !table[19]) && (version < 11 || table[20]));
    REQUIRE(net_properties(count, raw) == INVALID_USAGE && strstr(warning, "no device 4"));
}

static void handshakes(void) {
    char handle[HANDLE_BYTES];
    void *listener, *out = &out, *in = &in;
    OK(net_listen(1, handle, &listener));
    OK(net_accept(listener, &in));
    REQUIRE(!in);
    /* A listener serves again and again, and the sender does not wait for accept. */
    for (int i = 0; i < 3; i++) {
        out = NULL;
        UNTIL(out) {
            OK(net_connect(0, handle, &out));
        }
        OK(net_accept(listener, &in));
        REQUIRE(in);
        OK(net_close_receive(in));
        OK(net_close_send(out));
    }
    REQUIRE(net_close_send(out) == INVALID_USAGE);

    /* A listener that closes unused refuses, at once. */
    void *unused;
    int result = 0;
    OK(net_listen(1, handle, &unused));
    OK(net_close_listen(unused));
    UNTIL(result) {
        result = net_connect(0, handle, &out);
        REQUIRE(!out);
    }
    REQUIRE(result == REMOTE_ERROR && strstr(warning, "its listener is closed"));
    OK(net_close_listen(listener));
}

/* aws-ofi-nccl 715 */
static void foreign_handles(void) {
    char handle[HANDLE_BYTES] = {0};
    void *listener, *out;
    REQUIRE(net_connect(0, handle, &out) == INVALID_USAGE && !out && strstr(warning, "not one of Ringway's"));
    OK(net_listen(1, handle, &listener));
    handle[4]++;
    REQUIRE(net_connect(0, handle, &out) == INVALID_USAGE && strstr(warning, "the same release"));
    handle[4]--;
    handle[8]++;
    REQUIRE(net_connect(0, handle, &out) == INVALID_USAGE && strstr(warning, "another provider"));
    OK(net_close_listen(listener));
}

/* aws-ofi-nccl 663. The listener drops what lacks its secret, as a firewall would drop everything. */
static void unanswered(void) {
    char handle[HANDLE_BYTES];
    void *listener, *out, *in;
    int result = 0;
    OK(net_listen(1, handle, &listener));
    OK(net_accept(listener, &in));
    handle[12]++;
    UNTIL(result) {
        result = net_connect(0, handle, &out);
        usleep(1000);
    }
    REQUIRE(result == REMOTE_ERROR && strstr(warning, "127.0.0.1") && strstr(warning, "firewall"));
    UNTIL((result = net_accept(listener, &in))) {
        usleep(1000);
    }
    REQUIRE(result == REMOTE_ERROR && strstr(warning, "nobody has connected") && !in && !out);
    OK(net_close_listen(listener));
}

static void sizes_between(int from, int to) {
    static const size_t sizes[] = {0, 1, 8, 24, 25, 129, 256, 257, 4097, 16385, 131072, 300001, MIB};
    struct pair pair = open_pair(from, to, MIB);
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        for (int receive_first = 0; receive_first < 2; receive_first++) {
            transfer(&pair, sizes[i], sizes[i], receive_first);
            transfer(&pair, sizes[i], sizes[i] < 256 ? 256 : sizes[i], receive_first);
            transfer(&pair, sizes[i], 300001 > sizes[i] ? 300001 : MIB, receive_first);
        }
    }
    void *request = &request;
    OK(net_flush(pair.in.comm, pair.in.data, 8, pair.in.memory, &request));
    REQUIRE(!request);
    REQUIRE(net_send(pair.out.comm, pair.out.data + 1, MIB, pair.out.memory, &request) == INVALID_USAGE);
    REQUIRE(strstr(warning, "not registered"));
    REQUIRE(net_send(pair.in.comm, pair.in.data, 1, pair.in.memory, &request) == INTERNAL_ERROR);
    close_pair(&pair);
}

static void sizes(void) {
    sizes_between(0, 0);
    sizes_between(0, 1);
    sizes_between(2, 1);
    sizes_between(2, 3);
}

/* The test reads from the log that each rail took half. */
static void stripes(void) {
    struct pair pair = open_pair(2, 3, 6 * MIB);
    transfer(&pair, 6 * MIB, 6 * MIB, 1);
    close_pair(&pair);
}

/* Keeps 32 requests in flight at each end, with sizes on both sides of every threshold, and either end ahead. */
static void stream(struct pair *pair, unsigned seed) {
    enum { COUNT = 20 * DEPTH, ROOM = 300000 };
    static const size_t kinds[][2] = {{0, 0}, {8, 8}, {8, 256}, {200, 5000}, {5000, 5000}, {16, ROOM}, {ROOM, ROOM}};
    const size_t *kind[COUNT];
    void *sends[DEPTH], *receives[DEPTH], *extra = &extra;
    for (int i = 0; i < COUNT; i++) {
        kind[i] = kinds[rand_r(&seed) % (i / 64 % 2 ? 7 : 3)];
    }
    for (int i = 0; i < COUNT; i += DEPTH) {
        for (int turn = 0; turn < 2; turn++) {
            for (int k = 0; k < DEPTH; k++) {
                if (turn == i / DEPTH % 2) {
                    sends[k] = send_at(&pair->out, k * ROOM, kind[i + k][0], i + k);
                } else {
                    receives[k] = receive_at(&pair->in, k * ROOM, kind[i + k][1]);
                }
            }
        }
        OK(net_send(pair->out.comm, pair->out.data, 1, pair->out.memory, &extra));
        REQUIRE(!extra);
        OK(net_receive(pair->in.comm, pair->in.data, 1, pair->in.memory, &extra));
        REQUIRE(!extra);
        for (int k = DEPTH - 1; k >= 0; k--) {
            REQUIRE(outcome(receives[k]) == (int)kind[i + k][0] && outcome(sends[k]) == (int)kind[i + k][0]);
            check(pair->in.data + k * ROOM, kind[i + k][0], kind[i + k][1], i + k);
        }
    }
}

static void *stream_and_close(void *pair) {
    stream(pair, (uintptr_t)pair >> 6);
    close_pair(pair);
    return NULL;
}

/* As in NCCL, one thread connects and others move the data. */
static void in_flight(void) {
    struct pair pairs[] = {open_pair(0, 1, 10 * MIB), open_pair(1, 0, 10 * MIB), open_pair(2, 3, 10 * MIB)};
    pthread_t threads[3];
    for (int i = 0; i < 3; i++) {
        OK(pthread_create(&threads[i], NULL, stream_and_close, &pairs[i]));
    }
    for (int i = 0; i < 3; i++) {
        OK(pthread_join(threads[i], NULL));
    }
}

static void oversize(void) {
    static const size_t cases[][2] = {{9, 8}, {5000, 8}, {5000, 4999}};
    for (int i = 0; i < 3; i++) {
        struct pair pair = open_pair(0, 1, 8192);
        char both[64];
        void *receive = receive_at(&pair.in, 0, cases[i][1]);
        send_at(&pair.out, 0, cases[i][0], 0);
        REQUIRE(outcome(receive) == -(i < 2 ? INVALID_USAGE : REMOTE_ERROR));
        sprintf(both, "%zu bytes does not fit its receive of %zu", cases[i][0], cases[i][1]);
        REQUIRE(strstr(warning, both) && pair.in.data[cases[i][1]] == 0);
        close_pair(&pair);
    }
}

static void close_in_flight(void) {
    struct pair neighbour = open_pair(2, 3, MIB);
    for (int round = 0; round < 4; round++) {
        struct pair pair = open_pair(2, 3, 8 * MIB);
        void *receives[8], *send = NULL;
        for (int k = 0; k < 8; k++) {
            receives[k] = receive_at(&pair.in, k * MIB, MIB);
        }
        usleep(round / 2 * 50000);
        for (int k = 0; k < 6; k++) {
            send_at(&pair.out, k * MIB, k == 2 ? 8 : MIB, k);
        }
        if (round % 2) {
            dismantle(&pair.out, net_close_send);
            /* What was sent arrives whole, and the rest fails. */
            int k = 0, size;
            for (; (size = outcome(receives[k])) >= 0; k++) {
                check(pair.in.data + k * MIB, size, MIB, k);
            }
            REQUIRE(k <= 6 && size == -REMOTE_ERROR && strstr(warning, "closed at the other end"));
            dismantle(&pair.in, net_close_receive);
        } else {
            dismantle(&pair.in, net_close_receive);
            for (int k = 0; k < 3; k++) {
                send = send_at(&pair.out, 7 * MIB, 5000, 0);
            }
            REQUIRE(outcome(send) == -REMOTE_ERROR && strstr(warning, "closed at the other end"));
            dismantle(&pair.out, net_close_send);
        }
        transfer(&neighbour, MIB, MIB, 1);
    }
    close_pair(&neighbour);
}

/* aws-ofi-nccl 1379 and libfabric 8963: a burst of handshakes, and then of sends that nobody has posted receives for.
 */
static void many(void) {
    enum { COUNT = 2000 };
    static char handles[COUNT][HANDLE_BYTES];
    static struct pair pairs[COUNT];
    static void *listeners[COUNT], *sends[COUNT][2], *seconds[COUNT];
    for (int i = 0; i < COUNT; i++) {
        OK(net_listen(1, handles[i], &listeners[i]));
    }
    int open = 0;
    UNTIL(open == COUNT) {
        open = 0;
        for (int i = 0; i < COUNT; i++) {
            OK(pairs[i].out.comm ? 0 : net_connect(0, handles[i], &pairs[i].out.comm));
        }
        for (int i = 0; i < COUNT; i++) {
            OK(pairs[i].in.comm ? 0 : net_accept(listeners[i], &pairs[i].in.comm));
            open += pairs[i].out.comm && pairs[i].in.comm;
        }
    }
    for (int i = 0; i < COUNT; i++) {
        OK(net_close_listen(listeners[i]));
        furnish(&pairs[i].out, 8192);
        furnish(&pairs[i].in, 8192);
        sends[i][0] = send_at(&pairs[i].out, 0, 100, i);
        sends[i][1] = send_at(&pairs[i].out, 4096, 4000, i + 1);
    }
    for (int i = COUNT - 1; i >= 0; i--) {
        void *first = receive_at(&pairs[i].in, 0, 100), *second = receive_at(&pairs[i].in, 4096, 4096);
        REQUIRE(outcome(sends[i][0]) == 100 && outcome(first) == 100);
        seconds[i] = second;
        if (i % 100 == 0) {
            for (int k = i; k < i + 100; k++) {
                REQUIRE(outcome(sends[k][1]) == 4000 && outcome(seconds[k]) == 4000);
                check(pairs[k].in.data, 100, 100, k);
                check(pairs[k].in.data + 4096, 4000, 4096, k + 1);
            }
        }
    }
    for (int i = 0; i < COUNT; i++) {
        close_pair(&pairs[i]);
    }
}

/* The other process of `start_victim`. It answers one message, and then leaves its endpoint alone. */
static void victim(void) {
    struct end out, in;
    connect_both_ways(STDIN_FILENO, &out.comm, &in.comm);
    furnish(&out, 4096);
    furnish(&in, 64 * MIB);
    REQUIRE(outcome(send_at(&out, 0, 4096, 5)) == 4096);
    int done;
    char order;
    OK(net_test(receive_at(&in, 0, 64 * MIB), &done, NULL));
    REQUIRE(write(STDIN_FILENO, "", 1) == 1 && read(STDIN_FILENO, &order, 1) == 1);
    exit(0);
}

static pid_t start_victim(int *socket, struct end *out, struct end *in) {
    int ends[2];
    char number[16], ready;
    sprintf(number, "%d", version);
    OK(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends));
    pid_t pid = fork();
    if (pid == 0) {
        dup2(ends[1], STDIN_FILENO);
        execl("/proc/self/exe", "contract", file, number, "victim", NULL);
        _exit(1);
    }
    close(ends[1]);
    connect_both_ways(*socket = ends[0], &out->comm, &in->comm);
    furnish(out, 64 * MIB);
    furnish(in, 4096);
    REQUIRE(outcome(receive_at(in, 0, 4096)) == 4096 && read(ends[0], &ready, 1) == 1);
    check(in->data, 4096, 4096, 5);
    return pid;
}

/* Stops the victim, and starts a send that gets stuck half-way. */
static void jam(pid_t pid, struct end *out) {
    int done;
    kill(pid, SIGSTOP);
    waitpid(pid, NULL, WUNTRACED);
    void *send = send_at(out, 0, 64 * MIB, 1);
    for (int i = 0; i < 100; i++) {
        OK(net_test(send, &done, NULL));
        REQUIRE(!done);
    }
}

/* aws-ofi-nccl 161 and 346: the failure names the peer, and shows on whichever request is polled. */
static void lose_peer(int in_mid_send) {
    struct end out, in;
    struct pair bystander = open_pair(0, 1, 4096), reverse = open_pair(1, 0, 4096);
    int socket;
    char name[32];
    pid_t pid = start_victim(&socket, &out, &in);
    void *doomed = receive_at(&in, 0, 4096);
    if (in_mid_send) {
        jam(pid, &out);
    }
    kill(pid, SIGKILL);
    waitpid(pid, NULL, 0);
    sprintf(name, "pid %d on ", pid);
    REQUIRE(outcome(receive_at(&reverse.in, 0, 4096)) == -REMOTE_ERROR && strstr(warning, name));
    REQUIRE(outcome(doomed) == -REMOTE_ERROR && strstr(warning, name));
    dismantle(&out, net_close_send);
    dismantle(&in, net_close_receive);
    /* The next communicator gets a fresh endpoint, although the failed one is still open. */
    struct pair next = open_pair(1, 0, 4096);
    transfer(&next, 4096, 4096, 0);
    close_pair(&next);
    close_pair(&reverse);
    close_pair(&bystander);
}

/* tcp ends the send as cancelled, which is a failure as nobody asked for it. ofi_rxm never ends it. */
static void killed_peer(void) {
    lose_peer(1);
}

/* The provider says nothing to one who only receives. */
static void silent_peer(void) {
    lose_peer(0);
}

/* A send that is stuck half-way cannot be taken back, and yet its buffer has to be free after deregMr. */
static void stopped_peer(void) {
    struct end out, in;
    int socket, status;
    pid_t pid = start_victim(&socket, &out, &in);
    jam(pid, &out);
    dismantle(&out, net_close_send);
    dismantle(&in, net_close_receive);
    kill(pid, SIGCONT);
    REQUIRE(write(socket, "", 1) == 1 && waitpid(pid, &status, 0) == pid && status == 0);
}

/* A peer that is idle for longer than the liveness is not lost. One that exits without closing says so. */
static void exiting_peer(void) {
    struct end out, in;
    int socket, done, status;
    pid_t pid = start_victim(&socket, &out, &in);
    void *receive = receive_at(&in, 0, 4096);
    usleep(1500000 * atoi(getenv("RINGWAY_LIVENESS")));
    OK(net_test(receive, &done, NULL));
    REQUIRE(!done && write(socket, "", 1) == 1 && waitpid(pid, &status, 0) == pid && status == 0);
    REQUIRE(outcome(receive) == -REMOTE_ERROR && strstr(warning, "closed at the other end"));
    dismantle(&out, net_close_send);
    dismantle(&in, net_close_receive);
}

static int threads_named(const char *name) {
    char command[128];
    int count = -1;
    sprintf(command, "cat /proc/%d/task/*/comm | grep -c '^%s$'", getpid(), name);
    FILE *output = popen(command, "r");
    REQUIRE(fscanf(output, "%d", &count) == 1);
    pclose(output);
    return count;
}

static void reload(void) {
    for (int round = 0; round < 3; round++) {
        struct pair pair = open_pair(0, 1, 4096);
        transfer(&pair, 4096, 4096, 1);
        REQUIRE(threads_named("ringway-ofi") == 2);
        /* From v11, finalize clears away what an aborted communicator has left. */
        if (version < 11 || round != 1) {
            close_pair(&pair);
        }
        OK(net_finalize());
        UNTIL(threads_named("ringway-ofi") == 0) {
        }
        OK(dlclose(library));
        /* NCCL 2.28 has forgotten the plugin's name by now. */
        load(round == 0 ? file : strstr(file, "rccl") ? "librccl-net.so" : "libnccl-net.so");
        OK(net_init());
    }
}

static int descend(int depth) {
    volatile char frame[4096];
    frame[0] = 1;
    return depth == 0 ? 0 : descend(depth - 1) + frame[0];
}

/* The JVM leaves the program its stack, its signals, its locale and its children. */
static void guest(void) {
    struct sigaction action;
    int status;
    REQUIRE(descend(1000) == 1000);
    REQUIRE(sigaction(SIGINT, NULL, &action) == 0 && (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN));
    REQUIRE(sigaction(SIGTERM, NULL, &action) == 0 && action.sa_handler == SIG_DFL);
    REQUIRE(strcmp(setlocale(LC_ALL, NULL), "C") == 0);
    pid_t pid = fork();
    if (pid == 0) {
        _exit(net_init() == SYSTEM_ERROR && strstr(warning, "forked") ? 0 : 1);
    }
    REQUIRE(waitpid(pid, &status, 0) == pid && status == 0);
}

/* aws-ofi-nccl 322: the program exits with traffic under way, and has been using libfabric itself. */
static void shared_exit(void) {
    void *fabric = dlopen("libfabric.so.1", RTLD_NOW), *list = NULL;
    int (*get_info)(uint32_t, void *, void *, uint64_t, void *, void **) = dlsym(fabric, "fi_getinfo");
    struct pair pair = open_pair(0, 1, 32 * MIB);
    OK(get_info(1 << 16 | 17, NULL, NULL, 0, NULL, &list));
    ((void (*)(void *))dlsym(fabric, "fi_freeinfo"))(list);
    OK(dlclose(fabric));
    receive_at(&pair.in, 0, 32 * MIB);
    send_at(&pair.out, 0, 32 * MIB, 0);
    puts("passed shared_exit");
    exit(0);
}

#include "hardware.h"

#define SCENARIO(name) \
    { #name, name }

static const struct {
    const char *name;
    void (*run)(void);
} SCENARIOS[] = {
        SCENARIO(properties),   SCENARIO(handshakes),      SCENARIO(foreign_handles), SCENARIO(unanswered),
        SCENARIO(sizes),        SCENARIO(stripes),         SCENARIO(in_flight),       SCENARIO(oversize),
        SCENARIO(many),         SCENARIO(close_in_flight), SCENARIO(victim),          SCENARIO(killed_peer),
        SCENARIO(stopped_peer), SCENARIO(exiting_peer),    SCENARIO(reload),          SCENARIO(guest),
        SCENARIO(shared_exit),  SCENARIO(registrations),   SCENARIO(failed_send),     SCENARIO(gpu_memory),
        SCENARIO(host_only),    SCENARIO(silent_peer),
};

int main(int count, char **arguments) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    version = atoi(arguments[2]);
    load(file = arguments[1]);
    int result = net_init();
    if (result) {
        printf("init gave %d, and finalize %d\n", result, net_finalize());
        return 0;
    }
    for (int i = 3; i < count; i++) {
        for (size_t k = 0; k < sizeof SCENARIOS / sizeof *SCENARIOS; k++) {
            if (strcmp(arguments[i], SCENARIOS[k].name) == 0) {
                double start = now();
                SCENARIOS[k].run();
                printf("passed %s in %.1f s\n", arguments[i], now() - start);
            }
        }
    }
    return net_finalize();
}
