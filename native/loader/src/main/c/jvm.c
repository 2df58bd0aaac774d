/*
 * Finds the JVM of this process or starts one. The JVM is never destroyed, as a process can make only one, and a library
 * with this file is linked so that it is never unloaded. The build defines BUILD_JAVA_HOME.
 */
#define _GNU_SOURCE
#include "jvm.h"

#include <dlfcn.h>
#include <glob.h>
#include <jni.h>
#include <limits.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define COMPLAIN(...) snprintf(trouble, sizeof trouble, __VA_ARGS__)

enum { OLDEST_JAVA = 25, START_SECONDS = 120, EXIT_SECONDS = 10 };

/* The JVM handles these itself, as a part of running Java code. */
static const int FAULTS[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};

static char *const OPTIONS[] = {
        "--enable-native-access=ALL-UNNAMED",
        "-Xrs", /* INT, TERM, HUP and QUIT stay the program's. */
        "-Xms32m",
        "-XX:+UseSerialGC",
        "-XX:-UsePerfData",
        /* Otherwise the JVM fences off all but a megabyte of the main thread's stack. */
        "-Xss8m",
        "-XX:+UnlockExperimentalVMOptions",
        "-XX:+DisablePrimordialThreadGuardPages",
        /* A null check by SIGSEGV would reach any handler that the program installs later. */
        "-XX:+UnlockDiagnosticVMOptions",
        "-XX:-ImplicitNullChecks",
};

static const struct jvm_entry *entry;
static struct sigaction fault_handlers[COUNT(FAULTS)];
static bool owns_jvm;
static char trouble[900];
static const char *verdict;

/* Opens the JVM of a Java installation, if that is new enough. */
static void *open_home(const char *home) {
    char path[PATH_MAX + 32], line[256];
    int version = 0;
    snprintf(path, sizeof path, "%s/release", home ? home : "");
    FILE *release = home && *home ? fopen(path, "re") : NULL;
    if (!release) {
        return NULL;
    }
    while (fgets(line, sizeof line, release) && sscanf(line, "JAVA_VERSION=\"%d", &version) != 1) {
    }
    fclose(release);
    snprintf(path, sizeof path, "%s/lib/server/libjvm.so", home);
    return version >= OLDEST_JAVA ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
}

static void *open_on_path(void) {
    char *folders = strdup(getenv("PATH") ?: ""), *rest = folders, *folder;
    void *library = NULL;
    while (!library && (folder = strsep(&rest, ":"))) {
        char path[PATH_MAX + 8], real[PATH_MAX];
        snprintf(path, sizeof path, "%s/java", folder);
        if (*folder == '/' && realpath(path, real) && strlen(real) > strlen("/bin/java")) {
            real[strlen(real) - strlen("/bin/java")] = '\0';
            library = open_home(real);
        }
    }
    free(folders);
    return library;
}

static void *open_installed(void) {
    glob_t homes = {0};
    void *library = NULL;
    glob("{/usr/lib/jvm,/usr/java,/opt/java}/*", GLOB_BRACE, NULL, &homes);
    for (size_t i = 0; i < homes.gl_pathc && !library; i++) {
        library = open_home(homes.gl_pathv[i]);
    }
    globfree(&homes);
    return library;
}

/* Returns a JVM that this thread is attached to, or NULL. */
static JavaVM *attach(JNIEnv **env) {
    void *library = dlopen("libjvm.so", RTLD_NOW | RTLD_NOLOAD)
            ?: open_home(entry->java_home) ?: open_home(getenv("JAVA_HOME")) ?: open_home(BUILD_JAVA_HOME)
            ?: open_on_path() ?: open_installed();
    if (!library) {
        COMPLAIN(
                "%s needs Java %d or later, and there is none in JAVA_HOME, in %s, on PATH or in /usr/lib/jvm; "
                "install one and set JAVA_HOME",
                entry->title, OLDEST_JAVA, BUILD_JAVA_HOME);
        return NULL;
    }
    jint (*find)(JavaVM **, jsize, jsize *) = dlsym(library, "JNI_GetCreatedJavaVMs");
    jint (*create)(JavaVM **, void **, void *) = dlsym(library, "JNI_CreateJavaVM");
    JavaVM *jvm = NULL;
    jsize running = 0;
    jint status = find && create ? find(&jvm, 1, &running) : JNI_ERR;
    if (status == JNI_OK && running > 0) {
        status = (*jvm)->AttachCurrentThreadAsDaemon(jvm, (void **)env, NULL);
    } else if (status == JNI_OK) {
        JavaVMOption options[COUNT(OPTIONS)];
        for (size_t i = 0; i < COUNT(OPTIONS); i++) {
            options[i] = (JavaVMOption){.optionString = OPTIONS[i]};
        }
        JavaVMInitArgs arguments = {.version = JNI_VERSION_10, .nOptions = COUNT(OPTIONS), .options = options};
        /* A starting JVM sets the locale from the environment, which would change how the program prints numbers. */
        char *locale = strdup(setlocale(LC_ALL, NULL));
        /* The JVM takes a signal for itself, which would be SIGUSR2. Schedulers send that, and programs handle it. */
        char spare_signal[16];
        snprintf(spare_signal, sizeof spare_signal, "%d", SIGRTMAX - 3);
        setenv("_JAVA_SR_SIGNUM", spare_signal, false);
        status = create(&jvm, (void **)env, &arguments);
        for (size_t i = 0; i < COUNT(FAULTS); i++) {
            sigaction(FAULTS[i], NULL, &fault_handlers[i]);
        }
        setlocale(LC_ALL, locale);
        free(locale);
        owns_jvm = status == JNI_OK;
    }
    if (status != JNI_OK) {
        COMPLAIN("cannot %s the JVM: JNI error %d", running > 0 ? "attach to" : "start", status);
    }
    return status == JNI_OK ? jvm : NULL;
}

/* Calls a method that returns an object, or a constructor, unless an earlier call has thrown. */
static jobject call(JNIEnv *env, jobject target, const char *type, const char *name, const char *signature, ...) {
    jclass class = (*env)->ExceptionCheck(env) ? NULL : (*env)->FindClass(env, type);
    bool constructs = *name == '<';
    jmethodID method = !class      ? NULL
            : target || constructs ? (*env)->GetMethodID(env, class, name, signature)
                                   : (*env)->GetStaticMethodID(env, class, name, signature);
    va_list arguments;
    va_start(arguments, signature);
    jobject result = !method ? NULL
            : constructs     ? (*env)->NewObjectV(env, class, method, arguments)
            : target         ? (*env)->CallObjectMethodV(env, target, method, arguments)
                             : (*env)->CallStaticObjectMethodV(env, class, method, arguments);
    va_end(arguments);
    return (*env)->ExceptionCheck(env) ? NULL : result;
}

/*
 * Returns a loader of the entry's class path, which keeps them apart from whatever release of Ringway the program itself
 * uses. If one is missing, the program's class path has to have them.
 */
static jobject find_loader(JNIEnv *env) {
    jobjectArray urls = (*env)->NewObjectArray(env, entry->paths, (*env)->FindClass(env, "java/net/URL"), NULL);
    for (int i = 0; i < entry->paths && urls; i++) {
        const char *path = entry->class_path[i];
        char text[3 * PATH_MAX + 8] = "file:";
        struct stat file;
        if (stat(path, &file) != 0) {
            return call(env, NULL, "java/lang/ClassLoader", "getSystemClassLoader", "()Ljava/lang/ClassLoader;");
        }
        for (const char *next = path; *next; next++) {
            sprintf(strchr(text, '\0'), *next == '/' ? "%c" : "%%%02x", (unsigned char)*next);
        }
        strcat(text, S_ISDIR(file.st_mode) ? "/" : "");
        jobject url =
                call(env, NULL, "java/net/URL", "<init>", "(Ljava/lang/String;)V", (*env)->NewStringUTF(env, text));
        if (!url) {
            return NULL;
        }
        (*env)->SetObjectArrayElement(env, urls, i, url);
    }
    jobject parent = call(env, NULL, "java/lang/ClassLoader", "getPlatformClassLoader", "()Ljava/lang/ClassLoader;");
    return call(env, NULL, "java/net/URLClassLoader", "<init>", "([Ljava/net/URL;Ljava/lang/ClassLoader;)V", urls,
                parent);
}

static void bind(JNIEnv *env) {
    jstring name = (*env)->NewStringUTF(env, entry->class_name);
    jclass class = call(env, find_loader(env), "java/lang/ClassLoader", "loadClass",
                        "(Ljava/lang/String;)Ljava/lang/Class;", name);
    jmethodID method = class ? (*env)->GetStaticMethodID(env, class, "bind", "(JZ)V") : NULL;
    if (method) {
        (*env)->CallStaticVoidMethod(env, class, method, (jlong)entry->table, entry->flag);
    }
    jthrowable thrown = (*env)->ExceptionOccurred(env);
    if (thrown) {
        (*env)->ExceptionClear(env);
        jstring text = call(env, thrown, "java/lang/Object", "toString", "()Ljava/lang/String;");
        COMPLAIN("cannot load %s's classes: %.300s; they need Java %d, and %.300s with the jars beside it", entry->title,
                 text ? (*env)->GetStringUTFChars(env, text, NULL) : "?", OLDEST_JAVA, entry->class_path[0]);
        (*env)->ExceptionClear(env);
    }
}

static void *enter(void *unused) {
    JNIEnv *env;
    JavaVM *jvm = attach(&env);
    if (jvm) {
        bind(env);
        (*jvm)->DetachCurrentThread(jvm);
    }
    return NULL;
}

/* Runs a task on a thread of its own, so that the wait has a limit, and returns whether it ended in time. */
static bool run(void *task(void *), int seconds) {
    pthread_t thread;
    struct timespec limit;
    clock_gettime(CLOCK_REALTIME, &limit);
    limit.tv_sec += seconds;
    return pthread_create(&thread, NULL, task, NULL) == 0 && pthread_timedjoin_np(thread, NULL, &limit) == 0;
}

static void *leave(void *unused) {
    entry->before_exit();
    return NULL;
}

/* A JVM stops its threads before its own exit, but not before that of a program that it is a guest in. */
static void before_exit(void) {
    if (!verdict) {
        run(leave, EXIT_SECONDS);
    }
}

static void after_fork(void) {
    verdict = "this process was forked from one that had started Ringway's JVM, and a JVM does not survive that";
}

static void enter_once(void) {
    if (!run(enter, START_SECONDS)) {
        verdict = "the JVM did not start in two minutes, or no thread could be made for it";
    } else if (*trouble) {
        verdict = trouble;
    } else {
        pthread_atfork(NULL, NULL, after_fork);
        if (owns_jvm && entry->before_exit) {
            atexit(before_exit);
        }
    }
}

const char *jvm_enter(const struct jvm_entry *wanted) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    entry = wanted;
    pthread_once(&once, enter_once);
    return verdict;
}

void jvm_reclaim_signals(void) {
    struct sigaction current;
    if (owns_jvm && sigaction(FAULTS[0], NULL, &current) == 0 && current.sa_sigaction != fault_handlers[0].sa_sigaction) {
        for (size_t i = 0; i < COUNT(FAULTS); i++) {
            sigaction(FAULTS[i], &fault_handlers[i], NULL);
        }
    }
}
