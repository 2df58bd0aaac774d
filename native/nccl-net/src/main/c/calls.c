/* Has dev.ringway.ncclnet.Entry fill in the calls. The build defines FOR_RCCL as 0 or 1. */
#define _GNU_SOURCE
#include "calls.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "jvm.h"

enum { JAR_COUNT = 4 };

static const char *const JARS[JAR_COUNT] = {"ringway-nccl-net.jar", "ringway-ofi.jar", "ringway-native.jar", "ringway.jar"};

struct calls java;

static struct calls bound;
static const char *class_path[JAR_COUNT];

static void before_exit(void) {
    java.exit();
}

static const struct jvm_entry ENTRY = {
        .title = "the plugin",
        .class_path = class_path,
        .paths = JAR_COUNT,
        .class_name = "dev.ringway.ncclnet.Entry",
        .table = &bound,
        .flag = FOR_RCCL,
        .before_exit = before_exit,
};

static void after_fork(void) {
    java = (struct calls){0};
}

/* The jars lie beside this library. */
static void bind_once(void) {
    static char paths[JAR_COUNT][PATH_MAX + 32];
    char folder[PATH_MAX] = "";
    Dl_info self;
    if (dladdr(&java, &self) && realpath(self.dli_fname, folder)) {
        *strrchr(folder, '/') = '\0';
    }
    for (int i = 0; i < JAR_COUNT; i++) {
        snprintf(paths[i], sizeof paths[i], "%s/%s", folder, JARS[i]);
        class_path[i] = paths[i];
    }
    if (!jvm_enter(&ENTRY)) {
        java = bound;
        pthread_atfork(NULL, NULL, after_fork);
    }
}

const char *calls_bind(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, bind_once);
    return jvm_enter(&ENTRY);
}
