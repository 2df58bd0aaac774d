package dev.ringway.internal.support;

/** Adds and removes the JVM's shutdown hooks, which does nothing once it is exiting. */
public final class ExitHooks {
    private ExitHooks() {}

    public static void add(Thread hook) {
        try {
            Runtime.getRuntime().addShutdownHook(hook);
        } catch (IllegalStateException exiting) {
            Log.debug("the JVM is exiting already");
        }
    }

    public static void remove(Thread hook) {
        try {
            Runtime.getRuntime().removeShutdownHook(hook);
        } catch (IllegalStateException exiting) {
            Log.debug("the JVM is exiting already");
        }
    }
}
