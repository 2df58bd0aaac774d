package dev.ringway.internal.elastic;

import dev.ringway.CollectiveException;
import dev.ringway.internal.health.Failure;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One rank's group, as an {@link ElasticLoop} uses it. The simulator has its own. Owned by the loop's thread. */
public interface ElasticGroup {

    int rank();

    int size();

    /** Runs the program's step, and returns whether it wants another. */
    boolean step(long number) throws Exception;

    /** Replaces each value by the largest that any rank has. This is a collective, and so are the next four. */
    void max(long[] values);

    List<byte[]> allGather(byte[] bytes);

    void broadcastState(int root);

    ElasticGroup shrink();

    ElasticGroup grow();

    /** Returns whether a late rank has applied to this process. */
    boolean hasApplicants();

    /** Turns late ranks away, now and later. */
    void dismissApplicants(Failure cause);

    /** Returns the group's failure, if there is one within a time. */
    @Nullable
    CollectiveException awaitFailure(Duration limit);

    void abort(Throwable cause);

    /** Closes the group, and those that the program has made from it. */
    void close();
}
