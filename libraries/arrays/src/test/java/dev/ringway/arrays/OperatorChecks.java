package dev.ringway.arrays;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.DataType;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/** The algebra, the block matrices and the dense products, against dense matrices. */
record OperatorChecks(Workspace workspace, DataType type) {
    void run() {
        algebra();
        blocks();
        stacks();
        products();
        fredholm();
        ownOperator();
    }

    /** Returns a matrix's operator between evenly scattered vectors. */
    static LinearOperator operatorOf(Matrix matrix, Workspace workspace, DataType type) {
        return Operators.matrix(
                matrix.spread(Layout.scattered(workspace, type, matrix.rows, matrix.columns)),
                Layout.scattered(workspace, type, matrix.columns));
    }

    private LinearOperator operatorOf(Matrix matrix) {
        return operatorOf(matrix, workspace, type);
    }

    private Matrix random(int rows, int columns, long seed) {
        return Matrix.random(rows, columns, type, seed);
    }

    private void algebra() {
        Matrix a = random(7, 4, 1);
        Matrix b = random(7, 4, 2);
        Matrix c = random(4, 4, 3);
        Matrix d = random(7, 1, 4);
        Complex factor = new Complex(-1.5, type.isComplex() ? 0.5 : 0);
        LinearOperator left = operatorOf(a);
        a.plus(b).assertMatches(left.plus(operatorOf(b)), type, "sum");
        a.minus(a.times(c)).assertMatches(left.minus(left.times(operatorOf(c))), type, "difference and product");
        a.times(factor).assertMatches(left.times(factor), type, "multiple");
        a.transpose().assertMatches(left.transpose(), type, "transpose");
        a.map(Complex::conjugate).assertMatches(left.conjugate(), type, "conjugate");
        c.times(c).times(c).assertMatches(operatorOf(c).power(3), type, "cube");
        Matrix.identity(4).assertMatches(operatorOf(c).power(0), type, "power 0");
        Matrix.generate(7, 7, i -> i % 8 == 0 ? d.at(i / 8) : new Complex(0, 0))
                .assertMatches(Operators.diagonal(d.spread(left.range())), type, "diagonal");
    }

    /** Rank r has (r + 2) mod 3 blocks: two, none, one, and so on. */
    private void blocks() {
        for (boolean[] form : new boolean[][] {{true, true}, {true, false}, {false, true}}) {
            boolean down = form[0];
            boolean right = form[1];
            List<List<Matrix>> byRank = IntStream.range(0, workspace.size())
                    .mapToObj(rank -> IntStream.range(0, (rank + 2) % 3)
                            .mapToObj(i -> random(down ? 2 + rank + i : 5, right ? 3 + 2 * i : 5, 10L * rank + i))
                            .toList())
                    .toList();
            Matrix whole = Matrix.joined(byRank.stream().flatMap(List::stream).toList(), down, right);
            Layout domain = side(byRank, right, whole.columns, block -> block.columns);
            Layout range = side(byRank, down, whole.rows, block -> block.rows);
            List<LinearOperator> own = byRank.get(workspace.rank()).stream()
                    .map(block -> operatorOf(block, workspace.local(), type))
                    .toList();
            LinearOperator operator = !right
                    ? Operators.verticalStack(domain, range, own)
                    : down
                            ? Operators.blockDiagonal(domain, range, own)
                            : Operators.horizontalStack(domain, range, own);
            whole.assertMatches(operator, type, "blocks " + Arrays.toString(form));
        }
    }

    private Layout side(List<List<Matrix>> byRank, boolean scattered, int count, ToLongFunction<Matrix> length) {
        Layout whole = Layout.replicated(workspace, type, count);
        return scattered
                ? whole.scatteredOn(
                        0,
                        byRank.stream()
                                .mapToLong(blocks ->
                                        blocks.stream().mapToLong(length).sum())
                                .toArray())
                : whole;
    }

    private void stacks() {
        Matrix a = random(6, 4, 1);
        Matrix b = random(3, 4, 2);
        Matrix c = random(6, 2, 3);
        LinearOperator column = Operators.stackedVerticalStack(operatorOf(a), operatorOf(b));
        Matrix ab = Matrix.joined(List.of(a, b), true, false);
        ab.assertMatches(column, type, "stacked column");
        Matrix.joined(List.of(a, c), false, true)
                .assertMatches(Operators.stackedHorizontalStack(operatorOf(a), operatorOf(c)), type, "stacked row");
        Matrix.joined(List.of(ab, c), true, true)
                .assertMatches(Operators.stackedBlockDiagonal(column, operatorOf(c)), type, "nested stacked diagonal");
    }

    private void products() {
        Matrix a = random(19, 4, 1);
        for (Layout cut : Suite.cuts(workspace, type, 19, 4)) {
            DistributedArray matrix = a.spread(cut);
            a.assertMatches(
                    Operators.matrix(matrix, Layout.replicated(workspace, type, 4)), type, "matrix times vector");
            for (Layout domain : Suite.cuts(workspace, type, 4, 3)) {
                a.between(1, 3).assertMatches(Operators.matrix(matrix, domain), type, "matrix " + cut);
            }
        }
        Matrix large = random(37, 35, 2);
        LinearOperator operator = Operators.matrix(
                large.spread(Layout.scattered(workspace, type, 37, 35)), Layout.replicated(workspace, type, 35, 18));
        Matrix.assertActs(
                operator,
                type,
                "larger matrix",
                x -> large.timesAlong(x, 1, 18, 1),
                y -> large.adjoint().timesAlong(y, 1, 18, 1));
    }

    private void fredholm() {
        List<Matrix> slices =
                IntStream.range(0, 4).mapToObj(slice -> random(3, 5, slice)).toList();
        DistributedArray kernel = Matrix.joined(slices, true, false).spread(Layout.scattered(workspace, type, 4, 3, 5));
        Matrix whole = Matrix.joined(slices, true, true);
        whole.assertMatches(Operators.fredholm1(kernel, Layout.replicated(workspace, type, 4, 5)), type, "Fredholm1");
        for (Layout domain : Suite.cuts(workspace, type, 4, 5, 2)) {
            LinearOperator operator = Operators.fredholm1(kernel, domain);
            assertThat(((Layout) operator.range()).isReplicated()).isEqualTo(domain.isReplicated());
            whole.between(1, 2).assertMatches(operator, type, "Fredholm1");
        }
    }

    /** Sums the two rows of each pair. */
    private void ownOperator() {
        int ranks = workspace.size();
        LinearOperator pairs = LinearOperator.ofDoubles(
                Layout.scattered(workspace, type, ranks, 2, 3),
                Layout.scattered(workspace, type, ranks, 3),
                (x, y) -> Arrays.setAll(y, i -> y[i] + x[i] + x[y.length + i]),
                (y, x) -> Arrays.setAll(x, i -> y[i % y.length]));
        Matrix.of(1, 2, (_, _) -> 1).between(ranks, 3).assertMatches(pairs, type, "a user's operator");
    }
}
