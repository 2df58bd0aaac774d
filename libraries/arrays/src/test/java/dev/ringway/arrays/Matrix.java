package dev.ringway.arrays;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.DataType;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** A dense complex matrix in plain scalar code: the oracle. A vector is a matrix of one column. */
final class Matrix {
    /** Gives a real entry. */
    interface Entries {
        double at(int row, int column);
    }

    final int rows;
    final int columns;
    final double[] re;
    final double[] im;

    Matrix(int rows, int columns) {
        this.rows = rows;
        this.columns = columns;
        this.re = new double[rows * columns];
        this.im = new double[rows * columns];
    }

    static Matrix of(int rows, int columns, Entries re, Entries im) {
        Matrix result = new Matrix(rows, columns);
        Arrays.setAll(result.re, i -> re.at(i / columns, i % columns));
        Arrays.setAll(result.im, i -> im.at(i / columns, i % columns));
        return result;
    }

    static Matrix of(int rows, int columns, Entries re) {
        return of(rows, columns, re, (_, _) -> 0);
    }

    static Matrix identity(int size) {
        return of(size, size, (i, j) -> i == j ? 1 : 0);
    }

    /** Returns entries that floats hold exactly, and that are real if the type is. */
    static Matrix random(int rows, int columns, DataType type, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        Entries entries = (_, _) -> (float) random.nextDouble(-1, 1);
        return of(rows, columns, entries, type.isComplex() ? entries : (_, _) -> 0);
    }

    static Matrix gathered(DistributedVector vector) {
        double[] values = vector.toDoubles();
        int count = (int) vector.layout().count();
        int parts = values.length == count ? 1 : 2;
        return of(count, 1, (i, _) -> values[parts * i], (i, _) -> parts == 1 ? 0 : values[2 * i + 1]);
    }

    /** Returns a new vector with these entries in row-major order. */
    DistributedVector spread(VectorSpace space) {
        DistributedVector vector = space.zeros();
        int next = 0;
        for (DistributedArray array : vector.arrays()) {
            int first = next;
            if (array.layout().type().isComplex()) {
                array.fill(i -> re[first + (int) i], i -> im[first + (int) i]);
            } else {
                array.fill(i -> re[first + (int) i]);
            }
            next += (int) array.layout().count();
        }
        return vector;
    }

    DistributedArray spread(Layout layout) {
        return (DistributedArray) spread((VectorSpace) layout);
    }

    /** Adds a block whose corner is at some row and column. */
    Matrix place(Matrix block, int top, int left) {
        for (int i = 0; i < block.re.length; i++) {
            int at = (top + i / block.columns) * columns + left + i % block.columns;
            re[at] += block.re[i];
            im[at] += block.im[i];
        }
        return this;
    }

    /** Lays blocks one after another: downwards, rightwards or both. */
    static Matrix joined(List<Matrix> blocks, boolean down, boolean right) {
        Matrix result = new Matrix(
                down ? blocks.stream().mapToInt(block -> block.rows).sum() : blocks.getFirst().rows,
                right ? blocks.stream().mapToInt(block -> block.columns).sum() : blocks.getFirst().columns);
        int top = 0;
        int left = 0;
        for (Matrix block : blocks) {
            result.place(block, top, left);
            top += down ? block.rows : 0;
            left += right ? block.columns : 0;
        }
        return result;
    }

    Matrix plus(Matrix other) {
        return times(1).place(other, 0, 0);
    }

    Matrix minus(Matrix other) {
        return plus(other.times(-1));
    }

    Matrix times(double factor) {
        return times(new Complex(factor, 0));
    }

    Matrix times(Complex factor) {
        return map(z -> product(z, factor));
    }

    static Complex product(Complex a, Complex b) {
        return new Complex(a.re() * b.re() - a.im() * b.im(), a.re() * b.im() + a.im() * b.re());
    }

    Complex at(int index) {
        return new Complex(re[index], im[index]);
    }

    Matrix map(UnaryOperator<Complex> function) {
        return generate(rows, columns, i -> function.apply(at(i)));
    }

    static Matrix generate(int rows, int columns, IntFunction<Complex> entry) {
        Matrix result = new Matrix(rows, columns);
        for (int i = 0; i < rows * columns; i++) {
            Complex value = entry.apply(i);
            result.re[i] = value.re();
            result.im[i] = value.im();
        }
        return result;
    }

    Matrix realPart() {
        return map(z -> new Complex(z.re(), 0));
    }

    /** Solves a Hermitian, positive definite system by elimination. */
    Matrix solve(Matrix right) {
        Matrix all = joined(List.of(this, right), false, true);
        for (int k = 0; k < rows; k++) {
            int pivot = k;
            Matrix before = all;
            Matrix row = generate(1, all.columns, j -> before.at(pivot * before.columns + j))
                    .times(1 / all.re[k * all.columns + k]);
            Matrix column = generate(rows, 1, i -> before.at(i * before.columns + pivot));
            all = all.minus(column.times(row)).place(row, k, 0);
        }
        Matrix solved = all;
        return generate(rows, 1, i -> solved.at(i * solved.columns + rows));
    }

    Matrix transpose() {
        return generate(columns, rows, i -> at(i % rows * columns + i / rows));
    }

    Matrix adjoint() {
        return transpose().map(Complex::conjugate);
    }

    Matrix times(Matrix other) {
        return timesAlong(other, 1, other.columns, other.columns);
    }

    /** Multiplies each (this.columns, inner) slab of x, and returns the results with some number of columns. */
    Matrix timesAlong(Matrix x, int slabs, int inner, int width) {
        Matrix result = new Matrix(width == 0 ? rows : slabs * rows * inner / width, width);
        for (int slab = 0; slab < slabs; slab++) {
            for (int entry = 0; entry < re.length; entry++) {
                for (int j = 0; (re[entry] != 0 || im[entry] != 0) && j < inner; j++) {
                    int to = (slab * rows + entry / columns) * inner + j;
                    int from = (slab * columns + entry % columns) * inner + j;
                    result.re[to] += re[entry] * x.re[from] - im[entry] * x.im[from];
                    result.im[to] += re[entry] * x.im[from] + im[entry] * x.re[from];
                }
            }
        }
        return result;
    }

    /** Returns the Kronecker product of the identity of some size, this, and another identity. */
    Matrix between(int outer, int inner) {
        int width = outer * columns * inner;
        return timesAlong(identity(width), outer, inner * width, width);
    }

    Complex vdot(Matrix other) {
        return adjoint().times(other).at(0);
    }

    DoubleStream sizes() {
        return IntStream.range(0, re.length).mapToDouble(i -> Math.hypot(re[i], im[i]));
    }

    double norm(double p) {
        if (Double.isInfinite(p)) {
            return p > 0 ? sizes().max().orElse(0) : sizes().min().orElse(Double.POSITIVE_INFINITY);
        }
        return p == 0
                ? (double) sizes().filter(size -> size != 0).count()
                : Math.pow(sizes().map(size -> Math.pow(size, p)).sum(), 1 / p);
    }

    static double toleranceOf(DataType type) {
        return type == DataType.FLOAT32 || type == DataType.COMPLEX64 ? 3e-5 : 1e-12;
    }

    /** Asserts that a vector has these entries, to within the precision of its type. */
    void assertHeldBy(DistributedVector vector, String what) {
        assertHeldBy(
                vector, what, toleranceOf(vector.arrays().getFirst().layout().type()));
    }

    void assertHeldBy(DistributedVector vector, String what, double tolerance) {
        Matrix actual = gathered(vector);
        assertThat(actual.re.length).as(what).isEqualTo(re.length);
        double allowed = tolerance * Math.max(1, sizes().max().orElse(0));
        for (int i = 0; i < re.length; i++) {
            if (!(Math.abs(actual.re[i] - re[i]) <= allowed && Math.abs(actual.im[i] - im[i]) <= allowed)) {
                throw new AssertionError(
                        what + ": element " + i + " is " + actual.at(i) + ", not " + at(i) + ", in " + vector);
            }
        }
    }

    /**
     * Asserts that an operator and its adjoint act as this matrix does, leave their inputs alone, and pass the dot
     * test.
     */
    void assertMatches(LinearOperator operator, DataType type, String what) {
        assertActs(
                operator, type, what, this::times, x -> x.adjoint().times(this).adjoint());
    }

    static void assertActs(
            LinearOperator operator,
            DataType type,
            String what,
            UnaryOperator<Matrix> forward,
            UnaryOperator<Matrix> adjoint) {
        assertActs(operator, what + ", " + operator, forward);
        assertActs(operator.adjoint(), "the adjoint of " + what + ", " + operator, adjoint);
        assertThat(operator.dotTest()).as(what).isLessThan(toleranceOf(type));
    }

    /** An operator to a real vector gives the real part of the oracle's result. */
    private static void assertActs(LinearOperator operator, String what, UnaryOperator<Matrix> oracle) {
        DataType type = ComplexParts.layoutsOf(operator.domain()).getFirst().type();
        Matrix input = random((int) operator.domain().count(), 1, type, 7);
        try (DistributedVector x = input.spread(operator.domain());
                DistributedVector y = operator.range().zeros()) {
            y.fill(Double.NaN);
            Matrix expected = oracle.apply(input);
            boolean complex = y.arrays().getFirst().layout().type().isComplex();
            (complex ? expected : expected.realPart()).assertHeldBy(operator.apply(x, y), what);
            input.assertHeldBy(x, "the input of " + what, 0);
        }
    }
}
