package dev.ringway.djl;

import ai.djl.Device;
import ai.djl.Model;
import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.Shape;
import ai.djl.nn.Parameter;
import ai.djl.training.DefaultTrainingConfig;
import ai.djl.training.Trainer;
import ai.djl.training.TrainingConfig;
import ai.djl.training.optimizer.Optimizer;
import dev.ringway.Buffer;
import dev.ringway.Group;
import dev.ringway.ReduceOp;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A trainer whose steps are the same on every rank. The thread that trains owns it. */
final class ParallelTrainer extends Trainer {
    private final Group group;
    private final Optimizer optimizer;
    private boolean parametersShared;
    private boolean gradientsChecked;

    /** The samples that have gone forward since the last step. */
    private long samples;

    private ParallelTrainer(Group group, Model model, TrainingConfig config) {
        super(model, config);
        this.group = group;
        this.optimizer = config.getOptimizer();
    }

    static Trainer create(Group group, Model model, TrainingConfig config) {
        Tensors.requireReachable(model);
        Device[] own = {model.getNDManager().getDevice()};
        if (!Arrays.equals(config.getDevices(), own)) {
            throw new IllegalArgumentException("each rank trains on its model's own device, " + own[0] + ", but the"
                    + " configuration has " + Arrays.toString(config.getDevices()) + "; set it with optDevices");
        }
        // Only the engine's own newTrainer sets the initializers, and unfreezes a model that has been loaded.
        DefaultTrainingConfig preparation = new DefaultTrainingConfig(config.getLossFunction()).optDevices(own);
        config.getInitializers().forEach(pair -> preparation.optInitializer(pair.getKey(), pair.getValue()));
        model.newTrainer(preparation).close();

        ParallelTrainer trainer = new ParallelTrainer(group, model, config);
        // Rank 0 alone may have loaded a checkpoint, in which case the others are not ready yet.
        if (group.allReduce(model.getBlock().isInitialized() ? 1L : 0L, ReduceOp.MIN) == 1) {
            trainer.shareParameters();
        }
        return trainer;
    }

    private void shareParameters() {
        Tensors.broadcast(group, getModel().getBlock());
        parametersShared = true;
    }

    @Override
    public void initialize(Shape... shapes) {
        super.initialize(shapes);
        shareParameters();
    }

    @Override
    public NDList forward(NDList input) {
        beforeForward(input);
        return super.forward(input);
    }

    @Override
    public NDList forward(NDList data, NDList labels) {
        beforeForward(data);
        return super.forward(data, labels);
    }

    private void beforeForward(NDList input) {
        if (!parametersShared) {
            initialize(input.getShapes());
        }
        samples += input.isEmpty() || input.head().isScalar() ? 1 : input.head().size(0);
    }

    /**
     * Averages, and then updates. DJL's own step would fetch the gradients anew, and so would lose the average for a
     * parameter that this rank's samples have never reached: its gradient is a fresh tensor of zeros each time.
     */
    @Override
    public void step() {
        long begin = System.nanoTime();
        if (!parametersShared) {
            throw new IllegalStateException("the ranks have different parameters; call initialize before training");
        }
        try (NDManager scope = getManager().newSubManager()) {
            List<Parameter> trained = new ArrayList<>();
            List<NDArray> gradients = new ArrayList<>();
            List<Buffer> buffers = new ArrayList<>();
            for (Parameter parameter : Tensors.parametersOf(getModel().getBlock())) {
                if (parameter.requiresGradient()) {
                    NDArray gradient = parameter.getArray().getGradient();
                    gradient.attach(scope);
                    trained.add(parameter);
                    gradients.add(gradient);
                    buffers.add(Tensors.bufferOf(gradient));
                } else if (parameter.getType() == Parameter.Type.RUNNING_MEAN
                        || parameter.getType() == Parameter.Type.RUNNING_VAR) {
                    buffers.add(Tensors.bufferOf(parameter.getArray()));
                }
            }
            group.allReduce(buffers, weightedAverage());
            addMetric("allreduce", begin);
            requireGradients(gradients);
            for (int i = 0; i < trained.size(); i++) {
                optimizer.update(trained.get(i).getId(), trained.get(i).getArray(), gradients.get(i));
            }
        }
        addMetric("step", begin);
    }

    /** Returns the operator that makes the mean over the whole batch from each rank's mean over its share. */
    private ReduceOp weightedAverage() {
        long own = samples;
        samples = 0;
        long[] all = new long[group.size()];
        group.allGather(Buffer.of(new long[] {own}), Buffer.of(all));
        return Arrays.stream(all).allMatch(count -> count == own)
                ? ReduceOp.AVERAGE
                : ReduceOp.scaledSum((double) own / Arrays.stream(all).sum());
    }

    /** Catches a forgotten backward pass in the first step, as DJL's own trainer does. */
    private void requireGradients(List<NDArray> gradients) {
        if (!gradientsChecked
                && gradients.stream()
                        .noneMatch(gradient -> gradient.neq(0).any().getBoolean())) {
            throw new IllegalStateException("all gradients are zero; call backward on the loss before step");
        }
        gradientsChecked = true;
    }
}
