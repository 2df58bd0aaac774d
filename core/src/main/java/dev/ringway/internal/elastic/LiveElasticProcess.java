package dev.ringway.internal.elastic;

import dev.ringway.Buffer;
import dev.ringway.CollectiveException;
import dev.ringway.Elastic;
import dev.ringway.Group;
import dev.ringway.ReduceOp;
import dev.ringway.Rendezvous;
import dev.ringway.internal.bootstrap.Bootstrap;
import dev.ringway.internal.bootstrap.launcher.LateMeetingPoint;
import dev.ringway.internal.bootstrap.launcher.LauncherEnvironment;
import dev.ringway.internal.call.Purpose;
import dev.ringway.internal.config.Settings;
import dev.ringway.internal.group.GroupLifecycle;
import dev.ringway.internal.health.Failure;
import dev.ringway.internal.health.control.Admissions;
import dev.ringway.internal.support.Backoff;
import dev.ringway.internal.support.Clock;
import dev.ringway.internal.support.Variables;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs an {@link ElasticLoop} on real groups and buffers. Owned by the program's thread. */
public final class LiveElasticProcess implements ElasticProcess {
    private static final long PAUSE_NANOS = 10_000_000;

    private final Map<String, String> environment;
    private final @Nullable Rendezvous rendezvous;
    private final Consumer<Group> observer;
    private final List<Buffer> state;
    private final Elastic.Step<?> step;
    private final Snapshot snapshot;
    private final Settings settings;

    /** Every open group of the job. Steps may make theirs on other threads. */
    private final Queue<Group> groups = new ConcurrentLinkedQueue<>();

    private LiveElasticProcess(
            Map<String, String> environment,
            @Nullable Rendezvous rendezvous,
            Consumer<Group> observer,
            List<Buffer> state,
            Elastic.Step<?> step) {
        this.environment = environment;
        this.rendezvous = rendezvous;
        this.observer = observer.andThen(this::track);
        this.state = state;
        this.step = step;
        this.settings = Settings.of(environment);
        this.snapshot = new Snapshot(state);
    }

    public static long run(
            Map<String, String> environment,
            @Nullable Rendezvous rendezvous,
            Consumer<Group> observer,
            List<Buffer> state,
            Elastic.Step<?> step) {
        boolean late = LauncherEnvironment.isLate(new Variables(environment));
        LiveElasticProcess process = new LiveElasticProcess(environment, rendezvous, observer, state, step);
        try (Snapshot _ = process.snapshot) {
            return ElasticLoop.run(process, late, process.settings.minRanks(), process.settings.timeout());
        }
    }

    private void track(Group group) {
        groups.removeIf(old -> GroupLifecycle.of(old).isClosed());
        groups.add(group);
    }

    @Override
    public ElasticGroup join(boolean again) {
        Map<String, String> variables = new HashMap<>(environment);
        if (again) {
            variables.putAll(LateMeetingPoint.variablesToRejoin(new Variables(environment), rendezvous != null));
        }
        Group group = Bootstrap.join(variables, rendezvous, observer, snapshot.describe());
        try {
            GroupLifecycle lifecycle = GroupLifecycle.of(group);
            if (!lifecycle.inviteLateRanks() && settings.minRanks() > 1) {
                throw new IllegalArgumentException("RINGWAY_MIN_RANKS=" + settings.minRanks()
                        + ", but this rank runs alone and no late rank could find it; set MASTER_ADDR or RINGWAY_JOB");
            }
            var _ = lifecycle.keepMeetingPlaceOpen();
            return new LiveElasticGroup(group);
        } catch (RuntimeException e) {
            group.close();
            throw e;
        }
    }

    @Override
    public void save() {
        snapshot.save();
    }

    @Override
    public void restore() {
        snapshot.restore();
    }

    @Override
    public long nanoTime() {
        return Clock.nanoTime();
    }

    @Override
    public void pause() {
        LockSupport.parkNanos(PAUSE_NANOS);
    }

    private final class LiveElasticGroup implements ElasticGroup {
        private final Group group;
        private final GroupLifecycle lifecycle;
        private final @Nullable Admissions admissions;

        /** The group that has replaced this one, which alone outlives it. */
        private @Nullable Group successor;

        LiveElasticGroup(Group group) {
            this.group = group;
            this.lifecycle = GroupLifecycle.of(group);
            this.admissions = lifecycle.admissions();
        }

        @Override
        public int rank() {
            return group.rank();
        }

        @Override
        public int size() {
            return group.size();
        }

        @Override
        public boolean step(long number) throws Exception {
            boolean goOn = step.run(group, number);
            lifecycle.awaitBackgroundCalls();
            return goOn;
        }

        @Override
        public void max(long[] values) {
            lifecycle.allReduce(Purpose.ELASTIC, Buffer.of(values), ReduceOp.MAX);
        }

        @Override
        public List<byte[]> allGather(byte[] bytes) {
            return lifecycle.allGather(Purpose.ELASTIC, bytes);
        }

        @Override
        public void broadcastState(int root) {
            group.broadcast(state, root);
        }

        @Override
        public ElasticGroup shrink() {
            // A rank that waits for this one in a group of the step's would not come to the shrink.
            closeAllBut(group);
            successor = group.shrink();
            return new LiveElasticGroup(successor);
        }

        @Override
        public ElasticGroup grow() {
            successor = group.grow();
            return new LiveElasticGroup(successor);
        }

        @Override
        public boolean hasApplicants() {
            return admissions != null && admissions.anyWaiting();
        }

        @Override
        public void dismissApplicants(Failure cause) {
            if (admissions != null) {
                admissions.dismiss(cause);
            }
        }

        @Override
        public @Nullable CollectiveException awaitFailure(Duration limit) {
            return Backoff.await(limit, lifecycle::hasFailed) ? lifecycle.exception() : null;
        }

        @Override
        public void abort(Throwable cause) {
            group.abort(cause);
        }

        @Override
        public void close() {
            closeAllBut(successor);
        }

        private void closeAllBut(@Nullable Group kept) {
            for (Group other : groups) {
                if (!other.equals(kept)) {
                    other.close();
                }
            }
        }
    }
}
