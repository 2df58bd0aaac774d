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
        tiledProducts();
        fredholm();
        if (type.isComplex()) {
            realOnComplex();
        }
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
            LinearOperator derived = !right
                    ? Operators.verticalStack(workspace, own)
                    : down ? Operators.blockDiagonal(workspace, own) : Operators.horizontalStack(workspace, own);
            assertThat(List.of(derived.domain(), derived.range())).containsExactly(domain, range);
            whole.assertMatches(derived, type, "blocks without layouts " + Arrays.toString(form));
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

    private void tiledProducts() {
        Matrix a = random(7, 9, 1);
        Matrix wide = a.between(1, 5);
        for (Layout cut : Suite.cuts(workspace, type, 7, 9)) {
            DistributedArray matrix = a.spread(cut);
            for (Layout domain : Suite.cuts(workspace, type, 9, 5)) {
                wide.assertMatches(Operators.summa(matrix, domain), type, "SUMMA with " + cut);
                wide.assertMatches(Operators.blockProduct(matrix, domain), type, "block product with " + cut);
            }
            a.assertMatches(Operators.summa(matrix, Layout.scattered(workspace, type, 9)), type, "SUMMA of a vector");
            a.assertMatches(
                    Operators.blockProduct(matrix, Layout.replicated(workspace, type, 9)), type, "block, of a vector");
        }
        for (int depth : new int[] {0, 1}) {
            Matrix thin = random(2, depth, 2);
            DistributedArray matrix =
                    thin.spread(Layout.scattered(workspace, type, 2, depth).tiledOn());
            Layout domain = Layout.scattered(workspace, type, depth, 1).tiledOn();
            thin.assertMatches(Operators.summa(matrix, domain), type, "SUMMA with empty tiles");
            thin.assertMatches(Operators.blockProduct(matrix, domain), type, "block product with empty tiles");
        }
    }

    /** A real operator takes complex vectors, and combines with complex operators. */
    private void realOnComplex() {
        Layout domain = Layout.scattered(workspace, type, 4, 3).tiledOn();
        DataType real = domain.real().type();
        Matrix a = Matrix.random(4, 4, real, 1);
        Matrix c = random(4, 4, 2);
        Matrix x = random(4, 1, 3);
        LinearOperator plain = operatorOf(a, workspace, real);
        LinearOperator complex = operatorOf(c);
        a.times(x).assertHeldBy(plain.apply(x.spread(complex.domain())), "a real operator on a complex vector");
        a.times(c)
                .times(a)
                .minus(a)
                .assertMatches(plain.times(complex).times(plain).minus(plain), type, "real and complex");
        Matrix.joined(List.of(a, c), true, false)
                .assertMatches(
                        Operators.stackedVerticalStack(plain, complex), type, "a real block above a complex one");
        Matrix.identity(12).assertMatches(Operators.toComplex(domain.real()), type, "toComplex");
        DistributedArray tiles =
                a.spread(Layout.scattered(workspace, real, 4, 4).tiledOn());
        a.between(1, 3).assertMatches(Operators.summa(tiles, domain), type, "SUMMA with a real matrix");
        a.between(1, 3).assertMatches(Operators.matrix(tiles, domain), type, "a real matrix");
        Layout block = Layout.replicated(workspace.local(), real, 2, 4);
        Layout blocks = Layout.scattered(workspace, type, 2L * workspace.size(), 4);
        LinearOperator curvature = Operators.blockDiagonal(workspace, List.of(Operators.laplacian(block, 1)));
        assertThat(curvature.range()).isEqualTo(blocks.real());
        StencilChecks.curvature(4)
                .between(2 * workspace.size(), 1)
                .assertMatches(
                        Operators.blockDiagonal(blocks, blocks, List.of(Operators.laplacian(block, 1))),
                        type,
                        "real blocks");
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
