/*
 * The tuner that NCCL and RCCL load, v3 to v6. NCCL asks it about every collective, on the caller's thread, so it is
 * all in C. It needs neither a JVM nor the network plugin.
 *
 * NCCL passes a cost for each algorithm and protocol, below 0 if that pair cannot do the call, and then takes the
 * cheapest. The tuner only ever lowers the cost of a pair that can.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "rules.h"

#define EXPORTED __attribute__((visibility("default")))

enum { SUCCESS = 0, SYSTEM_ERROR = 2, INVALID_USAGE = 5, LOG_WARN = 2, LOG_INFO = 3, INIT_AND_TUNING = 0x41 };

typedef void logger_t(int level, unsigned long subsystems, const char *file, int line, const char *format, ...);

/*
 * Through this, `ringway tune` steers the tuner of its own process in place of a table. A choice is an algorithm times
 * PROTOCOL_COUNT, plus a protocol. TunerTrial.java has the same layout.
 */
EXPORTED struct {
    _Atomic int active;
    _Atomic int forced;    /* the choice to take, or ANY */
    _Atomic int hosts;     /* of the last communicator */
    _Atomic int usable;    /* a bit for each choice that could do the last call */
    _Atomic int preferred; /* the one that NCCL would have taken for it */
} ringway_tuner_trial;

/* The rules for one communicator. NCCL uses it from one thread at a time. */
struct tuner {
    logger_t *logger;
    struct rules rules;
    unsigned char *logged; /* for each rule, a bit for each collective */
};

struct costs {
    float *cells;
    int algorithms, protocols;
};

#define LOG(tuner, level, format, ...)                                                                 \
    do {                                                                                               \
        if ((tuner)->logger) {                                                                         \
            (tuner)->logger(level, level == LOG_WARN ? ~0UL : INIT_AND_TUNING, "ringway", 0,           \
                            "TUNER/Ringway: " format, __VA_ARGS__);                                    \
        }                                                                                              \
    } while (0)

static int holds(struct range range, uint64_t value) {
    return range.min <= value && value <= range.max;
}

/* Returns RINGWAY_TUNER_FILE without the blanks and quotes that an env file may leave around it. */
static const char *path_of_table(char *path, size_t room) {
    static const char WRAPPING[] = " \t\r\n\"'";
    const char *value = getenv("RINGWAY_TUNER_FILE") ?: "";
    value += strspn(value, WRAPPING);
    int length = strlen(value);
    while (length > 0 && strchr(WRAPPING, value[length - 1])) {
        length--;
    }
    snprintf(path, room, "%.*s", length, value);
    return path;
}

/* Keeps the rules for one shape of communicator, and returns a checksum by which a user can compare the ranks. */
static unsigned keep_rules_for(struct rules *rules, size_t ranks, size_t hosts) {
    size_t kept = 0;
    uint64_t sum = 0;
    for (size_t i = 0; i < rules->count; i++) {
        struct rule rule = rules->rows[i];
        if (holds(rule.ranks, ranks) && holds(rule.hosts, hosts)) {
            uint64_t facts[] = {rule.collective, rule.bytes.min, rule.bytes.max,
                                rule.algorithm,  rule.protocol,  rule.channels};
            for (size_t k = 0; k < sizeof facts / sizeof *facts; k++) {
                sum = (sum + facts[k] + 2) * 0x9e3779b97f4a7c15;
            }
            rules->rows[kept++] = rule;
        }
    }
    rules->count = kept;
    return sum >> 32;
}

static int finalize(void *context) {
    struct tuner *tuner = context;
    if (tuner) {
        free(tuner->rules.rows);
        free(tuner->logged);
        free(tuner);
    }
    return SUCCESS;
}

static int load(struct tuner *tuner, size_t ranks, size_t hosts) {
    char path[4096];
    if (!*path_of_table(path, sizeof path)) {
        LOG(tuner, LOG_WARN, "%s is not set, so every choice is left to NCCL", "RINGWAY_TUNER_FILE");
        return SUCCESS;
    }
    /* To go on without the table would be to differ from the ranks that have it. */
    if (rules_read(path, &tuner->rules)) {
        LOG(tuner, LOG_WARN, "cannot use RINGWAY_TUNER_FILE: %s", tuner->rules.error);
        return INVALID_USAGE;
    }
    size_t all = tuner->rules.count;
    unsigned checksum = keep_rules_for(&tuner->rules, ranks, hosts);
    LOG(tuner, LOG_INFO, "%zu of the %zu rules in %s are for %zu ranks on %zu hosts; their checksum is %08x",
        tuner->rules.count, all, path, ranks, hosts, checksum);
    return (tuner->logged = calloc(all + 1, 1)) ? SUCCESS : SYSTEM_ERROR;
}

static int init_v3(size_t ranks, size_t hosts, logger_t *logger, void **context) {
    struct tuner *tuner = *context = calloc(1, sizeof *tuner);
    if (!tuner) {
        return SYSTEM_ERROR;
    }
    tuner->logger = logger;
    ringway_tuner_trial.hosts = hosts;
    int result = ringway_tuner_trial.active ? SUCCESS : load(tuner, ranks, hosts);
    if (result != SUCCESS) {
        finalize(tuner);
        *context = NULL;
    }
    return result;
}

static int init_v5(void **context, uint64_t id, size_t ranks, size_t hosts, logger_t *logger, void *domains,
                   void *constants) {
    return init_v3(ranks, hosts, logger, context);
}

static float *cost_of(struct costs costs, int choice) {
    int algorithm = choice / PROTOCOL_COUNT, protocol = choice % PROTOCOL_COUNT;
    if (algorithm >= costs.algorithms || protocol >= costs.protocols) {
        return NULL;
    }
    float *cost = &costs.cells[algorithm * costs.protocols + protocol];
    return *cost >= 0 ? cost : NULL;
}

/* Returns the cheapest usable choice that has an algorithm and a protocol, either of which may be ANY, or else ANY. */
static int cheapest(struct costs costs, int algorithm, int protocol) {
    int best = ANY;
    for (int choice = 0; choice < ALGORITHM_COUNT * PROTOCOL_COUNT; choice++) {
        if ((algorithm == ANY || algorithm == choice / PROTOCOL_COUNT)
            && (protocol == ANY || protocol == choice % PROTOCOL_COUNT) && cost_of(costs, choice)
            && (best == ANY || *cost_of(costs, choice) < *cost_of(costs, best))) {
            best = choice;
        }
    }
    return best;
}

static void run_trial(struct costs costs) {
    int usable = 0, forced = ringway_tuner_trial.forced;
    for (int choice = 0; choice < ALGORITHM_COUNT * PROTOCOL_COUNT; choice++) {
        usable |= (cost_of(costs, choice) != NULL) << choice;
    }
    ringway_tuner_trial.usable = usable;
    ringway_tuner_trial.preferred = cheapest(costs, ANY, ANY);
    if (forced != ANY && usable >> forced & 1) {
        *cost_of(costs, forced) = 0;
    }
}

/* The last rule that fits the call wins, unless NCCL cannot do what it asks. */
static int choose_v4(void *context, int collective, size_t bytes, int pipelined, float *cells, int algorithms,
                     int protocols, int registered, int *channels) {
    struct tuner *tuner = context;
    struct costs costs = {cells, algorithms, protocols};
    if (ringway_tuner_trial.active) {
        run_trial(costs);
        return SUCCESS;
    }
    for (size_t i = tuner && collective < COLLECTIVE_COUNT ? tuner->rules.count : 0; i-- > 0;) {
        const struct rule *rule = &tuner->rules.rows[i];
        if ((rule->collective != ANY && rule->collective != collective) || !holds(rule->bytes, bytes)) {
            continue;
        }
        int choice = cheapest(costs, rule->algorithm, rule->protocol), first = !(tuner->logged[i] >> collective & 1);
        tuner->logged[i] |= 1 << collective;
        if (choice == ANY) {
            if (first) {
                LOG(tuner, LOG_INFO, "line %d is passed over for %s of %zu bytes, which NCCL cannot do that way here",
                    rule->line, COLLECTIVES[collective], bytes);
            }
            continue;
        }
        if (first) {
            LOG(tuner, LOG_INFO, "line %d gives %s of %zu bytes the algorithm %s and the protocol %s", rule->line,
                COLLECTIVES[collective], bytes, ALGORITHMS[choice / PROTOCOL_COUNT],
                PROTOCOLS[choice % PROTOCOL_COUNT]);
        }
        if (rule->algorithm != ANY || rule->protocol != ANY) {
            *cost_of(costs, choice) = 0;
        }
        if (rule->channels) {
            *channels = rule->channels;
        }
        break;
    }
    return SUCCESS;
}

static int choose_v3(void *context, int collective, size_t bytes, int pipelined, float *cells, int algorithms,
                     int protocols, int *channels) {
    return choose_v4(context, collective, bytes, pipelined, cells, algorithms, protocols, 0, channels);
}

/* NCCL has put its own size there, which stays. */
static int size_chunk(void *context, int collective, size_t bytes, int algorithm, int protocol, int channels,
                      size_t *chunk) {
    return SUCCESS;
}

typedef void (*slot_t)(void);

struct table {
    const char *name;
    slot_t init, get_collective_info, finalize;
    slot_t get_chunk_size; /* from v6 */
};

#define TABLE(version, starts, chooses)                                                                 \
    EXPORTED struct table ncclTunerPlugin_##version = {"Ringway", (slot_t)init_##starts,                \
                                                       (slot_t)choose_##chooses, (slot_t)finalize,      \
                                                       (slot_t)size_chunk}

TABLE(v3, v3, v3);
TABLE(v4, v3, v4);
TABLE(v5, v5, v4);
TABLE(v6, v5, v4);
