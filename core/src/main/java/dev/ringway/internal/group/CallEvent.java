package dev.ringway.internal.group;

import org.jspecify.annotations.Nullable;

/** A JFR event for each call. Enable it with {@code -XX:StartFlightRecording:+dev.ringway.Call#enabled=true}. */
@jdk.jfr.Name("dev.ringway.Call")
@jdk.jfr.Label("Ringway Call")
@jdk.jfr.Category("Ringway")
@jdk.jfr.Enabled(false)
final class CallEvent extends jdk.jfr.Event {
    int rank;
    long number;
    String call = "";
    boolean failed;

    /** Keeps this class, and so JFR, from being loaded until a recording has been started. */
    static final class Switch {
        private static final boolean HAS_JFR =
                ModuleLayer.boot().findModule("jdk.jfr").isPresent();

        private Switch() {}

        static boolean isOn() {
            return HAS_JFR && jdk.jfr.FlightRecorder.isInitialized();
        }
    }

    static @Nullable CallEvent start() {
        CallEvent event = new CallEvent();
        if (!event.isEnabled()) {
            return null;
        }
        event.begin();
        return event;
    }

    void finish(int ownRank, GroupCall ended, boolean badly) {
        rank = ownRank;
        number = ended.number;
        call = ended.toString();
        failed = badly;
        commit();
    }
}
