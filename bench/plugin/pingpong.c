/*
 * Times a ping-pong between two processes through the plugin's table, and through libfabric called straight from C with
 * the least that moves a tagged message: no credits, no locks and no checks. The two take turns in the same processes.
 */
#include "../../native/nccl-net/src/test/c/net.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <rdma/fi_cm.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_tagged.h>
#include <sys/socket.h>
#include <sys/wait.h>

enum { MAX_BYTES = 1 << 20, WARM_UP_TURNS = 60, TURNS = 101 };

/* A way to move messages. One send and one receive are under way at a time. */
struct way {
    void (*send)(size_t), (*receive)(size_t), (*await_send)(void), (*await_receive)(void);
};

static char *outgoing, *incoming;

static void *out, *in, *out_memory, *in_memory, *send_request, *receive_request;

static void plugin_send(size_t size) {
    REQUIRE(net_send(out, outgoing, size, out_memory, &send_request) == 0 && send_request);
}

static void plugin_receive(size_t size) {
    REQUIRE(net_receive(in, incoming, size, in_memory, &receive_request) == 0 && receive_request);
}

static void plugin_await(void *request) {
    for (int done = 0, size; !done;) {
        OK(net_test(request, &done, &size));
    }
}

static void plugin_await_send(void) {
    plugin_await(send_request);
}

static void plugin_await_receive(void) {
    plugin_await(receive_request);
}

static void plugin_open(int socket) {
    version = 12;
    verbose = 0;
    load("libnccl-net-ringway.so");
    OK(net_init());
    connect_both_ways(socket, 0, &out, &in);
    OK(net_register(out, outgoing, MAX_BYTES, HOST, &out_memory));
    OK(net_register(in, incoming, MAX_BYTES, HOST, &in_memory));
}

static struct fi_info *info;
static struct fid_ep *endpoint;
static struct fid_cq *queue;
static fi_addr_t peer;
static int sending, receiving;

static void bare_poll(void) {
    struct fi_cq_tagged_entry entries[16];
    ssize_t count = fi_cq_read(queue, entries, 16);
    REQUIRE(count > 0 || count == -FI_EAGAIN);
    for (ssize_t i = 0; i < count; i++) {
        *(int *)entries[i].op_context = 0;
    }
}

static void bare_send(size_t size) {
    ssize_t status;
    int injects = size <= info->tx_attr->inject_size;
    while ((status = injects ? fi_tinject(endpoint, outgoing, size, peer, 1)
                             : fi_tsend(endpoint, outgoing, size, NULL, peer, 1, &sending))
           == -FI_EAGAIN) {
        bare_poll();
    }
    OK(status);
    sending = !injects;
}

static void bare_receive(size_t size) {
    receiving = 1;
    OK(fi_trecv(endpoint, incoming, size, NULL, FI_ADDR_UNSPEC, 1, 0, &receiving));
}

static void bare_await_send(void) {
    while (sending) {
        bare_poll();
    }
}

static void bare_await_receive(void) {
    while (receiving) {
        bare_poll();
    }
}

static void bare_open(int socket) {
    struct fi_info *hints = fi_allocinfo();
    struct fid_fabric *fabric;
    struct fid_domain *domain;
    struct fid_av *addresses;
    char address[64];
    size_t length = sizeof address;
    hints->caps = FI_TAGGED;
    hints->addr_format = FI_SOCKADDR_IN;
    hints->ep_attr->type = FI_EP_RDM;
    hints->domain_attr->threading = FI_THREAD_DOMAIN;
    hints->domain_attr->control_progress = hints->domain_attr->data_progress = FI_PROGRESS_MANUAL;
    OK(fi_getinfo(FI_VERSION(1, 17), NULL, NULL, 0, hints, &info));
    while (strcmp(info->domain_attr->name, "lo")
           || strcmp(info->fabric_attr->prov_name, getenv("RINGWAY_OFI_PROVIDER"))) {
        REQUIRE(info = info->next);
    }
    OK(fi_fabric(info->fabric_attr, &fabric, NULL));
    OK(fi_domain(fabric, info, &domain, NULL));
    OK(fi_av_open(domain, &(struct fi_av_attr){.type = FI_AV_TABLE}, &addresses, NULL));
    OK(fi_cq_open(domain, &(struct fi_cq_attr){.format = FI_CQ_FORMAT_TAGGED}, &queue, NULL));
    OK(fi_endpoint(domain, info, &endpoint, NULL));
    OK(fi_ep_bind(endpoint, &addresses->fid, 0));
    OK(fi_ep_bind(endpoint, &queue->fid, FI_SEND | FI_RECV));
    OK(fi_enable(endpoint));
    OK(fi_getname(&endpoint->fid, address, &length));
    REQUIRE(write(socket, address, length) == (ssize_t)length && read(socket, address, length) == (ssize_t)length);
    REQUIRE(fi_av_insert(addresses, address, 1, &peer, 0, NULL) == 1);
}

/* Returns the microseconds that a message takes one way. Each receive is posted before its message is sent. */
static double turn(const struct way *way, int leads, size_t size, int trips) {
    double start = now();
    way->receive(size);
    for (int i = 1; i <= trips; i++) {
        if (leads) {
            outgoing[size - 1] = i;
            way->send(size);
            way->await_send();
        }
        way->await_receive();
        REQUIRE(incoming[size - 1] == (char)i);
        if (i < trips) {
            way->receive(size);
        }
        if (!leads) {
            outgoing[size - 1] = i;
            way->send(size);
            way->await_send();
        }
    }
    return (now() - start) * 1e6 / trips / 2;
}

/* BBR paces each socket by its own past, so the two ways would not meet the same conditions. Reno does not pace. */
static void stop_pacing(void) {
    for (int descriptor = 0; descriptor < 1024; descriptor++) {
        setsockopt(descriptor, IPPROTO_TCP, TCP_CONGESTION, "reno", 4);
    }
}

static int ascending(const void *a, const void *b) {
    return (*(double *)a > *(double *)b) - (*(double *)a < *(double *)b);
}

static double median(double *values) {
    qsort(values, TURNS, sizeof *values, ascending);
    return values[TURNS / 2];
}

int main(void) {
    static const struct way bare = {bare_send, bare_receive, bare_await_send, bare_await_receive};
    static const struct way plugin = {plugin_send, plugin_receive, plugin_await_send, plugin_await_receive};
    static const struct {
        size_t size;
        int trips;
    } cases[] = {{8, 1000}, {4096, 500}, {MAX_BYTES, 30}};
    int ends[2];
    OK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
    int leads = fork() != 0;
    alarm(300);
    outgoing = memset(aligned_alloc(4096, MAX_BYTES), 1, MAX_BYTES);
    incoming = memset(aligned_alloc(4096, MAX_BYTES), 0, MAX_BYTES);
    plugin_open(ends[leads]);
    bare_open(ends[leads]);
    turn(&bare, leads, 8, 2);
    stop_pacing();
    for (int c = 0; c < 3; c++) {
        double bare_times[TURNS], plugin_times[TURNS], ratios[TURNS];
        for (int i = -WARM_UP_TURNS; i < TURNS; i++) {
            int k = i < 0 ? 0 : i;
            bare_times[k] = turn(&bare, leads, cases[c].size, cases[c].trips);
            plugin_times[k] = turn(&plugin, leads, cases[c].size, cases[c].trips);
            ratios[k] = plugin_times[k] / bare_times[k];
        }
        if (leads) {
            printf("libfabric %d.%-2d %-11s %-6s %7zu B   C %7.2f us   plugin %7.2f us   ratio %.3f\n",
                   FI_MAJOR(fi_version()), FI_MINOR(fi_version()), info->fabric_attr->prov_name,
                   getenv("RINGWAY_OFI_PROTOCOL"), cases[c].size, median(bare_times), median(plugin_times), median(ratios));
        }
    }
    int status = 0;
    return leads && (wait(&status) < 0 || status != 0);
}
