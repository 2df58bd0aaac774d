/* The way into Java for a C library in someone else's process. NCCL's plugin and the Python package each compile it in. */
#ifndef RINGWAY_JVM_H
#define RINGWAY_JVM_H

#include <stdbool.h>

/* A class whose static method bind(long table, boolean flag) fills a table with pointers to Java's functions. */
struct jvm_entry {
    const char *title;     /* What messages call the library. */
    const char *java_home; /* The Java to start in preference to any other, or NULL. */
    const char *const *class_path;
    int paths;
    const char *class_name;
    void *table;
    bool flag;
    void (*before_exit)(void); /* Runs when the process exits, if the JVM was started here. It may be NULL. */
};

/* Has the table filled, once, by the JVM of this process or by a new one. Returns NULL, or why it cannot be used. */
const char *jvm_enter(const struct jvm_entry *entry);

/* Gives a JVM that was started here its handlers of SIGSEGV and its kin back, if the program has replaced them. */
void jvm_reclaim_signals(void);

#endif
