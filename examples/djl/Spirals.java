import ai.djl.Model;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.Shape;
import ai.djl.nn.Activation;
import ai.djl.nn.SequentialBlock;
import ai.djl.nn.core.Linear;
import ai.djl.nn.norm.BatchNorm;
import ai.djl.training.DefaultTrainingConfig;
import ai.djl.training.EasyTrain;
import ai.djl.training.Trainer;
import ai.djl.training.dataset.ArrayDataset;
import ai.djl.training.dataset.Sampler;
import ai.djl.training.evaluator.Accuracy;
import ai.djl.training.listener.TrainingListener;
import ai.djl.training.loss.Loss;
import dev.ringway.djl.DataParallel;
import java.util.Random;

/**
 * Trains a DJL network to tell three spirals apart. The three marked lines are all that differs from a program for one
 * process. docs/djl.md says how to run it.
 */
public class Spirals {
    static final int ARMS = 3;

    public static void main(String[] arguments) throws Exception {
        // DJL neither reports its use to its makers nor downloads anything.
        System.setProperty("OPT_OUT_TRACKING", "true");
        System.setProperty("ai.djl.offline", "true");

        try (DataParallel parallel = DataParallel.join(); // 1
                Model model = Model.newInstance("spirals")) {
            Sampler batches = parallel.sampler(256, true); // 2
            ArrayDataset training =
                    points(model.getNDManager(), 6000, 1).setSampling(batches).build();
            ArrayDataset test = points(model.getNDManager(), 1000, 2)
                    .setSampling(1000, false)
                    .build();

            SequentialBlock network = new SequentialBlock();
            for (int layer = 0; layer < 3; layer++) {
                network.add(Linear.builder().setUnits(128).build())
                        .add(BatchNorm.builder().build())
                        .add(Activation::relu);
            }
            model.setBlock(network.add(Linear.builder().setUnits(ARMS).build()));
            DefaultTrainingConfig config = new DefaultTrainingConfig(Loss.softmaxCrossEntropyLoss())
                    .addEvaluator(new Accuracy())
                    .addTrainingListeners(TrainingListener.Defaults.basic());

            try (Trainer trainer = parallel.newTrainer(model, config)) { // 3
                trainer.initialize(new Shape(1, 2));
                EasyTrain.fit(trainer, 8, training, test);
                System.out.printf(
                        "test accuracy %.3f, loss %.6f%n",
                        trainer.getTrainingResult().getValidateEvaluation("Accuracy"),
                        trainer.getTrainingResult().getValidateLoss());
            }
        }
    }

    static ArrayDataset.Builder points(NDManager manager, int count, long seed) {
        Random random = new Random(seed);
        float[][] places = new float[count][];
        float[] arms = new float[count];
        for (int i = 0; i < count; i++) {
            arms[i] = i % ARMS;
            double radius = 0.1 + 0.9 * random.nextDouble();
            double angle = 2 * Math.PI * (arms[i] / ARMS + radius) + 0.2 * random.nextGaussian();
            places[i] = new float[] {(float) (radius * Math.cos(angle)), (float) (radius * Math.sin(angle))};
        }
        return new ArrayDataset.Builder().setData(manager.create(places)).optLabels(manager.create(arms));
    }
}
