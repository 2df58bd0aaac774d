package dev.ringway.internal.profile;

import dev.ringway.internal.health.Failure;
import dev.ringway.internal.health.JobStatus;
import dev.ringway.internal.health.control.Admissions;
import dev.ringway.internal.health.control.ControlMessage;
import dev.ringway.internal.health.control.ControlService;
import dev.ringway.internal.health.control.MessageFraming;
import dev.ringway.internal.support.Deadline;
import dev.ringway.internal.support.Json;
import dev.ringway.internal.support.TextFormat;
import dev.ringway.internal.support.Threads;
import dev.ringway.internal.support.net.Connection;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Answers {@code ringway status}: where each rank is now, and how the calls of the next moments went. */
final class StatusReport {
    private StatusReport() {}

    /** Starts to work out a report, which is sent on a connection. Only the control thread may call this. */
    static void send(
            TraceExchange exchange, ControlService control, Connection connection, ControlMessage.Inspect request) {
        control.plane()
                .inspect(status -> Threads.daemon("ringway-status").start(() -> {
                    TraceCollector calls =
                            measure(exchange, status.members(), Duration.ofMillis(request.windowMillis()));
                    String report = request.json()
                            ? json(control.server().job(), status, calls, request)
                            : text(status, calls, request);
                    control.server().execute(() -> {
                        connection.write(MessageFraming.of(new ControlMessage.Report(report)));
                        connection.whenFlushed(connection::close);
                    });
                }));
    }

    private static @Nullable TraceCollector measure(TraceExchange exchange, Set<Integer> members, Duration window) {
        if (window.isZero() || members.isEmpty()) {
            return null;
        }
        TraceCollector collector = new TraceCollector(exchange, new SecureRandom().nextLong() | 1, null);
        for (Deadline end = Deadline.after(window); !end.hasPassed() && !exchange.isClosed(); ) {
            collector.collect(members, end.within(TraceCollector.INTERVAL), exchange::isClosed);
        }
        collector.finish(members, Duration.ZERO);
        return collector;
    }

    /** Returns nothing for a rank that is in no group of several, and has nothing else to tell. */
    private static String text(JobStatus status, @Nullable TraceCollector calls, ControlMessage.Inspect request) {
        List<String> parts = new ArrayList<>();
        for (JobStatus.OfGroup group : status.groups()) {
            Failure failure = group.failure();
            parts.add("group " + Long.toHexString(group.id()) + " of " + group.size() + " ranks"
                    + (failure == null ? "" : ", failed with " + failure.reason() + ": " + failure.text())
                    + group.lines()
                    + "\n  recent calls of rank " + group.rank() + ":"
                    + group.recentCalls().stream().map(call -> "\n    " + call).collect(Collectors.joining()));
        }
        // In a group, the applicants are a part of their rank's place.
        if (status.groups().isEmpty() && !status.applicants().isEmpty()) {
            parts.add(Admissions.describe(status.applicants()));
        }
        if (!status.history().isEmpty()) {
            parts.add("changes of membership:\n  " + String.join("\n  ", status.history()));
        }
        if (calls != null) {
            parts.add("over " + TextFormat.duration(request.windowMillis() * 1_000_000) + ":" + calls.summary()
                    + (calls.totals.isEmpty() ? "; --window watches for longer" : ""));
        }
        return String.join("\n", parts);
    }

    private static String json(
            long job, JobStatus status, @Nullable TraceCollector calls, ControlMessage.Inspect request) {
        if (text(status, null, request).isEmpty()) {
            return "";
        }
        List<?> groups = status.groups().stream()
                .map(group -> Json.object(
                        "id", Long.toHexString(group.id()),
                        "size", group.size(),
                        "failure",
                                group.failure() == null
                                        ? null
                                        : Json.object(
                                                "reason",
                                                group.failure().reason(),
                                                "ranks",
                                                group.failure().ranks(),
                                                "message",
                                                group.failure().text()),
                        "places",
                                group.places().entrySet().stream()
                                        .map(place -> Json.object("ranks", place.getValue(), "place", place.getKey()))
                                        .toList(),
                        "askedRank", group.rank(),
                        "recentCalls", group.recentCalls()))
                .toList();
        return Json.append(
                        new StringBuilder(),
                        Json.object(
                                "job",
                                Long.toHexString(job),
                                "groups",
                                groups,
                                "lateRanks",
                                status.applicants(),
                                "history",
                                status.history(),
                                "windowSeconds",
                                (double) request.windowMillis() / 1000,
                                "calls",
                                calls == null ? List.of() : calls.totals.json(),
                                "stragglers",
                                calls == null ? List.of() : calls.stragglers.json()))
                .toString();
    }
}
