/* The scenarios of contract.c in which a peer is lost, or the plugin has to be a good guest in its process. */

/* The other process of `start_victim`. It answers one message, and then leaves its endpoint alone. */
static void victim(void) {
    struct end out, in;
    connect_both_ways(STDIN_FILENO, 0, &out.comm, &in.comm);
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
    char ready;
    pid_t pid = start_process("victim", socket);
    connect_both_ways(*socket, 0, &out->comm, &in->comm);
    furnish(out, 64 * MIB);
    furnish(in, 65536);
    REQUIRE(outcome(receive_at(in, 0, 4096)) == 4096 && read(*socket, &ready, 1) == 1);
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
    void *doomed = receive_at(&in, 0, 65536);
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
    void *receive = receive_at(&in, 0, 65536);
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
        /* NCCL counts the devices anew, and must not find those that it had merged. */
        int count;
        OK(net_init());
        REQUIRE(net_devices(&count) == 0 && count == (version >= 11 ? 6 : 4));
        find_devices();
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
