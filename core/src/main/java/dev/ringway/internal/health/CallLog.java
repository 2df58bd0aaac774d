package dev.ringway.internal.health;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The calls that a rank has made in a group. Any thread may read it while the rank works. */
public interface CallLog {
    /** A collective that was started. */
    record Entry(long signature, String description) {}

    /** Returns how many collectives have been started. */
    long started();

    /** Returns how many collectives have succeeded. */
    long completed();

    /** Returns a collective by its number, from 1, or null if it is yet to come or has been forgotten. */
    @Nullable
    Entry entry(long call);

    /** Describes the last few collectives and messages, oldest first. */
    List<String> recent();

    /** Returns where the rank is, in a phrase such as "in call 41, barrier(); now at Main.main(Main.java:12)". */
    String position();
}
