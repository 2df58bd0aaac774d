package dev.ringway.natives.contract;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.CompletableFuture;

/**
 * Does the things that make a healthy HotSpot JVM take SIGSEGV, which kills it if a library has replaced the handler.
 */
public final class SignalStress {
    private static final int TRIPS = 200;

    private int value = 1;

    private SignalStress() {}

    /** Returns a description of what the JVM has survived. */
    public static String run() {
        return nullChecks() + " null checks, " + overflows() + " overflows, "
                + (collections() > 0 ? "collections" : "no collection");
    }

    private static int nullChecks() {
        SignalStress present = new SignalStress();
        int caught = 0;
        for (int trip = 0; trip < TRIPS; trip++) {
            // Compiled code tests for null only by faulting, until it has seen one.
            for (int i = 0; i < (trip == 0 ? 20_000_000 : 1000); i++) {
                present.value = read(present);
            }
            caught += faults(null) ? 1 : 0;
        }
        return caught;
    }

    private static int read(SignalStress source) {
        return source.value + 1;
    }

    private static boolean faults(SignalStress source) {
        try {
            return read(source) == 0;
        } catch (NullPointerException expected) {
            return true;
        }
    }

    private static int overflows() {
        int caught = 0;
        for (int i = 0; i < 3; i++) {
            try {
                caught -= (int) descend(0);
            } catch (StackOverflowError expected) {
                caught++;
            }
        }
        return caught;
    }

    private static long descend(long depth) {
        return depth < 0 ? 0 : descend(depth + 1) + 1;
    }

    /** Returns the number of collections that stopped a thread which was allocating in a hot loop. */
    private static long collections() {
        long before = collectionCount();
        CompletableFuture<Integer> churn = CompletableFuture.supplyAsync(() -> {
            long[][] kept = new long[1024][];
            for (int i = 0; i < 1_000_000; i++) {
                kept[i % kept.length] = new long[16];
            }
            return kept[0].length;
        });
        System.gc();
        return churn.join() * (collectionCount() - before);
    }

    private static long collectionCount() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream()
                .mapToLong(GarbageCollectorMXBean::getCollectionCount)
                .sum();
    }
}
