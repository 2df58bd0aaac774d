/* The two functions by which Python reaches dev.ringway.torch.Entry. */
#include <stddef.h>
#include <stdint.h>

#include "jvm.h"

#define EXPORT __attribute__((visibility("default")))

static int64_t (*java_call)(const int64_t *words);

/* Returns NULL, or why Java cannot be used. The arguments of the first call must live as long as the process. */
EXPORT const char *ringway_start(const char *java_home, const char *const *class_path, int paths) {
    static struct jvm_entry entry = {.title = "Ringway", .class_name = "dev.ringway.torch.Entry", .table = &java_call};
    entry.java_home = java_home;
    entry.class_path = class_path;
    entry.paths = paths;
    return jvm_enter(&entry);
}

/* Python's faulthandler and PyTorch's handler of fatal signals can be switched on at any time, so each call checks. */
EXPORT int64_t ringway_call(const int64_t *words) {
    jvm_reclaim_signals();
    return java_call(words);
}
