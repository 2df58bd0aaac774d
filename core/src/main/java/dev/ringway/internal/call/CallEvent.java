package dev.ringway.internal.call;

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

    static @Nullable CallEvent start() {
        CallEvent event = new CallEvent();
        if (!event.isEnabled()) {
            return null;
        }
        event.begin();
        return event;
    }

    void finish(int ownRank, GroupCall ended) {
        rank = ownRank;
        number = ended.number;
        call = ended.toString();
        failed = !ended.succeeded;
        commit();
    }
}
