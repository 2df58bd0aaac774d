package dev.ringway.djl;

import ai.djl.Model;
import ai.djl.training.Trainer;
import ai.djl.training.TrainingConfig;
import ai.djl.training.dataset.BatchSampler;
import ai.djl.training.dataset.RandomSampler;
import ai.djl.training.dataset.Sampler;
import ai.djl.training.dataset.SequenceSampler;
import ai.djl.util.RandomUtils;
import dev.ringway.Group;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;

/**
 * Trains one DJL model on several ranks, each of which takes a share of every batch. It needs DJL's PyTorch engine, and
 * a model on the CPU.
 *
 * {@snippet :
 * try (DataParallel parallel = DataParallel.join()) {
 *     Dataset data = builder.setSampling(parallel.sampler(128, true)).build();
 *     Trainer trainer = parallel.newTrainer(model, config);
 *     trainer.initialize(shape);
 *     EasyTrain.fit(trainer, epochs, data, null);
 * }
 * }
 *
 * <p>Every rank makes the same calls in the same order, here and on the trainer and the data set. One thread at a time
 * may make them. If ranks differ or one is lost, they throw {@link dev.ringway.CollectiveException}.
 */
public final class DataParallel implements AutoCloseable {
    private static final String THREADS = "ai.djl.pytorch.num_threads";

    private final Group group;
    private final boolean ownsGroup;

    private DataParallel(Group group, boolean ownsGroup) {
        this.group = group;
        this.ownsGroup = ownsGroup;
        alignRandomNumbers();
    }

    /**
     * {@return training on all ranks of the job, or on one without a launcher} Call it before anything of DJL's. It
     * then limits PyTorch to this rank's CPUs, unless {@code ai.djl.pytorch.num_threads} or {@code OMP_NUM_THREADS} is
     * set.
     */
    public static DataParallel join() {
        if (System.getProperty(THREADS) == null && System.getenv("OMP_NUM_THREADS") == null) {
            System.setProperty(THREADS, Integer.toString(Runtime.getRuntime().availableProcessors()));
        }
        Group world = Group.join();
        try {
            return new DataParallel(world, true);
        } catch (RuntimeException e) {
            world.close();
            throw e;
        }
    }

    /**
     * {@return training on the ranks of a group} Every rank calls it.
     *
     * @param group the group, which stays the caller's to close
     */
    public static DataParallel on(Group group) {
        return new DataParallel(group, false);
    }

    /**
     * Gives DJL's own generator one seed on all ranks, or {@code randomSplit} would put one rank's validation samples
     * among another's training samples. If the program has seeded it alike everywhere, its sequence is left alone.
     */
    private void alignRandomNumbers() {
        ByteArrayOutputStream state = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(state)) {
            out.writeObject(RandomUtils.RANDOM);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        List<byte[]> states = group.allGatherBytes(state.toByteArray());
        if (!states.stream().allMatch(other -> Arrays.equals(other, states.getFirst()))) {
            RandomUtils.RANDOM.setSeed(Arrays.hashCode(states.getFirst()));
        }
    }

    /** {@return the ranks, for any other call that the program wants to make} */
    public Group group() {
        return group;
    }

    /**
     * {@return what takes the place of the arguments of {@code setSampling(batchSize, random)}}
     *
     * @param batchSize the size of a whole batch, over all ranks
     * @param random whether to shuffle the samples for each epoch
     */
    public Sampler sampler(int batchSize, boolean random) {
        if (batchSize < 1) {
            throw new IllegalArgumentException("a batch must have at least one sample, not " + batchSize);
        }
        return shard(new BatchSampler(random ? new RandomSampler() : new SequenceSampler(), batchSize));
    }

    /**
     * {@return a sampler that gives each rank its share of each batch of another} At the start of each epoch, rank 0
     * draws all batches and tells the other ranks, so every rank must have the whole data set and iterate over it.
     *
     * @param whole a sampler of whole batches, whose epochs end
     */
    public Sampler shard(Sampler whole) {
        return new ShardedSampler(group, whole);
    }

    /**
     * {@return what takes the place of {@code model.newTrainer(config)}} The trainer starts every rank from the
     * parameters of rank 0. Each {@code step} averages the gradients and the running statistics of batch normalization,
     * weighted by the ranks' numbers of samples, so the loss must be a mean over its batch, as DJL's are.
     *
     * @param model a model with the same block on every rank
     * @param config its training, on the model's own device alone
     * @throws IllegalArgumentException if the model is not on the CPU of the PyTorch engine
     */
    public Trainer newTrainer(Model model, TrainingConfig config) {
        return ParallelTrainer.create(group, model, config);
    }

    /**
     * Copies the parameters of rank 0 to every rank. Call it if rank 0 loads a checkpoint once training has been set
     * up.
     *
     * @param model a model that has been initialized on every rank
     */
    public void broadcast(Model model) {
        Tensors.requireReachable(model);
        Tensors.broadcast(group, model.getBlock());
    }

    /** Leaves the job if {@link #join} joined it. Closing twice is harmless. */
    @Override
    public void close() {
        if (ownsGroup) {
            group.close();
        }
    }
}
