/* The scenarios of contract.c that read devices and merge them. */

#define AT(type, offset) (*(type *)(raw + (offset)))

static int pointers_of(int device) {
    _Alignas(8) char raw[128];
    OK(net_properties(devices[device], raw));
    return AT(int, 24);
}

/* Where `speed` is. Later members keep their distance from it. */
static int speed_offset(void) {
    return version < 8 ? 28 : version == 8 ? 32 : 36;
}

/* Does what NCCL does with NCCL_NET_FORCE_MERGE, and so finds the four devices that the test has named. */
static void find_devices(void) {
    _Alignas(8) char raw[128];
    char wanted[256], *groups = wanted, *names;
    int count, next = 2;
    OK(net_devices(&count));
    snprintf(wanted, sizeof wanted, "%s", getenv("NCCL_NET_FORCE_MERGE") ?: "");
    while (*wanted && (names = strsep(&groups, ";"))) {
        int members[9] = {0};
        for (char *name; (name = strsep(&names, ","));) {
            for (int i = 0; i < count; i++) {
                OK(net_properties(i, raw));
                if (strcmp(AT(char *, 0), name) == 0) {
                    members[++members[0]] = i;
                }
            }
        }
        OK(net_merge(members, &devices[next++]));
    }
    if (getenv("ONE_ENDPOINT")) {
        devices[1] = devices[0];
        devices[3] = devices[2];
    }
}

static void properties(void) {
    static const int lengths[] = {[6] = 48, 56, 64, 104, 104, 112, 128};
    _Alignas(8) unsigned char raw[256];
    int count, speed = speed_offset(), limits = version == 12 ? 104 : 88, merged = version >= 11;
    REQUIRE(strcmp(table[0], "Ringway") == 0);
    OK(net_devices(&count));
    REQUIRE(count == (merged ? 8 : 4));
    OK(net_properties(0, raw));
    uint64_t first_guid = AT(uint64_t, 16);
    memset(raw, POISON, sizeof raw);
    OK(net_properties(devices[2], raw));
    REQUIRE(strcmp(AT(char *, 0), "lo#3+lo#4") == 0 && !AT(char *, 8));
    REQUIRE(first_guid >> 32 && AT(uint64_t, 16) == first_guid + 2);
    REQUIRE(AT(int, 24) == HOST && AT(int, 28) == 0 && AT(int, 32) == 0 && AT(float, speed + 8) == 0);
    REQUIRE(AT(int, speed + 12) >= 2000 && AT(int, speed + 16) == 8);
    REQUIRE(version < 7 || (!AT(int, speed + 20) && !AT(int, speed + 24)));
    REQUIRE(version < 9 || (AT(int, 64) == 1 + merged && AT(int, 68) == 2 && AT(int, 72) == 3 * merged));
    REQUIRE(version < 9 || (AT(size_t, limits) == 1 << 30 && AT(size_t, limits + 8) == 1 << 30));
    REQUIRE(version < 11 || AT(int, limits + 16) == 1);
    REQUIRE(version < 12 || (AT(int16_t, 124) == -1 && AT(int16_t, 126) == -1));
    REQUIRE(raw[lengths[version]] == POISON);
    REQUIRE(!table[17] && !table[18] && (version < 11 || table[20]));
    REQUIRE(net_properties(count, raw) == INVALID_USAGE && strstr(warning, "no device"));
}

/* Up to 2.27, NCCL makes a device even of a single card, and finds its place by that card's name. */
static void merging(void) {
    _Alignas(8) char raw[128];
    int before, after, index, saved = devices[2];
    if (version < 9) {
        return;
    }
    OK(net_devices(&before));
    REQUIRE(net_merge((int[]){1, 1}, &index) == 0 && index == before);
    REQUIRE(net_properties(index, raw) == 0 && strcmp(AT(char *, 0), "lo#2") == 0);
    REQUIRE(net_merge((int[]){3, 0, 1, 2}, &devices[2]) == 0 && net_devices(&after) == 0 && after == before + 2);
    REQUIRE(net_properties(devices[2], raw) == 0 && AT(int, 64) == 3 && AT(int, 76) == 2);
    struct pair pair = open_pair(2, 2, 3 * MIB);
    transfer(&pair, 3 * MIB - 1, 3 * MIB, 1);
    close_pair(&pair);
    devices[2] = saved;
    REQUIRE(net_merge((int[]){0}, &index) == INVALID_USAGE);
    REQUIRE(net_merge((int[]){2, 0, before}, &index) == INVALID_USAGE && strstr(warning, "can be merged"));
}

/* The test reads these, which depend on the platform. */
static void report(void) {
    _Alignas(8) char raw[128], text[4096] = "";
    OK(net_properties(0, raw));
    printf("the latency is %g, and NCCL_PROTO is %s\n", AT(float, speed_offset() + 8), getenv("NCCL_PROTO") ?: "unset");
    FILE *topology = fopen(getenv("NCCL_TOPO_FILE") ?: "", "r");
    REQUIRE(!topology || (fread(text, 1, sizeof text - 1, topology) && fclose(topology) == 0));
    puts(text);
}
