import ai.djl.Model;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.Shape;
import ai.djl.nn.Activation;
import ai.djl.nn.SequentialBlock;
import ai.djl.nn.core.Linear;
import ai.djl.training.DefaultTrainingConfig;
import ai.djl.training.EasyTrain;
import ai.djl.training.Trainer;
import ai.djl.training.dataset.ArrayDataset;
import ai.djl.training.dataset.Batch;
import ai.djl.training.loss.Loss;
import dev.ringway.djl.DataParallel;
import java.util.Arrays;

/**
 * Prints the median milliseconds of a training step, loading the batch included. The arguments are {@code plain} for
 * DJL alone or {@code parallel}, the width of the network's four layers, and the size of a whole batch.
 */
public class Step {
    static final int WARM_UP = 4;
    static final int TIMED = 15;

    public static void main(String[] arguments) throws Exception {
        boolean plain = arguments[0].equals("plain");
        int width = Integer.parseInt(arguments[1]);
        int batchSize = Integer.parseInt(arguments[2]);
        try (DataParallel parallel = DataParallel.join();
                Model model = Model.newInstance("step")) {
            NDManager manager = model.getNDManager();
            Shape all = new Shape((long) batchSize * (WARM_UP + TIMED), width);
            ArrayDataset.Builder data = new ArrayDataset.Builder()
                    .setData(manager.randomUniform(0, 1, all))
                    .optLabels(manager.randomUniform(0, 1, all));
            ArrayDataset dataset = (plain
                            ? data.setSampling(batchSize, true)
                            : data.setSampling(parallel.sampler(batchSize, true)))
                    .build();
            SequentialBlock network = new SequentialBlock();
            for (int layer = 0; layer < 4; layer++) {
                network.add(Linear.builder().setUnits(width).build()).add(Activation::tanh);
            }
            model.setBlock(network);
            DefaultTrainingConfig config = new DefaultTrainingConfig(Loss.l2Loss());
            try (Trainer trainer = plain ? model.newTrainer(config) : parallel.newTrainer(model, config)) {
                trainer.initialize(new Shape(1, width));
                long[] nanos = new long[WARM_UP + TIMED];
                int step = 0;
                long last = System.nanoTime();
                for (Batch batch : trainer.iterateDataset(dataset)) {
                    EasyTrain.trainBatch(trainer, batch);
                    trainer.step();
                    batch.close();
                    long now = System.nanoTime();
                    nanos[step++] = now - last;
                    last = now;
                }
                Arrays.sort(nanos, WARM_UP, nanos.length);
                if (parallel.group().rank() == 0) {
                    System.out.printf("%.1f%n", nanos[WARM_UP + TIMED / 2] / 1e6);
                }
            }
        }
    }
}
