package dev.ringway.arrays;

import dev.ringway.DataType;
import java.util.stream.Stream;

/** Checks an operator's adjoint with pseudo-random vectors. */
final class DotTest {
    private DotTest() {}

    static double toleranceFor(LinearOperator a) {
        boolean single = Stream.of(a.domain(), a.range())
                .flatMap(space -> ComplexParts.layoutsOf(space).stream())
                .anyMatch(layout -> layout.real().type() == DataType.FLOAT32);
        return single ? 1e-4 : 1e-10;
    }

    static double run(LinearOperator a, double tolerance) {
        try (DistributedVector u = a.domain().zeros();
                DistributedVector v = a.range().zeros();
                DistributedVector au = a.range().zeros();
                DistributedVector av = a.domain().zeros()) {
            u.fillRandom(1);
            v.fillRandom(2);
            // An action that adds to its output instead of overwriting it must not pass.
            au.fillRandom(3);
            av.fillRandom(4);
            // Ranks have different blocks, so only some may know of it.
            byte[] own = new byte[a.mixesRealAndComplex() ? 1 : 0];
            boolean mixed = a.domain().workspace().fromEachRank(own).stream().anyMatch(flag -> flag.length > 0);
            Complex left = compared(mixed, a.apply(u, au).vdot(v));
            Complex right = compared(mixed, u.vdot(a.adjoint().apply(v, av)));
            double difference = Math.hypot(left.re() - right.re(), left.im() - right.im());
            double typical = au.norm() * v.norm() / Math.sqrt((double) a.range().count());
            double error = difference == 0 ? 0 : difference / Math.max(left.abs(), typical);
            if (!(error <= tolerance)) {
                throw new ArithmeticException("the adjoint is wrong: (A u)^H v = " + left + " but u^H (A^H v) = "
                        + right + ", a relative error of " + error + " where " + tolerance + " passes");
            }
            return error;
        }
    }

    private static Complex compared(boolean mixed, Complex side) {
        return mixed ? new Complex(side.re(), 0) : side;
    }
}
