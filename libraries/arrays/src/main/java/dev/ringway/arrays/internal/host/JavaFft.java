package dev.ringway.arrays.internal.host;

import java.util.HashMap;
import java.util.Map;
import org.jtransforms.fft.DoubleFFT_1D;
import org.visnow.jlargearrays.ConcurrencyUtils;

/** Transforms by JTransforms. It works on Java arrays, so each line passes through one, as complex doubles. */
final class JavaFft implements FftLibrary {
    /** JTransforms pads an awkward length to four times its size, in an array of twice as many doubles. */
    private static final long MAX_LENGTH = 1 << 27;

    static {
        // Otherwise each rank would start a thread for each core. JTransforms has this setting only for the whole JVM.
        ConcurrencyUtils.setNumberOfThreads(1);
    }

    private static final class Line {
        final DoubleFFT_1D fft;
        final double[] values;

        Line(long length) {
            fft = new DoubleFFT_1D(length);
            values = new double[2 * (int) length];
        }
    }

    private final Loops loops;
    private final long realBytes;
    private final Map<Long, Line> byLength = new HashMap<>();

    JavaFft(Loops loops, long realBytes) {
        this.loops = loops;
        this.realBytes = realBytes;
    }

    @Override
    public Transform plan(Lines lines) {
        if (lines.length() > MAX_LENGTH) {
            throw new IllegalArgumentException("a line of " + lines.length() + " samples is longer than the "
                    + MAX_LENGTH + " that JTransforms takes; install FFTW");
        }
        Line line = byLength.computeIfAbsent(lines.length(), Line::new);
        long sampleBytes = lines.real() ? realBytes : 2 * realBytes;
        return (signal, spectrum) -> {
            for (long slab = 0; slab < lines.outer(); slab++) {
                for (long i = 0; i < lines.inner(); i++) {
                    long samples = signal + (slab * lines.length() * lines.inner() + i) * sampleBytes;
                    long bins = spectrum + (slab * lines.bins() * lines.inner() + i) * 2 * realBytes;
                    transform(lines, line, samples, bins);
                }
            }
        };
    }

    private void transform(Lines lines, Line line, long samples, long bins) {
        int n = (int) lines.length();
        double[] values = line.values;
        if (lines.backward()) {
            load(values, bins, (int) lines.bins(), lines.inner(), true);
            for (int k = (int) lines.bins(); k < n; k++) {
                values[2 * k] = values[2 * (n - k)];
                values[2 * k + 1] = -values[2 * (n - k) + 1];
            }
            line.fft.complexInverse(values, false);
            store(values, samples, n, lines.inner(), !lines.real());
        } else {
            load(values, samples, n, lines.inner(), !lines.real());
            line.fft.complexForward(values);
            store(values, bins, (int) lines.bins(), lines.inner(), true);
        }
    }

    private void load(double[] values, long from, int count, long stride, boolean complex) {
        for (int i = 0; i < count; i++) {
            long at = from + i * stride * (complex ? 2 : 1) * realBytes;
            values[2 * i] = loops.read(at);
            values[2 * i + 1] = complex ? loops.read(at + realBytes) : 0;
        }
    }

    private void store(double[] values, long to, int count, long stride, boolean complex) {
        for (int i = 0; i < count; i++) {
            long at = to + i * stride * (complex ? 2 : 1) * realBytes;
            loops.write(at, values[2 * i]);
            if (complex) {
                loops.write(at + realBytes, values[2 * i + 1]);
            }
        }
    }

    @Override
    public void close() {}
}
