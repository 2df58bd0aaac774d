package dev.ringway.arrays;

import static dev.ringway.DataType.COMPLEX128;
import static dev.ringway.DataType.FLOAT64;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.Group;
import dev.ringway.harness.Tools;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What a rank holds while it applies an operator and its adjoint, at ten times the examples' extents. */
class MemoryTest {
    static IntStream sizes() {
        return Tools.FULL ? IntStream.of(2, 3, 4, 6, 9) : IntStream.of(4);
    }

    /**
     * Takes the elements of the largest array, and how many shares of it may be held, with the input and the output.
     */
    private static void assertHolds(int ranks, long largest, double shares, Function<Workspace, LinearOperator> maker) {
        Group.runLocal(ranks, world -> {
            try (Workspace workspace = Workspace.host(world)) {
                LinearOperator operator = maker.apply(workspace);
                DistributedVector x = operator.domain().zeros();
                operator.adjoint().apply(operator.apply(x), x);
                double held = (double) workspace.peakBytes() * ranks / (16 * largest);
                if (world.rank() == 0) {
                    System.out.printf("%.2f shares for %s%n", held, operator);
                }
                assertThat(held).as(operator.toString()).isBetween(1.0, shares);
            }
        });
    }

    @ParameterizedTest
    @MethodSource("sizes")
    void anFftHoldsAFewShares(int ranks) {
        assertHolds(
                ranks,
                120 * 100 * 90,
                4.2,
                on -> Fourier.along().operator(Layout.scattered(on, COMPLEX128, 120, 100, 90)));
        assertHolds(
                ranks,
                61 * 100 * 90,
                5.3,
                on -> Fourier.along(2, 0).real().operator(Layout.scattered(on, FLOAT64, 120, 100, 90)));
        assertHolds(ranks, 1 << 18, 6, on -> Fourier.along().operator(Layout.scattered(on, COMPLEX128, 1 << 18)));
    }

    @ParameterizedTest
    @MethodSource("sizes")
    void aTiledProductHoldsAFewShares(int ranks) {
        Function<Workspace, DistributedArray> a =
                on -> Layout.scattered(on, COMPLEX128, 230, 170).tiledOn().zeros();
        Function<Workspace, Layout> x =
                on -> Layout.scattered(on, COMPLEX128, 170, 110).tiledOn();
        assertHolds(ranks, 230 * 170, 4, on -> Operators.summa(a.apply(on), x.apply(on)));
        assertHolds(ranks, 230 * 170, 4, on -> Operators.blockProduct(a.apply(on), x.apply(on)));
    }

    @Test
    void theCountFollowsTheArrays() {
        Suite.onHost(1, workspace -> {
            DistributedArray x = Layout.scattered(workspace, FLOAT64, 100).zeros();
            Layout.scattered(workspace.local(), COMPLEX128, 10).zeros().close();
            assertThat(workspace.bytesHeld()).isEqualTo(800);
            x.close();
            x.close();
            assertThat(workspace.bytesHeld()).isZero();
            assertThat(workspace.peakBytes()).isEqualTo(960);
        });
    }
}
