package dev.ringway.internal.dispatch;

import static java.util.Objects.requireNonNull;

import dev.ringway.internal.call.GroupCall;
import dev.ringway.spi.Work;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Runs a {@link SignatureCheck}, and only then starts the call. It is reused for each call. Owned by the driving
 * thread.
 */
final class CheckedStart implements Work {
    private final SignatureCheck check;
    private @Nullable GroupCall call;
    private @Nullable Function<GroupCall, Work> starter;
    private @Nullable Work work;

    CheckedStart(SignatureCheck check) {
        this.check = check;
    }

    Work start(GroupCall checked, Function<GroupCall, Work> afterCheck) {
        call = checked;
        starter = afterCheck;
        work = check.start(checked);
        return this;
    }

    @Override
    public Progress advance() {
        Progress progress = requireNonNull(work).advance();
        GroupCall unstarted = call;
        if (progress != Progress.DONE || unstarted == null) {
            return progress;
        }
        call = null;
        work = requireNonNull(starter).apply(unstarted);
        return work.advance() == Progress.DONE ? Progress.DONE : Progress.MOVED;
    }

    @Override
    public List<Integer> awaited() {
        return requireNonNull(work).awaited();
    }
}
