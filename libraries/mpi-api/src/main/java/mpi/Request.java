package mpi;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.ringway.CollectiveException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A call that runs in the background, and moves on without being tested. Once a wait or a test has seen it end, the
 * request is null. In an array of requests, Java's null counts as a null request.
 */
public class Request implements Freeable {
    private volatile @Nullable Operation operation;

    Request(@Nullable Operation operation) {
        this.operation = operation;
    }

    final boolean isActive() {
        return operation != null;
    }

    final void activate(Operation started) {
        operation = started;
    }

    /** {@code MPI_Request_free}. A call that is running goes on to its end. */
    @Override
    public void free() {
        Operation running = operation;
        operation = null;
        if (running != null) {
            running.detach();
        }
    }

    /** {@code MPI_Cancel}. Only a receive that no message has matched is withdrawn; the status tells. */
    public final void cancel() {
        Operation running = operation;
        if (running != null) {
            running.cancel();
        }
    }

    /** {@return whether this request has ended or has been freed} */
    public boolean isNull() {
        return operation == null;
    }

    /** {@code MPI_Wait}. */
    public final Status waitStatus() {
        Operation running = operation;
        try {
            return running == null ? new Status() : running.await();
        } finally {
            operation = null;
        }
    }

    /** {@code MPI_Wait} without the status. */
    public final void waitFor() {
        var _ = waitStatus();
    }

    /** {@return the status if the call has ended, and otherwise null} This is {@code MPI_Test}. */
    public final @Nullable Status testStatus() {
        return hasEnded(this) ? waitStatus() : null;
    }

    /** {@return what {@link #testStatus} does, but the request stays as it is} */
    public final @Nullable Status getStatus() {
        Operation running = operation;
        return running == null ? new Status() : running.hasEnded() ? running.await() : null;
    }

    /** {@code MPI_Test} without the status. */
    public final boolean test() {
        return testStatus() != null;
    }

    private static boolean hasEnded(@Nullable Request request) {
        Operation running = request == null ? null : request.operation;
        return running == null || running.hasEnded();
    }

    private static int[] active(@Nullable Request[] requests) {
        return IntStream.range(0, requests.length)
                .filter(i -> requests[i] != null && requests[i].isActive())
                .toArray();
    }

    private static Status take(@Nullable Request[] requests, int index) {
        Request request = requests[index];
        Status status = request == null ? new Status() : request.waitStatus();
        status.index = index;
        return status;
    }

    /** Returns the index of a request that has ended, once there is one among some that are active. */
    private static int awaitOne(@Nullable Request[] requests, int[] active) {
        List<dev.ringway.Request> calls = new ArrayList<>(active.length);
        for (int index : active) {
            Operation running = requireNonNull(requests[index]).operation;
            if (running == null || running.call == null) {
                return index;
            }
            calls.add(running.call);
        }
        try {
            return active[dev.ringway.Request.awaitAny(calls)];
        } catch (CollectiveException e) {
            throw MPIException.of(e);
        }
    }

    private static int @Nullable [] indices(Status @Nullable [] statuses) {
        return statuses == null
                ? null
                : Arrays.stream(statuses).mapToInt(Status::getIndex).toArray();
    }

    /** {@code MPI_Waitany}. If no request is active, the status has the index {@code MPI.UNDEFINED}. */
    public static Status waitAnyStatus(@Nullable Request[] requests) {
        int[] active = active(requests);
        return active.length == 0 ? new Status() : take(requests, awaitOne(requests, active));
    }

    /** {@return the index of {@link #waitAnyStatus}} */
    public static int waitAny(@Nullable Request[] requests) {
        return waitAnyStatus(requests).index;
    }

    /** {@return what {@link #waitAnyStatus} does, or null if that would wait} This is {@code MPI_Testany}. */
    public static @Nullable Status testAnyStatus(@Nullable Request[] requests) {
        int[] active = active(requests);
        for (int index : active) {
            if (hasEnded(requests[index])) {
                return take(requests, index);
            }
        }
        return active.length == 0 ? new Status() : null;
    }

    /** {@return the index of {@link #testAnyStatus}, or {@code MPI.UNDEFINED}} */
    public static int testAny(@Nullable Request[] requests) {
        Status status = testAnyStatus(requests);
        return status == null ? MPI.UNDEFINED : status.index;
    }

    /** {@code MPI_Waitall}. */
    public static Status[] waitAllStatus(@Nullable Request[] requests) {
        Status[] statuses = new Status[requests.length];
        Arrays.setAll(statuses, index -> take(requests, index));
        return statuses;
    }

    /** {@code MPI_Waitall} without the statuses. */
    public static void waitAll(@Nullable Request[] requests) {
        var _ = waitAllStatus(requests);
    }

    /** {@return the statuses if all calls have ended, and otherwise null} This is {@code MPI_Testall}. */
    public static Status @Nullable [] testAllStatus(@Nullable Request[] requests) {
        for (Request request : requests) {
            if (!hasEnded(request)) {
                return null;
            }
        }
        return waitAllStatus(requests);
    }

    /** {@code MPI_Testall} without the statuses. */
    public static boolean testAll(@Nullable Request[] requests) {
        return testAllStatus(requests) != null;
    }

    /** {@code MPI_Waitsome}. It returns null if no request is active. */
    public static Status @Nullable [] waitSomeStatus(@Nullable Request[] requests) {
        int[] active = active(requests);
        if (active.length > 0) {
            var _ = awaitOne(requests, active);
        }
        return testSomeStatus(requests);
    }

    /** {@return the indices of {@link #waitSomeStatus}} */
    public static int @Nullable [] waitSome(@Nullable Request[] requests) {
        return indices(waitSomeStatus(requests));
    }

    /** {@code MPI_Testsome}. It returns null if no request is active. */
    public static Status @Nullable [] testSomeStatus(@Nullable Request[] requests) {
        int[] active = active(requests);
        return active.length == 0
                ? null
                : Arrays.stream(active)
                        .filter(index -> hasEnded(requests[index]))
                        .mapToObj(index -> take(requests, index))
                        .toArray(Status[]::new);
    }

    /** {@return the indices of {@link #testSomeStatus}} */
    public static int @Nullable [] testSome(@Nullable Request[] requests) {
        return indices(testSomeStatus(requests));
    }

    // The methods below are the dialect of MPJ Express.

    /** The same as {@link #waitStatus}. */
    public Status Wait() {
        return waitStatus();
    }

    /** The same as {@link #testStatus}. */
    public @Nullable Status Test() {
        return testStatus();
    }

    /** The same as {@link #isNull}. */
    public boolean Is_null() {
        return isNull();
    }

    /** The same as {@link #cancel}. */
    public void Cancel() {
        cancel();
    }

    /** The same as {@link #free}. */
    public void Free() {
        free();
    }

    /** The same as {@link #waitAnyStatus}. */
    public static Status Waitany(@Nullable Request[] requests) {
        return waitAnyStatus(requests);
    }

    /** {@return the status of a call that has ended, or null if none has or none is active} */
    public static @Nullable Status Testany(@Nullable Request[] requests) {
        Status status = testAnyStatus(requests);
        return status == null || status.index == MPI.UNDEFINED ? null : status;
    }

    /** The same as {@link #waitAllStatus}. */
    public static Status[] Waitall(@Nullable Request[] requests) {
        return waitAllStatus(requests);
    }

    /** The same as {@link #testAllStatus}. */
    public static Status @Nullable [] Testall(@Nullable Request[] requests) {
        return testAllStatus(requests);
    }

    /** The same as {@link #waitSomeStatus}. */
    public static Status @Nullable [] Waitsome(@Nullable Request[] requests) {
        return waitSomeStatus(requests);
    }

    /** {@return the statuses of the calls that have ended, which are none if none is active} */
    public static Status[] Testsome(@Nullable Request[] requests) {
        return requireNonNullElse(testSomeStatus(requests), new Status[0]);
    }

    /** Does nothing. Programs for mpiJava call it to free a request. */
    @Override
    @SuppressWarnings({"removal", "Finalize"})
    public void finalize() {}
}
