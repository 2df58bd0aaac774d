/* A user's table of tuning rules, which is a CSV file with a header. */
#ifndef RINGWAY_RULES_H
#define RINGWAY_RULES_H

#include <stddef.h>
#include <stdint.h>

enum { ANY = -1, COLLECTIVE_COUNT = 5, ALGORITHM_COUNT = 7, PROTOCOL_COUNT = 3 };

/* The names, in the order of NCCL's numbers. */
extern const char *const COLLECTIVES[COLLECTIVE_COUNT], *const ALGORITHMS[ALGORITHM_COUNT],
        *const PROTOCOLS[PROTOCOL_COUNT];

/* Both ends count. */
struct range {
    uint64_t min, max;
};

struct rule {
    int line;
    int collective; /* or ANY */
    struct range ranks, hosts, bytes;
    int algorithm, protocol; /* or ANY, which leaves the choice to NCCL */
    int channels;            /* or 0, likewise */
};

struct rules {
    struct rule *rows;
    size_t count;
    char error[512];
};

/* Reads a file into zeroed `rules`, whose rows the caller frees. Returns 0, or -1 with the reason in `error`. */
int rules_read(const char *path, struct rules *rules);

#endif
