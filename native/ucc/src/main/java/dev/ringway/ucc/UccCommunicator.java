package dev.ringway.ucc;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.ringway.internal.support.Log;
import dev.ringway.internal.support.Threads;
import dev.ringway.natives.C;
import dev.ringway.natives.Libc;
import dev.ringway.natives.backend.Communicator;
import dev.ringway.natives.backend.LibraryException;
import dev.ringway.natives.backend.NativeArguments;
import dev.ringway.natives.backend.TimedSteps;
import dev.ringway.spi.BackendContext;
import dev.ringway.spi.Operation;
import java.time.Duration;

/** Posts a group's operations to its UCC team. Owned by the driving thread. */
final class UccCommunicator implements Communicator {
    private final Team team;
    private final Duration timeout;
    private final CollectiveArguments arguments;
    private final Triggers triggers;
    private final long slot = Libc.calloc(Long.BYTES);

    private int outstanding;

    /** Whether UCC has reported an error while it worked, after which taking the team down can crash. */
    private boolean broken;

    /** The request that holds a stream, if any. */
    private long triggered = ENDED;

    UccCommunicator(Team team, BackendContext context) {
        this.team = team;
        this.timeout = context.timeout();
        this.arguments = new CollectiveArguments(context.rank(), context.size(), timeout);
        this.triggers = new Triggers(team);
    }

    /** Returns whether a transport takes the memory of the team's GPU, which UCX's does only if it was built to. */
    boolean reachesDevice() {
        NativeArguments broadcast = new NativeArguments();
        broadcast.operation = Operation.BROADCAST;
        broadcast.count = 1;
        broadcast.device = team.device();
        broadcast.out = slot;
        team.makeCurrent();
        if (Ucc.collectiveInit(arguments.describe(broadcast), slot, team.handle()) != Api.OK) {
            return false;
        }
        Ucc.collectiveFinalize(C.MEMORY.get(JAVA_LONG, slot));
        return true;
    }

    @Override
    public long post(NativeArguments posted) {
        int status = Ucc.collectiveInit(arguments.describe(posted), slot, team.handle());
        if (status < 0) {
            Ucc.check(
                    status,
                    "UCC's " + posted.operation.methodName() + " of " + posted.type
                            + (posted.device == null ? "" : " on a GPU"));
        }
        long request = C.MEMORY.get(JAVA_LONG, slot);
        if (posted.stream == null) {
            start(request);
        } else {
            triggers.post(request, posted.stream);
            triggered = request;
        }
        outstanding++;
        return request;
    }

    private void start(long request) {
        try {
            Ucc.collectivePost(request);
        } catch (LibraryException e) {
            broken = true;
            throw e;
        }
    }

    @Override
    public boolean test(long request) {
        try {
            if (Ucc.collectiveTest(request) != Api.OK) {
                Ucc.contextProgress(team.context());
            }
            if (Ucc.check(Ucc.collectiveTest(request), "a UCC collective") != Api.OK) {
                return false;
            }
        } catch (LibraryException e) {
            broken = true;
            throw e;
        }
        outstanding--;
        triggered = triggered == request ? ENDED : triggered;
        Ucc.collectiveFinalize(request);
        return true;
    }

    @Override
    public void progress() {
        team.makeCurrent();
        Ucc.contextProgress(team.context());
    }

    /** Past this size the signature check is under 1% of a call, and lets a failed group free its context. */
    @Override
    public long uncheckedBytes() {
        return 256 << 10;
    }

    /** UCC releases a stream only at its own time-out, and only if it is polled until then. */
    @Override
    public void failed(Ending ending) {
        long request = triggered;
        if (request != ENDED && outstanding == 1) {
            Threads.daemon("ringway-ucc-release").start(() -> release(request));
        }
    }

    private void release(long request) {
        team.makeCurrent();
        try {
            TimedSteps.poll("a UCC collective on a stream", timeout.multipliedBy(2), () -> {
                Ucc.contextProgress(team.context());
                return Ucc.collectiveTest(request) <= Api.OK;
            });
        } catch (LibraryException e) {
            Log.debug("UCC has given up a collective on a stream", e);
        }
    }

    /** A context with requests that never ended is left as it is: destroying it would work on them. */
    @Override
    public void close(Ending ending) {
        if (!ending.leavesRequests() && !broken) {
            triggers.close();
            team.close();
            arguments.free();
        }
        Libc.free(slot);
    }
}
