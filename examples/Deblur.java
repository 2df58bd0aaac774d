import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.arrays.Difference;
import dev.ringway.arrays.DistributedArray;
import dev.ringway.arrays.Layout;
import dev.ringway.arrays.LinearOperator;
import dev.ringway.arrays.Operators;
import dev.ringway.arrays.Solver;
import dev.ringway.arrays.StackedArray;
import dev.ringway.arrays.Workspace;
import java.awt.Color;
import java.awt.image.BufferedImage;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;

/**
 * Undoes a Gaussian blur: {@code ringway run -n 4 examples/Deblur.java BLURRED.png OUT.png [SIGMA] [--gpu]}.
 *
 * <p>Each rank holds a band of rows. CGLS looks for the picture whose blur is the given one, with a small penalty on
 * differences between neighbours that keeps noise from being sharpened too. OUT.png shows before and after side by
 * side. SIGMA is the blur's standard deviation in pixels; the default, 2.5, is that of {@code examples/blurred.png}.
 */
public class Deblur {
    private static final int CHANNELS = 3;
    private static final int ITERATIONS = 200;
    private static final double SMOOTHNESS = 0.005;

    public static void main(String[] arguments) {
        List<String> words = new ArrayList<>(List.of(arguments));
        boolean gpu = words.remove("--gpu");
        String sigma = words.size() == 3 ? words.removeLast() : "2.5";
        if (words.size() != 2 || !sigma.matches("[0-9]{0,2}(\\.[0-9]+)?") || !sigma.matches(".*[1-9].*")) {
            System.err.println(
                    "usage: Deblur.java BLURRED.png OUT.png [SIGMA] [--gpu], where SIGMA is above 0 and below 100");
            System.exit(1);
        }
        boolean failed = false;
        try (Group world = Group.join();
                Workspace workspace = gpu ? Workspace.gpu(world) : Workspace.host(world)) {
            run(world, workspace, words.get(0), words.get(1), Double.parseDouble(sigma));
        } catch (IOException e) {
            System.err.println(e.getMessage());
            failed = true;
        }
        System.exit(failed ? 1 : 0);
    }

    /** Only rank 0 touches the files. It tells the others the picture's size, which stays 0 if there is no picture. */
    private static void run(Group world, Workspace workspace, String input, String output, double sigma)
            throws IOException {
        BufferedImage before = null;
        int[] size = new int[2];
        try {
            if (world.rank() == 0) {
                before = read(input);
                size = new int[] {before.getHeight(), before.getWidth()};
            }
        } finally {
            world.broadcast(Buffer.of(size), 0);
        }
        if (size[0] == 0) {
            return;
        }
        float[] samples = before == null ? new float[0] : samplesOf(before);
        DistributedArray blurred = Layout.scattered(workspace, DataType.FLOAT32, size[0], size[1], CHANNELS)
                .zeros();
        blurred.scatterFrom(Buffer.of(samples), 0);
        restore(blurred, sigma).gatherTo(Buffer.of(samples), 0);
        if (before != null) {
            try (OutputStream file = new FileOutputStream(output)) {
                ImageIO.write(sideBySide(before, samples), "png", file);
            }
            System.out.println("wrote " + output);
        }
    }

    private static DistributedArray restore(DistributedArray blurred, double sigma) {
        Layout layout = blurred.layout();
        LinearOperator a = Operators.stackedVerticalStack(
                blur(layout, sigma),
                Operators.firstDerivative(layout, 0, Difference.FORWARD.withSpacing(1 / SMOOTHNESS)),
                Operators.firstDerivative(layout, 1, Difference.FORWARD.withSpacing(1 / SMOOTHNESS)));
        DistributedArray sharp = blurred.copy();
        Solver.cgls(a)
                .iterations(ITERATIONS)
                .progressBar()
                .solve(StackedArray.of(blurred, layout.zeros(), layout.zeros()), sharp);
        return sharp;
    }

    /** Returns the blur, as a weighted mean of the pixels that exist, so that the borders do not darken. */
    private static LinearOperator blur(Layout layout, double sigma) {
        int reach = (int) Math.ceil(3 * sigma);
        double[] bell = IntStream.rangeClosed(-reach, reach)
                .mapToDouble(i -> Math.exp(-0.5 * Math.pow(i / sigma, 2)))
                .toArray();
        LinearOperator sum =
                Operators.convolution(layout, 0, bell, reach).times(Operators.convolution(layout, 1, bell, reach));
        DistributedArray ones = layout.zeros();
        ones.fill(1);
        return Operators.diagonal(ones.dividedBy(sum.apply(ones))).times(sum);
    }

    /** Reads a picture of any depth or palette as 8-bit RGB, with white behind whatever is transparent. */
    private static BufferedImage read(String name) throws IOException {
        BufferedImage source;
        try (InputStream file = new FileInputStream(name)) {
            source = ImageIO.read(file);
        } catch (IOException e) {
            throw new IOException("cannot read " + name + ": " + e.getMessage(), e);
        }
        if (source == null) {
            throw new IOException("cannot read " + name + ": it is not a PNG, JPEG, GIF, TIFF or BMP picture");
        }
        BufferedImage picture = new BufferedImage(source.getWidth(), source.getHeight(), BufferedImage.TYPE_INT_RGB);
        picture.createGraphics().drawImage(source, 0, 0, Color.WHITE, null);
        return picture;
    }

    private static float[] samplesOf(BufferedImage picture) {
        return picture.getRaster().getPixels(0, 0, picture.getWidth(), picture.getHeight(), (float[]) null);
    }

    private static BufferedImage sideBySide(BufferedImage before, float[] after) {
        int[] levels = new int[after.length];
        Arrays.setAll(levels, i -> Math.clamp(Math.round(after[i]), 0, 255));
        BufferedImage both = new BufferedImage(2 * before.getWidth(), before.getHeight(), BufferedImage.TYPE_INT_RGB);
        both.setData(before.getRaster());
        both.getRaster().setPixels(before.getWidth(), 0, before.getWidth(), before.getHeight(), levels);
        return both;
    }
}
