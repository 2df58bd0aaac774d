/* The ends of connections, and messages whose every byte is checked, for the scenarios of contract.c. */

enum { MIB = 1 << 20, POISON = 0xee };

/* One end of a connection, with a registered buffer of its own mapping. */
struct end {
    void *comm, *memory;
    unsigned char *data;
    size_t size;
};

struct pair {
    struct end out, in;
    unsigned transfers;
};

static const char *file;

/* The plugin's numbers for the four devices. */
static int devices[] = {0, 1, 2, 3};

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
    OK(net_listen(devices[to], unaligned, &listener));
    UNTIL(pair.out.comm && pair.in.comm) {
        OK(pair.out.comm ? 0 : net_connect(devices[from], unaligned, &pair.out.comm));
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

static void *send_tagged_at(struct end *end, size_t offset, size_t size, int tag, unsigned seed) {
    void *request;
    for (size_t i = 0; i < size; i++) {
        end->data[offset + i] = pattern(i, seed);
    }
    OK(net_send_tagged(end->comm, end->data + offset, size, tag, end->memory, &request));
    REQUIRE(request);
    return request;
}

static void *send_at(struct end *end, size_t offset, size_t size, unsigned seed) {
    return send_tagged_at(end, offset, size, USUAL_TAG, seed);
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
    unsigned seed = pair->transfers++;
    void *receive = receive_first ? receive_at(&pair->in, 0, capacity) : NULL;
    void *send = send_at(&pair->out, 0, size, seed);
    REQUIRE(outcome(receive ?: receive_at(&pair->in, 0, capacity)) == (int)size);
    REQUIRE(outcome(send) == (int)size);
    check(pair->in.data, size, capacity, seed);
}

/* Runs a scenario in another process, whose standard input is the other end of a socket. */
static pid_t start_process(const char *scenario, int *socket) {
    int ends[2];
    char number[16];
    sprintf(number, "%d", version);
    OK(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends));
    pid_t pid = fork();
    if (pid == 0) {
        dup2(ends[1], STDIN_FILENO);
        execl("/proc/self/exe", "contract", file, number, scenario, NULL);
        _exit(1);
    }
    close(ends[1]);
    *socket = ends[0];
    return pid;
}
