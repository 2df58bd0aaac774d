/*
 * Asks the tuner what NCCL would, and prints what NCCL would then take.
 * Usage: tuner LIBRARY VERSION RANKS HOSTS [COLLECTIVE:BYTES]...
 *
 * As in NCCL, only an allreduce has a tree. LL128 is off, and the ring with LL is cheapest.
 */
#include "net.h"

enum { ALGORITHMS = 7, PROTOCOLS = 3, ALL_REDUCE = 4 };

static void ask(const char *call) {
    static const char *const names[] = {"tree/ll", "tree/ll128", "tree/simple", "ring/ll", "ring/ll128", "ring/simple"};
    float costs[ALGORITHMS * PROTOCOLS];
    int collective, channels = 0, best = 3;
    size_t bytes, chunk = 4096;
    REQUIRE(sscanf(call, "%d:%zu", &collective, &bytes) == 2);
    for (int i = 0; i < ALGORITHMS * PROTOCOLS; i++) {
        costs[i] = i >= 6 || i % 3 == 1 || (i < 3 && collective != ALL_REDUCE) ? -1 : i < 3 ? 20 + i : 10 + i;
    }
    OK(version == 3 ? SLOT(2, void *, int, size_t, int, float *, int, int, int *)(context, collective, bytes, 1, costs,
                                                                                 ALGORITHMS, PROTOCOLS, &channels)
                    : SLOT(2, void *, int, size_t, int, float *, int, int, int, int *)(
                              context, collective, bytes, 1, costs, ALGORITHMS, PROTOCOLS, 0, &channels));
    for (int i = 0; i < ALGORITHMS * PROTOCOLS; i++) {
        best = costs[i] >= 0 && costs[i] < costs[best] ? i : best;
    }
    if (version >= 6 && table[4]) {
        OK(SLOT(4, void *, int, size_t, int, int, int, size_t *)(context, collective, bytes, 1, 2, 2, &chunk));
    }
    REQUIRE(best < 6 && chunk == 4096);
    printf(channels ? "took %s/%d\n" : "took %s\n", names[best], channels);
}

int main(int count, char **arguments) {
    char symbol[32];
    size_t ranks = atoi(arguments[3]), hosts = atoi(arguments[4]);
    version = atoi(arguments[2]);
    sprintf(symbol, "ncclTunerPlugin_v%d", version);
    REQUIRE((library = dlopen(arguments[1], RTLD_NOW | RTLD_LOCAL)) && (table = dlsym(library, symbol)));
    int result = version < 5 ? SLOT(1, size_t, size_t, void *, void **)(ranks, hosts, logger, &context)
                             : SLOT(1, void **, uint64_t, size_t, size_t, void *, void *, void *)(
                                       &context, 7, ranks, hosts, logger, NULL, NULL);
    printf("init gave %d\n", result);
    for (int i = 5; i < count && result == 0; i++) {
        ask(arguments[i]);
    }
    return SLOT(3, void *)(context);
}
