/*
 * Holds the plugin to NCCL's contract. Usage: contract LIBRARY VERSION SCENARIO...
 *
 * Devices 0 and 1 have one rail, and 2 and 3 have two, so that one thread can have both ends on different endpoints.
 * With ONE_ENDPOINT in the environment, 1 is 0 and 3 is 2, as the shm provider connects no two endpoints of a process.
 */
#include "net.h"

#include <locale.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "ends.h"

#include "devices.h"

static void handshakes(void) {
    char handle[HANDLE_BYTES];
    void *listener, *out = &out, *in = &in;
    OK(net_listen(devices[1], handle, &listener));
    OK(net_accept(listener, &in));
    REQUIRE(!in);
    /* A listener serves again and again, and the sender does not wait for accept. */
    for (int i = 0; i < 3; i++) {
        out = NULL;
        UNTIL(out) {
            OK(net_connect(devices[0], handle, &out));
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
    OK(net_listen(devices[1], handle, &unused));
    OK(net_close_listen(unused));
    UNTIL(result) {
        result = net_connect(devices[0], handle, &out);
        REQUIRE(!out);
    }
    REQUIRE(result == REMOTE_ERROR && strstr(warning, "its listener is closed"));
    OK(net_close_listen(listener));
}

/* aws-ofi-nccl 715 */
static void foreign_handles(void) {
    char handle[HANDLE_BYTES] = {0};
    void *listener, *out;
    REQUIRE(net_connect(devices[0], handle, &out) == INVALID_USAGE && !out && strstr(warning, "not one of Ringway's"));
    OK(net_listen(devices[1], handle, &listener));
    handle[4]++;
    REQUIRE(net_connect(devices[0], handle, &out) == INVALID_USAGE && strstr(warning, "the same release"));
    handle[4]--;
    handle[8]++;
    REQUIRE(net_connect(devices[0], handle, &out) == INVALID_USAGE && strstr(warning, "another provider"));
    OK(net_close_listen(listener));
}

/* aws-ofi-nccl 663. The listener drops what lacks its secret, as a firewall would drop everything. */
static void unanswered(void) {
    char handle[HANDLE_BYTES];
    void *listener, *out, *in;
    int result = 0;
    OK(net_listen(devices[1], handle, &listener));
    OK(net_accept(listener, &in));
    handle[12]++;
    UNTIL(result) {
        result = net_connect(devices[0], handle, &out);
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
    static const size_t sizes[] = {0, 1, 8, 24, 25, 88, 89, 4097, 8192, 8193, 16385, 131072, 300001, MIB};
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
    sizes_between(2, 3);
    if (devices[0] != devices[1]) {
        sizes_between(2, 1);
    }
}

/* The test reads from the log how the rails shared a message that fills its receive, and one that does not. */
static void stripes(void) {
    struct pair pair = open_pair(2, 3, 6 * MIB);
    transfer(&pair, 6 * MIB, 6 * MIB, 1);
    transfer(&pair, MIB, 6 * MIB, 1);
    close_pair(&pair);
}

/* NCCL sends a user's registered buffer in messages of this size. */
static void gigabyte(void) {
    struct pair pair = open_pair(2, 3, 1 << 30);
    transfer(&pair, 1 << 30, 1 << 30, 1);
    close_pair(&pair);
}

/* Keeps 32 requests in flight at each end, with sizes on both sides of every threshold, and either end ahead. */
static void stream(struct pair *pair, unsigned seed, int count) {
    enum { ROOM = 300000 };
    static const size_t kinds[][2] = {{0, 0}, {8, 8}, {8, 256}, {200, 5000}, {8193, 9000}, {16, ROOM}, {ROOM, ROOM}};
    const size_t *kind[count];
    void *sends[DEPTH], *receives[DEPTH], *extra = &extra;
    for (int i = 0; i < count; i++) {
        kind[i] = kinds[rand_r(&seed) % (i / 64 % 2 ? 7 : 3)];
    }
    for (int i = 0; i < count; i += DEPTH) {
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
    stream(pair, (uintptr_t)pair >> 6, 12 * DEPTH);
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
    static const size_t cases[][2] = {{9, 8}, {20000, 8}, {20000, 19999}};
    for (int i = 0; i < 3; i++) {
        struct pair pair = open_pair(0, 1, 32768);
        char both[64];
        void *receive = receive_at(&pair.in, 0, cases[i][1]);
        send_at(&pair.out, 0, cases[i][0], 0);
        /* The sender finds the last fault, and tells the receiver unless their endpoint does first. */
        REQUIRE(outcome(receive) == -(i < 2 || devices[0] == devices[1] ? INVALID_USAGE : REMOTE_ERROR));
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
                send = send_at(&pair.out, 7 * MIB, 50000, 0);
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
        OK(net_listen(devices[1], handles[i], &listeners[i]));
    }
    int open = 0;
    UNTIL(open == COUNT) {
        open = 0;
        for (int i = 0; i < COUNT; i++) {
            OK(pairs[i].out.comm ? 0 : net_connect(devices[0], handles[i], &pairs[i].out.comm));
        }
        for (int i = 0; i < COUNT; i++) {
            OK(pairs[i].in.comm ? 0 : net_accept(listeners[i], &pairs[i].in.comm));
            open += pairs[i].out.comm && pairs[i].in.comm;
        }
    }
    for (int i = 0; i < COUNT; i++) {
        OK(net_close_listen(listeners[i]));
        furnish(&pairs[i].out, 16384);
        furnish(&pairs[i].in, 16384);
        sends[i][0] = send_at(&pairs[i].out, 0, 100, i);
        sends[i][1] = send_at(&pairs[i].out, 4096, 9000, i + 1);
    }
    for (int i = COUNT - 1; i >= 0; i--) {
        void *first = receive_at(&pairs[i].in, 0, 100), *second = receive_at(&pairs[i].in, 4096, 9999);
        REQUIRE(outcome(sends[i][0]) == 100 && outcome(first) == 100);
        seconds[i] = second;
        if (i % 100 == 0) {
            for (int k = i; k < i + 100; k++) {
                REQUIRE(outcome(sends[k][1]) == 9000 && outcome(seconds[k]) == 9000);
                check(pairs[k].in.data, 100, 100, k);
                check(pairs[k].in.data + 4096, 9000, 9999, k + 1);
            }
        }
    }
    for (int i = 0; i < COUNT; i++) {
        close_pair(&pairs[i]);
    }
}

#include "groups.h"
#include "hardware.h"
#include "processes.h"

#define SCENARIO(name) \
    { #name, name }

static const struct {
    const char *name;
    void (*run)(void);
} SCENARIOS[] = {
        SCENARIO(properties), SCENARIO(merging), SCENARIO(report),
        SCENARIO(handshakes), SCENARIO(foreign_handles), SCENARIO(unanswered),
        SCENARIO(sizes), SCENARIO(stripes), SCENARIO(gigabyte),
        SCENARIO(in_flight), SCENARIO(oversize), SCENARIO(many),
        SCENARIO(close_in_flight), SCENARIO(groups), SCENARIO(many_tags),
        SCENARIO(partner), SCENARIO(two_processes), SCENARIO(victim),
        SCENARIO(killed_peer), SCENARIO(silent_peer), SCENARIO(stopped_peer),
        SCENARIO(exiting_peer), SCENARIO(reload), SCENARIO(guest),
        SCENARIO(shared_exit), SCENARIO(registrations), SCENARIO(failed_send),
        SCENARIO(host_only), SCENARIO(gpu_memory), SCENARIO(eager_gpu_memory),
        SCENARIO(reordered_writes), SCENARIO(refused_cancellations), SCENARIO(slow_registration),
        SCENARIO(unreachable_peer), SCENARIO(stuck_close),
};

int main(int count, char **arguments) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    alarm(4 * WAIT_SECONDS);
    version = atoi(arguments[2]);
    load(file = arguments[1]);
    int result = net_init();
    if (result) {
        printf("init gave %d, and finalize %d\n", result, net_finalize());
        return 0;
    }
    find_devices();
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
