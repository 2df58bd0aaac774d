package dev.ringway.cli.launch;

import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.ReduceOp;

/** A short job that {@code bin/ringway} runs to learn which classes belong in its class archive. */
public final class TrainingRun {
    private TrainingRun() {}

    /**
     * Runs one rank.
     *
     * @param arguments none
     */
    public static void main(String[] arguments) {
        try (Group group = Group.join();
                Buffer shared = group.allocate(DataType.FLOAT32, 1 << 14)) {
            group.allReduce(shared, ReduceOp.SUM);
            group.allReduce(Buffer.of(new float[2]), ReduceOp.AVERAGE);
            group.allReduce(1.0, ReduceOp.SUM);
            group.allReduce(1, ReduceOp.SUM);
            group.allGatherBytes(group.broadcastBytes(new byte[1], 0));
            group.barrier();
            System.out.println("rank " + group.rank() + " has run");
        }
    }
}
