package dev.ringway;

import static java.util.Objects.requireNonNull;

import dev.ringway.internal.elastic.LiveElasticProcess;
import java.util.List;

/**
 * Runs a loop that outlives any of its ranks.
 *
 * {@snippet :
 * long steps = Elastic.run(List.of(Buffer.of(model)), (group, step) -> {
 *     float[] gradient = gradientOfShare(model, step, group.rank(), group.size());
 *     group.allReduce(Buffer.of(gradient), ReduceOp.SUM);
 *     update(model, gradient);
 *     return step + 1 < total;
 * });
 * }
 *
 * <p>The <i>state</i> is a list of buffers that every rank has and changes alike. Each step takes effect on it exactly
 * once: if a rank is lost, the survivors put the state back to where the step began, and run the step again in a smaller
 * group. Late ranks come in between steps, and are given the state and the step's number. A rank that the others have
 * dropped comes back as a late rank. Whatever else a step does may happen more than once.
 */
public final class Elastic {
    /**
     * One step of the loop.
     *
     * @param <E> what it may throw
     */
    @FunctionalInterface
    public interface Step<E extends Exception> {
        /**
         * Takes the state one step on. Its own work on a GPU must have ended when it returns.
         *
         * @param group the present members; it and the groups made from it are closed when the members change
         * @param step the step's number, from 0
         * @return whether to go on; the loop ends if any rank says no
         * @throws E to end the job on every rank; a {@link CollectiveException} must be passed on, wrapped or not
         */
        boolean run(Group group, long step) throws E;
    }

    private Elastic() {}

    /**
     * Joins the job, as a founder or as a late rank, and runs steps until one says to stop. All founders start from
     * rank 0's state. If this throws, the state is that after the last step that has taken effect on this rank.
     *
     * @param <E> what a step may throw
     * @param state buffers on the host or on one GPU, of the same types and counts on every rank; one copy is kept
     * @param step what a rank does in each step
     * @return the number of steps that the job has taken
     * @throws E what this rank's step threw
     * @throws CollectiveException if another rank's step threw, or the group failed other than by losing ranks
     */
    public static <E extends Exception> long run(List<? extends Buffer> state, Step<E> step) throws E {
        return run(GroupConfig.fromEnvironment(), state, step);
    }

    /**
     * Does as {@link #run(List, Step)} does, with given settings.
     *
     * @param <E> what a step may throw
     * @param config the settings
     * @param state the buffers that the steps change
     * @param step what a rank does in each step
     * @return the number of steps that the job has taken
     * @throws E what this rank's step threw
     */
    public static <E extends Exception> long run(GroupConfig config, List<? extends Buffer> state, Step<E> step)
            throws E {
        return LiveElasticProcess.run(
                config.settings(),
                config.rendezvous(),
                config.observer(),
                List.copyOf(requireNonNull(state, "state")),
                requireNonNull(step, "step"));
    }
}
