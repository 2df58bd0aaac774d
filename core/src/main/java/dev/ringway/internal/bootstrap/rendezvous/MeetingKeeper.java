package dev.ringway.internal.bootstrap.rendezvous;

import static java.util.Objects.requireNonNull;

import dev.ringway.internal.membership.MeetingPlace;
import dev.ringway.internal.support.Deadline;
import dev.ringway.internal.support.Log;
import dev.ringway.internal.support.Threads;
import dev.ringway.internal.support.Uninterruptibles;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.file.FileSystemException;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a job's meeting place open for late ranks, whichever ranks are lost. The first rank on each host that the store
 * may be on serves it as soon as its port is free. The first rank of all sees to it that the invitation names a living
 * member. A thread does both, from the job's first shrink or grow, so other jobs pay nothing. Any thread may use it.
 */
public final class MeetingKeeper implements MeetingPlace {
    private static final Duration TAKE_OVER_INTERVAL = Duration.ofMillis(200);

    /**
     * A rank that has been dropped may publish once more before it learns of that, so the invitation is checked again.
     */
    private static final Duration CHECK_INTERVAL = Duration.ofSeconds(2);

    private final RankServer server;
    private final InvitationChannel channel;
    private final Runnable onClose;
    private final Semaphore changes = new Semaphore(0);
    private volatile @Nullable Role role;
    private volatile boolean closed;
    private @Nullable Thread thread;
    private boolean findable;

    // Only the thread uses these.
    private boolean published;
    private Deadline nextCheck = new Deadline(0);
    private boolean warned;

    /**
     * Takes over a channel.
     *
     * @param findable whether the job has an invitation there already
     */
    public MeetingKeeper(RankServer server, InvitationChannel channel, boolean findable, Runnable onClose) {
        this.server = server;
        this.channel = channel;
        this.findable = findable;
        this.onClose = onClose;
    }

    @Override
    public synchronized boolean keepOpen(Role next) {
        Role previous = role;
        role = next;
        if (next.firstOnHost() && channel.canPublishAgain() && !closed) {
            if (thread == null) {
                thread = Threads.daemon("ringway-meeting").start(this::serve);
            } else if (previous == null
                    || previous.first() != next.first()
                    || !previous.healthy().getAsBoolean()) {
                changes.release();
            }
        }
        boolean opened = !findable;
        findable = true;
        return opened;
    }

    private void serve() {
        try {
            while (!closed) {
                Role current = requireNonNull(role);
                if (current.firstOnHost() && current.healthy().getAsBoolean()) {
                    attend(current.first());
                }
                var _ = changes.tryAcquire(TAKE_OVER_INTERVAL.toNanos(), TimeUnit.NANOSECONDS);
            }
        } catch (InterruptedException closing) {
            Log.debug("the job has ended");
        } finally {
            closeChannel();
        }
    }

    private void attend(boolean first) {
        try {
            if (channel.takeOver(server.local)) {
                channel.publish(server.invitation().toBytes());
                Log.debug("this rank now serves " + channel);
            } else if (first && (!published || nextCheck.hasPassed())) {
                nextCheck = Deadline.after(CHECK_INTERVAL);
                checkInvitation();
            }
        } catch (IOException | IllegalArgumentException e) {
            // The rank that serves the store may just have died, which is no news. Another job's store is.
            if (!warned
                    && !closed
                    && (e instanceof ProtocolException
                            || e instanceof FileSystemException
                            || e instanceof IllegalArgumentException)) {
                warned = true;
                Log.warn("late ranks cannot find this job through " + channel + ": " + e.getMessage());
            }
        } finally {
            channel.disconnect();
        }
    }

    private void checkInvitation() throws IOException {
        byte[] own = server.invitation().toBytes();
        byte[] found = channel.fetch(Duration.ofMillis(1)).orElse(null);
        // What a later join of the same processes has published is left alone.
        if (found == null
                || (!Arrays.equals(found, own)
                        && (!published || Invitation.of(found).job() == server.job()))) {
            channel.publish(own);
        }
        published = true;
    }

    @Override
    public void close() {
        Thread running;
        synchronized (this) {
            closed = true;
            running = thread;
        }
        if (running == null) {
            closeChannel();
        } else {
            running.interrupt();
            Uninterruptibles.await(Duration.ofSeconds(5), running::join);
        }
        server.closeToken();
        onClose.run();
    }

    private void closeChannel() {
        // An interrupted thread cannot read a file.
        boolean interrupted = Thread.interrupted();
        channel.endRendezvous();
        channel.close();
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
