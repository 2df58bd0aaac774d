package dev.ringway.arrays.internal.host;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import dev.ringway.arrays.internal.compute.OptionalLibraries;
import dev.ringway.natives.C;
import dev.ringway.natives.Library;
import dev.ringway.natives.NativeLibrary;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The installed FFTW 3. Plans are estimated, not measured: a measured plan differs between ranks and between runs, and
 * so would the last bits of its results.
 */
final class Fftw implements FftLibrary {
    static final int FORWARD = -1;
    static final int BACKWARD = 1;
    static final int DESTROY_INPUT = 1;
    static final int ESTIMATE = 1 << 6;

    /** FFTW's planner takes one caller in the process at a time, and ranks may be threads. */
    private static final Object PLANNER = new Object();

    private static final @Nullable Functions DOUBLE = Functions.load("libfftw3.so.3", "fftw_");
    private static final @Nullable Functions SINGLE =
            DOUBLE == null ? null : Functions.load("libfftw3f.so.3", "fftwf_");

    private record Functions(
            MethodHandle planComplex,
            MethodHandle planFromReal,
            MethodHandle planToReal,
            MethodHandle executeComplex,
            MethodHandle executeFromReal,
            MethodHandle executeToReal,
            MethodHandle destroy) {
        static @Nullable Functions load(String file, String prefix) {
            NativeLibrary library = OptionalLibraries.load(
                    "RINGWAY_FFTW",
                    Library.named("FFTW", file)
                            .probing(prefix + "plan_guru64_dft")
                            .installedBy("apt install libfftw3-double3 libfftw3-single3, or micromamba install fftw"),
                    "FFTs use JTransforms");
            return library == null
                    ? null
                    : new Functions(
                            library.function(prefix + "plan_guru64_dft", "l(ip ip ll ii)"),
                            library.function(prefix + "plan_guru64_dft_r2c", "l(ip ip ll i)"),
                            library.function(prefix + "plan_guru64_dft_c2r", "l(ip ip ll i)"),
                            library.function(prefix + "execute_dft", "v(l ll)"),
                            library.function(prefix + "execute_dft_r2c", "v(l ll)"),
                            library.function(prefix + "execute_dft_c2r", "v(l ll)"),
                            library.function(prefix + "destroy_plan", "v(l)"));
        }
    }

    private final Functions functions;
    private final List<Long> plans = new ArrayList<>();

    Fftw(boolean doubles) {
        functions = requireNonNull(doubles ? DOUBLE : SINGLE);
    }

    static boolean isAvailable() {
        return SINGLE != null;
    }

    @Override
    public Transform plan(Lines lines) {
        MethodHandle execute = !lines.real()
                ? functions.executeComplex
                : lines.backward() ? functions.executeToReal : functions.executeFromReal;
        return new Transform() {
            private long plan;

            @Override
            public void run(long signal, long spectrum) {
                long in = lines.backward() ? spectrum : signal;
                long out = lines.backward() ? signal : spectrum;
                try {
                    // A plan is made for the alignment of its first arrays, and serves any others that have it.
                    if (plan == 0) {
                        plan = create(lines, in, out);
                    }
                    execute.invokeExact(plan, in, out);
                } catch (Throwable e) {
                    throw C.rethrow(e);
                }
            }
        };
    }

    private long create(Lines lines, long in, long out) throws Throwable {
        long inner = lines.inner();
        long inSlab = inner * (lines.backward() ? lines.bins() : lines.length());
        long outSlab = inner * (lines.backward() ? lines.length() : lines.bins());
        int flags = ESTIMATE | DESTROY_INPUT;
        long plan;
        try (Arena arena = Arena.ofConfined()) {
            // An fftw_iodim64 is a count, the input's stride and the output's.
            MemorySegment axis = arena.allocateFrom(JAVA_LONG, lines.length(), inner, inner);
            MemorySegment batch = arena.allocateFrom(JAVA_LONG, lines.outer(), inSlab, outSlab, inner, 1, 1);
            synchronized (PLANNER) {
                if (lines.real()) {
                    MethodHandle planner = lines.backward() ? functions.planToReal : functions.planFromReal;
                    plan = (long) planner.invokeExact(1, axis, 2, batch, in, out, flags);
                } else {
                    int sign = lines.backward() ? BACKWARD : FORWARD;
                    plan = (long) functions.planComplex.invokeExact(1, axis, 2, batch, in, out, sign, flags);
                }
            }
        }
        if (plan == 0) {
            throw new IllegalStateException("FFTW has no plan for " + lines + "; RINGWAY_FFTW=off does without it");
        }
        plans.add(plan);
        return plan;
    }

    @Override
    public void close() {
        synchronized (PLANNER) {
            try {
                while (!plans.isEmpty()) {
                    functions.destroy.invokeExact((long) plans.removeLast());
                }
            } catch (Throwable e) {
                throw C.rethrow(e);
            }
        }
    }
}
