package dev.ringway.spark;

import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.Group;
import dev.ringway.GroupConfig;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.apache.spark.BarrierTaskContext;
import org.apache.spark.TaskContext;
import org.apache.spark.util.TaskCompletionListener;
import org.apache.spark.util.TaskFailureListener;
import org.apache.spark.util.TaskInterruptListener;
import org.jspecify.annotations.Nullable;

/**
 * Joins a group for a task, and ends it with the task, along with every group that was made from it. The task's thread
 * joins; Spark reports a cancellation on another.
 */
final class TaskGroup implements TaskInterruptListener, TaskFailureListener, TaskCompletionListener {
    private final BarrierTaskContext task;
    private final List<Group> groups = new ArrayList<>();
    private @Nullable Thread joiner;
    private boolean joinerInterrupted;
    private @Nullable Throwable failure;

    TaskGroup(BarrierTaskContext task) {
        this.task = task;
    }

    Group join(GroupConfig config) {
        requireWholeStage();
        try (BarrierRendezvous rendezvous = new BarrierRendezvous(task)) {
            Group joined = meet(config, rendezvous);
            rendezvous.settle();
            return joined;
        }
    }

    /** After the loss of some of a stage's output, Spark may start only those tasks. A failure makes it start all. */
    private void requireWholeStage() {
        int started = task.getTaskInfos().length;
        if (started != task.numPartitions()) {
            throw new CollectiveException(
                    Reason.PEER_LOST,
                    List.of(),
                    "Spark started only " + started + " of the " + task.numPartitions() + " tasks of stage "
                            + task.stageId() + ", and a group needs them all; its next attempt will have them",
                    null);
        }
    }

    private Group meet(GroupConfig config, BarrierRendezvous rendezvous) {
        beginJoin();
        try {
            task.addTaskCompletionListener((TaskCompletionListener) this);
            task.addTaskFailureListener((TaskFailureListener) this);
            task.addTaskInterruptListener((TaskInterruptListener) this);
            return Group.join(config.withRendezvous(rendezvous).withObserver(this::adopt));
        } catch (CollectiveException e) {
            if (e.reason() != Reason.TIMEOUT || !rendezvous.lacksTasks()) {
                throw e;
            }
            throw new CollectiveException(
                    Reason.TIMEOUT,
                    List.of(),
                    "rank " + task.partitionId() + " gave up waiting for the other tasks of stage " + task.stageId()
                            + " to join; see that every task calls RingwaySpark.join, or raise spark.ringway.timeout"
                            + " if some are slow to get their input",
                    e);
        } finally {
            endJoin();
        }
    }

    private synchronized void beginJoin() {
        joiner = Thread.currentThread();
    }

    private synchronized void endJoin() {
        joiner = null;
        if (joinerInterrupted) {
            // The interrupt was meant only for the join. Spark sends none unless asked to, as interrupts harm some file
            // systems.
            Thread.interrupted();
        }
    }

    private synchronized void adopt(Group made) {
        groups.add(made);
        if (failure != null) {
            made.abort(failure);
        }
    }

    @Override
    public synchronized void onTaskInterrupted(TaskContext context, String reason) {
        onTaskFailure(context, new CancellationException("Spark cancelled its task: " + reason));
        if (joiner != null) {
            joinerInterrupted = true;
            joiner.interrupt();
        }
    }

    @Override
    public synchronized void onTaskFailure(TaskContext context, Throwable error) {
        failure = error;
        groups.forEach(group -> group.abort(error));
    }

    @Override
    public void onTaskCompletion(TaskContext context) {
        // Closing may wait for background calls, so a cancellation must still be able to abort them.
        List<Group> made;
        synchronized (this) {
            made = List.copyOf(groups);
        }
        made.reversed().forEach(Group::close);
    }
}
