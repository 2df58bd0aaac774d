import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ringway.Buffer;
import dev.ringway.Group;
import dev.ringway.ReduceOp;
import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * Lloyd's k-means on a numeric CSV file: {@code ringway run -n 4 examples/KMeans.java FILE K}.
 *
 * <p>Each rank keeps every n-th row. In each round it adds its rows to their nearest centres, and one allreduce gives
 * all ranks the totals. The first K rows are the first centres, and a centre without rows stays where it is.
 */
public class KMeans {
    private static final int MAX_ROUNDS = 10_000;

    public static void main(String[] arguments) {
        boolean failed = false;
        try (Group world = Group.join()) {
            try {
                if (arguments.length != 2 || !arguments[1].matches("[1-9][0-9]{0,8}")) {
                    throw new IllegalArgumentException(
                            "usage: KMeans.java FILE K, where K is a whole number from 1 up");
                }
                cluster(world, Table.read(arguments[0], Integer.parseInt(arguments[1]), world.rank(), world.size()));
            } catch (IOException | IllegalArgumentException e) {
                System.err.println(e.getMessage());
                failed = true;
            }
        }
        System.exit(failed ? 1 : 0);
    }

    private static void cluster(Group world, Table table) {
        List<double[]> centres = table.firstRows();
        int columns = centres.getFirst().length;
        int[] labels = new int[table.ownRows().size()];
        Arrays.fill(labels, -1);
        // For each centre the sum of its rows and their number; then the rows that moved, and the inertia.
        double[] totals = new double[centres.size() * (columns + 1) + 2];
        int moved = totals.length - 2;
        int inertia = totals.length - 1;
        for (int round = 1; round <= MAX_ROUNDS; round++) {
            Arrays.fill(totals, 0);
            for (int i = 0; i < labels.length; i++) {
                double[] row = table.ownRows().get(i);
                int label = nearest(centres, row);
                totals[moved] += label == labels[i] ? 0 : 1;
                totals[inertia] += squaredDistance(centres.get(label), row);
                labels[i] = label;
                for (int column = 0; column <= columns; column++) {
                    totals[label * (columns + 1) + column] += column < columns ? row[column] : 1;
                }
            }
            world.allReduce(Buffer.of(totals), ReduceOp.SUM);
            if (totals[moved] == 0) {
                if (world.rank() == 0) {
                    System.out.printf(Locale.ROOT, "inertia %.3f after %d rounds%n", totals[inertia], round);
                }
                return;
            }
            for (int label = 0; label < centres.size(); label++) {
                double members = totals[label * (columns + 1) + columns];
                for (int column = 0; members > 0 && column < columns; column++) {
                    centres.get(label)[column] = totals[label * (columns + 1) + column] / members;
                }
            }
        }
        throw new IllegalArgumentException("rows still move after " + MAX_ROUNDS + " rounds");
    }

    private static int nearest(List<double[]> centres, double[] row) {
        int best = 0;
        double least = Double.POSITIVE_INFINITY;
        for (int label = 0; label < centres.size(); label++) {
            double distance = squaredDistance(centres.get(label), row);
            if (distance < least) {
                best = label;
                least = distance;
            }
        }
        return best;
    }

    private static double squaredDistance(double[] a, double[] b) {
        double sum = 0;
        for (int i = 0; i < a.length; i++) {
            sum += (a[i] - b[i]) * (a[i] - b[i]);
        }
        return sum;
    }

    /** What one rank keeps of the file. Every rank checks every line, so all agree on what is wrong with it. */
    record Table(List<double[]> firstRows, List<double[]> ownRows) {
        private static final Pattern NUMBER = Pattern.compile("[+-]?([0-9]+\\.?[0-9]*|\\.[0-9]+)([eE][+-]?[0-9]+)?");
        private static final Pattern NOT_A_NAME =
                Pattern.compile("[-+.0-9eE;\\s]*[0-9][-+.0-9eE;\\s]*|(?i)[+-]?(nan|inf|infinity)");
        private static final Pattern COMMA = Pattern.compile(",(?=(?:[^\"]*+\"[^\"]*+\")*+[^\"]*+$)");

        static Table read(String file, int k, int rank, int size) throws IOException {
            Table table = new Table(new ArrayList<>(), new ArrayList<>());
            long rows = 0;
            int columns = 0;
            try (BufferedReader reader = open(file)) {
                long number = 1;
                for (String line = reader.readLine(); line != null; line = reader.readLine(), number++) {
                    String text = number == 1 ? line.replace("\uFEFF", "") : line;
                    if (text.isBlank()) {
                        continue;
                    }
                    String[] cells = cellsOf(text);
                    // A first line with any number in it is data, so that a slip in it cannot drop a row unseen.
                    boolean header = columns == 0
                            && Arrays.stream(cells).noneMatch(NOT_A_NAME.asMatchPredicate())
                            && !String.join("", cells).isEmpty();
                    columns = columns == 0 ? cells.length : columns;
                    if (header) {
                        continue;
                    }
                    double[] row = parse(cells, columns, file + ", line " + number);
                    if (rows < k) {
                        table.firstRows.add(row.clone());
                    }
                    if (rows++ % size == rank) {
                        table.ownRows.add(row);
                    }
                }
            }
            if (rows < k) {
                throw new IllegalArgumentException(file + " has " + rows + " rows of numbers, fewer than K = " + k);
            }
            return table;
        }

        private static BufferedReader open(String file) throws IOException {
            InputStream bytes = new BufferedInputStream(new FileInputStream(file));
            bytes.mark(2);
            boolean utf16 = bytes.read() + bytes.read() == 0xFF + 0xFE;
            bytes.reset();
            return new BufferedReader(new InputStreamReader(bytes, utf16 ? UTF_16 : UTF_8));
        }

        private static String[] cellsOf(String line) {
            return Arrays.stream(line.contains("\"") ? COMMA.split(line, -1) : line.split(",", -1))
                    .map(String::strip)
                    .map(cell -> cell.length() > 1 && cell.startsWith("\"") && cell.endsWith("\"")
                            ? cell.substring(1, cell.length() - 1).strip()
                            : cell)
                    .toArray(String[]::new);
        }

        private static double[] parse(String[] cells, int columns, String where) {
            if (cells.length != columns) {
                throw new IllegalArgumentException(
                        where + ": it has " + cells.length + " columns, but the first line has " + columns);
            }
            double[] row = new double[columns];
            for (int i = 0; i < columns; i++) {
                row[i] = NUMBER.matcher(cells[i]).matches() ? Double.parseDouble(cells[i]) : Double.NaN;
                // Past this size a squared distance would overflow.
                if (!(Math.abs(row[i]) < 1e140)) {
                    throw new IllegalArgumentException(where + ", column " + (i + 1)
                            + ": \"%.40s\" is not a number, or is past 1e140; expected numbers and commas"
                                    .formatted(cells[i]));
                }
            }
            return row;
        }
    }
}
