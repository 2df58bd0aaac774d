package dev.ringway.djl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import ai.djl.Device;
import ai.djl.Model;
import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.Shape;
import ai.djl.nn.Activation;
import ai.djl.nn.Block;
import ai.djl.nn.Parameter;
import ai.djl.nn.SequentialBlock;
import ai.djl.nn.core.Linear;
import ai.djl.nn.norm.BatchNorm;
import ai.djl.training.DefaultTrainingConfig;
import ai.djl.training.EasyTrain;
import ai.djl.training.GradientCollector;
import ai.djl.training.Trainer;
import ai.djl.training.dataset.ArrayDataset;
import ai.djl.training.dataset.Batch;
import ai.djl.training.dataset.BatchSampler;
import ai.djl.training.dataset.Sampler;
import ai.djl.training.loss.Loss;
import ai.djl.training.optimizer.Optimizer;
import ai.djl.training.tracker.Tracker;
import ai.djl.translate.TranslateException;
import dev.ringway.Buffer;
import dev.ringway.CollectiveException;
import dev.ringway.Group;
import dev.ringway.harness.Child;
import dev.ringway.harness.Ranks;
import dev.ringway.harness.Tools;
import java.io.IOException;
import java.nio.FloatBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Trains on DJL's real PyTorch engine, with threads as ranks. */
class DataParallelTest {
    private static final int FEATURES = 5;
    private static final int BATCH = 16;

    /** DJL lets one thread of a JVM collect gradients at a time. */
    private static final Object COLLECTING = new Object();

    static {
        System.setProperty("OPT_OUT_TRACKING", "true");
        System.setProperty("ai.djl.offline", "true");
        System.setProperty("ai.djl.pytorch.num_threads", "1");
    }

    private static float[] noise(long count, long seed) {
        Random random = new Random(seed);
        float[] values = new float[(int) count];
        for (int i = 0; i < values.length; i++) {
            values[i] = random.nextFloat(-0.5f, 0.5f);
        }
        return values;
    }

    private static Model model(Block... layers) {
        Model model = Model.newInstance("test");
        model.setBlock(new SequentialBlock().addAll(layers));
        return model;
    }

    private static Block linear(int units) {
        return Linear.builder().setUnits(units).build();
    }

    /** Each seed gives other first weights. They are transposed views, which are not contiguous. */
    private static DefaultTrainingConfig config(int seed) {
        return new DefaultTrainingConfig(Loss.l2Loss())
                .optOptimizer(Optimizer.sgd()
                        .setLearningRateTracker(Tracker.fixed(0.1f))
                        .optMomentum(0.9f)
                        .build())
                .optInitializer(
                        (manager, shape, _) -> manager.create(
                                        noise(shape.size(), seed + shape.size()), new Shape(shape.get(1), shape.get(0)))
                                .transpose(),
                        Parameter.Type.WEIGHT);
    }

    private static ArrayDataset data(NDManager manager, int samples, Sampler sampler) {
        return new ArrayDataset.Builder()
                .setData(manager.create(noise((long) samples * FEATURES, 1), new Shape(samples, FEATURES)))
                .optLabels(manager.create(noise(samples * 2L, 2), new Shape(samples, 2)))
                .setSampling(sampler)
                .build();
    }

    private static Sampler shuffled(long seed) {
        Random random = new Random(seed);
        return new BatchSampler(
                dataset -> {
                    List<Long> order = new ArrayList<>(
                            LongStream.range(0, dataset.size()).boxed().toList());
                    Collections.shuffle(order, random);
                    return order.iterator();
                },
                BATCH);
    }

    private static void train(Trainer trainer, ArrayDataset data, int epochs) {
        trainer.initialize(new Shape(1, FEATURES));
        try {
            for (int epoch = 0; epoch < epochs; epoch++) {
                for (Batch batch : trainer.iterateDataset(data)) {
                    synchronized (COLLECTING) {
                        EasyTrain.trainBatch(trainer, batch);
                    }
                    trainer.step();
                    batch.close();
                }
            }
        } catch (IOException | TranslateException e) {
            throw new AssertionError(e);
        }
    }

    private static float[] parameters(Model model, Predicate<Parameter> wanted) {
        FloatBuffer all = FloatBuffer.allocate(10_000);
        model.getBlock().getParameters().values().stream()
                .filter(wanted)
                .forEach(parameter -> all.put(parameter.getArray().toFloatArray()));
        return Arrays.copyOf(all.array(), all.position());
    }

    private static void assertEqualOnAllRanks(Group group, float[] values) {
        float[] first = values.clone();
        group.broadcast(Buffer.of(first), 0);
        assertThat(values).isEqualTo(first);
    }

    /** The last batch is cut unevenly with 55 samples, and has fewer samples than there are ranks with 49. */
    @ParameterizedTest
    @ValueSource(ints = {49, 55})
    void ranksEndWithTheWeightsOfOneProcessOnTheWholeBatch(int samples) {
        Supplier<Model> network =
                () -> model(linear(8), Activation.tanhBlock(), linear(8), Activation.tanhBlock(), linear(2));
        float[] expected;
        try (Model model = network.get();
                Trainer trainer = model.newTrainer(config(0))) {
            trainer.initialize(new Shape(1, FEATURES));
            float[] first = parameters(model, _ -> true);
            train(trainer, data(model.getNDManager(), samples, shuffled(0)), 5);
            expected = parameters(model, _ -> true);
            assertThat(IntStream.range(0, first.length)
                            .mapToDouble(i -> Math.abs(first[i] - expected[i]))
                            .max()
                            .orElseThrow())
                    .isGreaterThan(0.05);
        }
        for (int ranks = 2; ranks <= 3; ranks++) {
            Group.runLocal(ranks, group -> {
                DataParallel parallel = DataParallel.on(group);
                try (Model model = network.get();
                        Trainer trainer = parallel.newTrainer(model, config(group.rank()))) {
                    train(trainer, data(model.getNDManager(), samples, parallel.shard(shuffled(group.rank()))), 5);
                    assertThat(parameters(model, _ -> true)).containsExactly(expected, within(1e-6f));
                    assertEqualOnAllRanks(group, parameters(model, _ -> true));
                }
            });
        }
    }

    @Test
    void batchNormStatisticsStayEqualAndTheMeanIsThatOfTheWholeBatch() {
        Predicate<Parameter> mean = parameter -> parameter.getType() == Parameter.Type.RUNNING_MEAN;
        float[] expected;
        try (Model model = model(BatchNorm.builder().build(), linear(2));
                Trainer trainer = model.newTrainer(config(0))) {
            train(trainer, data(model.getNDManager(), 53, shuffled(0)), 2);
            expected = parameters(model, mean);
        }
        Group.runLocal(3, group -> {
            DataParallel parallel = DataParallel.on(group);
            try (Model model = model(BatchNorm.builder().build(), linear(2));
                    Trainer trainer = parallel.newTrainer(model, config(group.rank()))) {
                train(trainer, data(model.getNDManager(), 53, parallel.shard(shuffled(0))), 2);
                assertThat(parameters(model, mean)).doesNotContain(0f).containsExactly(expected, within(1e-6f));
                assertEqualOnAllRanks(group, parameters(model, _ -> true));
            }
        });
    }

    @Test
    void aLayerThatOneRankNeverUsesIsUpdatedThereTooAndAFrozenOneNowhere() {
        Group.runLocal(2, group -> {
            Block frozen = linear(FEATURES);
            Block[] heads = {linear(2), linear(2)};
            Block either = new SequentialBlock() {
                @Override
                protected NDList forwardInternal(
                        ai.djl.training.ParameterStore store,
                        NDList inputs,
                        boolean training,
                        ai.djl.util.PairList<String, Object> params) {
                    return heads[group.rank()].forward(store, inputs, training);
                }
            }.addAll(heads);
            try (Model model = model(frozen, either);
                    Trainer trainer = DataParallel.on(group).newTrainer(model, config(group.rank()))) {
                heads[1].initialize(model.getNDManager(), model.getDataType(), new Shape(1, FEATURES));
                trainer.initialize(new Shape(1, FEATURES));
                frozen.freezeParameters(true);
                float[] trainedBefore = parameters(model, Parameter::requiresGradient);
                float[] frozenBefore = parameters(model, parameter -> !parameter.requiresGradient());
                NDArray input = model.getNDManager().create(noise(FEATURES, group.rank()), new Shape(1, FEATURES));
                synchronized (COLLECTING) {
                    try (GradientCollector collector = trainer.newGradientCollector()) {
                        collector.backward(
                                trainer.forward(new NDList(input)).head().sum());
                    }
                }
                trainer.step();
                float[] trained = parameters(model, Parameter::requiresGradient);
                assertThat(IntStream.range(0, trained.length)).allMatch(i -> trained[i] != trainedBefore[i]);
                assertThat(parameters(model, parameter -> !parameter.requiresGradient()))
                        .isEqualTo(frozenBefore);
                assertEqualOnAllRanks(group, trained);
            }
        });
    }

    @Test
    void mistakesAreNamed() {
        Group.runLocal(2, group -> {
            DataParallel parallel = DataParallel.on(group);
            try (Model model = model(linear(2));
                    Trainer trainer = parallel.newTrainer(model, config(0))) {
                assertThatThrownBy(() -> parallel.newTrainer(model, config(0).optDevices(new Device[] {Device.gpu()})))
                        .hasMessageContaining("optDevices");
                assertThatThrownBy(trainer::step).hasMessageContaining("call initialize");
                trainer.initialize(new Shape(1, FEATURES));
                assertThatThrownBy(trainer::step).hasMessageContaining("call backward");
                ArrayDataset own = data(model.getNDManager(), 20 + group.rank(), parallel.sampler(BATCH, true));
                assertThatThrownBy(() -> trainer.iterateDataset(own)).hasMessageContaining("[20, 21] samples");
            }
            try (Model model = model(linear(2 + group.rank()));
                    Trainer trainer = parallel.newTrainer(model, config(0))) {
                assertThatThrownBy(() -> trainer.initialize(new Shape(1, FEATURES)))
                        .isInstanceOfSatisfying(
                                CollectiveException.class,
                                e -> assertThat(e.reason()).isEqualTo(CollectiveException.Reason.MISMATCH));
            }
        });
    }

    /** Prints how this process splits a data set at random. */
    static final class Split {
        public static void main(String[] arguments) throws Exception {
            try (DataParallel parallel = DataParallel.join();
                    NDManager manager = NDManager.newBaseManager()) {
                ArrayDataset all = new ArrayDataset.Builder()
                        .setData(manager.arange(1000))
                        .setSampling(parallel.sampler(BATCH, false))
                        .build();
                var part = all.randomSplit(99, 1)[1];
                for (int i = 0; i < part.size(); i++) {
                    System.out.println(
                            "sample " + part.get(manager, i).getData().head().getInt());
                }
            }
        }
    }

    @Test
    @Tag("long")
    void processesSplitADataSetAlike() {
        List<String> outputs = Ranks.run(2, Map.of("OPT_OUT_TRACKING", "true", "DJL_OFFLINE", "true"), Split.class);
        assertThat(outputs.getFirst()).contains("sample ").isEqualTo(outputs.getLast());
    }

    @Test
    @Tag("long")
    void theExampleLearnsOneModelOnTwoProcesses(@TempDir Path folder) {
        String source = Tools.root().resolve("examples/djl/Spirals.java").toString();
        String path = System.getProperty("java.class.path");
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(null, null, null, "-cp", path, "-d", folder.toString(), source))
                .isZero();
        List<String> command = new ArrayList<>(Child.java(List.of("-XX:ActiveProcessorCount=1"), getClass()));
        command.set(command.size() - 2, path + ":" + folder);
        command.set(command.size() - 1, "Spirals");
        try (Ranks ranks = new Ranks(2, _ -> command, _ -> Map.of())) {
            List<String> outputs = ranks.finish();
            assertThat(outputs.getFirst())
                    .containsPattern("test accuracy (0\\.9[5-9]|1\\.)")
                    .isEqualTo(outputs.getLast());
        }
    }
}
