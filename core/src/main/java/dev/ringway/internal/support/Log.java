package dev.ringway.internal.support;

import java.lang.System.Logger.Level;

/** The library's log: the {@link System.Logger} named {@code dev.ringway}. */
public final class Log {
    private Log() {}

    public static void warn(String message) {
        logger().log(Level.WARNING, message);
    }

    public static void warn(String message, Throwable cause) {
        logger().log(Level.WARNING, message, cause);
    }

    public static void debug(String message) {
        logger().log(Level.DEBUG, message);
    }

    public static void debug(String message, Throwable cause) {
        logger().log(Level.DEBUG, message, cause);
    }

    // Not a static field: finding the logger can fail, and a failed initialiser would disable the class for good.
    private static System.Logger logger() {
        return System.getLogger("dev.ringway");
    }
}
