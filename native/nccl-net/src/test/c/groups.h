/* The scenarios of contract.c for receives of several buffers, which tags choose among. */

enum { GROUP = 8, GROUP_ROOM = 300000 };

/* A grouped receive. Buffer i lies at `offset + i * room`. */
struct group {
    int count, tags[GROUP + 1];
    size_t offset, room;
    void *request;
};

static int receive_group(struct end *end, struct group *group) {
    void *data[GROUP + 1], *memories[GROUP + 1];
    size_t sizes[GROUP + 1];
    for (int i = 0; i < group->count; i++) {
        data[i] = memset(end->data + group->offset + i * group->room, POISON, group->room);
        sizes[i] = group->room;
        memories[i] = end->memory;
    }
    return net_receive_group(end->comm, group->count, data, sizes, group->tags, memories, &group->request);
}

/* Waits for a group whose buffer i has to get `sizes[i]` bytes of the pattern `seed + i`. */
static void check_group(struct end *end, struct group *group, const size_t *sizes, unsigned seed) {
    int done = 0, lengths[GROUP + 1];
    memset(lengths, -1, sizeof lengths);
    REQUIRE(group->request);
    UNTIL(done) {
        OK(net_test(group->request, &done, lengths));
    }
    for (int i = 0; i < group->count; i++) {
        REQUIRE(lengths[i] == (int)sizes[i]);
        check(end->data + group->offset + i * group->room, sizes[i], group->room, seed + i);
    }
    REQUIRE(lengths[group->count] == -1);
}

/* Groups of every size, with the sends in the reverse order of the buffers, and either end ahead. */
static void groups_of_every_size(struct pair *pair) {
    static const size_t lengths[] = {0, GROUP_ROOM, 8, 8192, 8193, 1, 270000, 5000};
    for (unsigned round = 0; round < 2 * GROUP; round++) {
        struct group group = {.count = round / 2 + 1, .room = GROUP_ROOM};
        size_t sizes[GROUP];
        void *sends[GROUP];
        for (int i = 0; i < group.count; i++) {
            group.tags[i] = 1000 * ((3 * i + round) % GROUP);
            sizes[i] = lengths[(i + round) % GROUP];
        }
        OK(round % 2 ? receive_group(&pair->in, &group) : 0);
        for (int i = group.count - 1; i >= 0; i--) {
            sends[i] = send_tagged_at(&pair->out, i * GROUP_ROOM, sizes[i], group.tags[i], round + i);
        }
        OK(round % 2 ? 0 : receive_group(&pair->in, &group));
        check_group(&pair->in, &group, sizes, round);
        for (int i = 0; i < group.count; i++) {
            REQUIRE(outcome(sends[i]) == (int)sizes[i]);
        }
    }
}

/* A receiving comm holds 32 full groups, and a sending one their 256 messages. One tag runs ahead of the next. */
static void groups_in_flight(struct pair *pair) {
    enum { ROOM = 9000 };
    static const size_t sizes[GROUP] = {ROOM, 16, 0, ROOM, 4000, 8200, 16, 16};
    struct group groups[DEPTH], extra = {.count = 2, .tags = {99, 0}, .room = 0};
    void *sends[DEPTH][GROUP];
    for (int k = 0; k < DEPTH; k++) {
        groups[k] = (struct group){GROUP, {0, 1, 2, 3, 4, 5, 6, 7}, k * GROUP * ROOM, ROOM};
        OK(receive_group(&pair->in, &groups[k]));
    }
    REQUIRE(receive_group(&pair->in, &extra) == 0 && !extra.request);
    for (int tag = GROUP - 1; tag >= 0; tag--) {
        for (int k = 0; k < DEPTH; k++) {
            sends[k][tag] = send_tagged_at(&pair->out, (k * GROUP + tag) * ROOM, sizes[tag], tag, k + tag);
        }
    }
    for (int k = 0; k < DEPTH; k++) {
        check_group(&pair->in, &groups[k], sizes, k);
        for (int tag = 0; tag < GROUP; tag++) {
            REQUIRE(outcome(sends[k][tag]) == (int)sizes[tag]);
        }
    }
}

/* aws-ofi-nccl 1237: a tag counts even in a group of one. The refused group above has left nothing on tag 99. */
static void tags_pass_each_other(struct pair *pair) {
    static const size_t sizes[] = {20000, 30, 20000};
    struct group later = {1, {7}, 0, 20000}, sooner = {2, {99, 99}, 20000, 20000};
    void *waiting = send_tagged_at(&pair->out, 0, sizes[0], 7, 0);
    void *first = send_tagged_at(&pair->out, 20000, sizes[1], 99, 1);
    void *second = send_tagged_at(&pair->out, 40000, sizes[2], 99, 2);
    OK(receive_group(&pair->in, &sooner));
    check_group(&pair->in, &sooner, sizes + 1, 1);
    OK(receive_group(&pair->in, &later));
    check_group(&pair->in, &later, sizes, 0);
    REQUIRE(outcome(waiting) == 20000 && outcome(first) == 30 && outcome(second) == 20000);
}

static void groups_on(struct pair *pair) {
    struct group too_many = {.count = GROUP + 1};
    groups_of_every_size(pair);
    groups_in_flight(pair);
    tags_pass_each_other(pair);
    REQUIRE(receive_group(&pair->in, &too_many) == INVALID_USAGE && strstr(warning, "1 to 8 buffers"));
}

static void groups(void) {
    for (int device = 0; device <= 2; device += 2) {
        struct pair pair = open_pair(device, device + 1, 3 * MIB);
        groups_on(&pair);
        close_pair(&pair);
    }
}

/* NCCL's bootstrap takes a new tag for each rank of the job. */
static void many_tags(void) {
    static const size_t size = 24;
    struct pair pair = open_pair(0, 1, 4096);
    for (int tag = 0; tag < 2000; tag++) {
        struct group group = {1, {tag}, 0, size};
        void *send = send_tagged_at(&pair.out, 0, size, tag, tag);
        OK(receive_group(&pair.in, &group));
        check_group(&pair.in, &group, &size, tag);
        REQUIRE(outcome(send) == (int)size);
    }
    close_pair(&pair);
}

/* Both processes do the same, each sending to the other, on one rail and then on two. */
static void exchange(int socket) {
    for (int device = 0; device <= 2; device += 2) {
        struct pair pair = {0};
        char done;
        connect_both_ways(socket, devices[device], &pair.out.comm, &pair.in.comm);
        furnish(&pair.out, 10 * MIB);
        furnish(&pair.in, 10 * MIB);
        transfer(&pair, 6 * MIB, 10 * MIB, 1);
        stream(&pair, 1, 4 * DEPTH);
        groups_on(&pair);
        REQUIRE(write(socket, "", 1) == 1 && read(socket, &done, 1) == 1);
        close_pair(&pair);
    }
}

static void partner(void) {
    exchange(STDIN_FILENO);
}

static void two_processes(void) {
    int socket, status;
    pid_t pid = start_process("partner", &socket);
    exchange(socket);
    REQUIRE(waitpid(pid, &status, 0) == pid && status == 0);
}
