package dev.ringway.arrays;

import dev.ringway.arrays.internal.compute.Band;
import java.util.List;

/**
 * A finite-difference scheme for the derivatives in {@link Operators}. A row whose samples would lie outside the array
 * is zero, unless {@link #withEdge} gives it a shorter rule. The spacing h starts as 1. Immutable.
 */
public final class Difference {
    /** First derivative (x[i+1] - x[i]) / h; second derivative from samples i to i+2. */
    public static final Difference FORWARD = new Difference(Scheme.FORWARD, 1, false);

    /** First derivative (x[i] - x[i-1]) / h; second derivative from samples i-2 to i. */
    public static final Difference BACKWARD = new Difference(Scheme.BACKWARD, 1, false);

    /** First derivative (x[i+1] - x[i-1]) / 2h; second derivative from samples i-1 to i+1. */
    public static final Difference CENTRED = new Difference(Scheme.CENTRED, 1, false);

    /** First derivative (x[i-2] - 8 x[i-1] + 8 x[i+1] - x[i+2]) / 12h; no second derivative. */
    public static final Difference CENTRED_5 = new Difference(Scheme.CENTRED_5, 1, false);

    private enum Scheme {
        FORWARD,
        BACKWARD,
        CENTRED,
        CENTRED_5
    }

    /** Weights for consecutive samples, the first of which lies at some offset from the row. */
    private record Rule(int first, List<Double> weights) {
        boolean fits(long row, long size) {
            return row + first >= 0 && row + first + weights.size() <= size;
        }

        double at(int offset) {
            return offset >= first && offset < first + weights.size() ? weights.get(offset - first) : 0;
        }
    }

    private static final Rule AHEAD = new Rule(0, List.of(-1.0, 1.0));
    private static final Rule BEHIND = new Rule(-1, List.of(-1.0, 1.0));
    private static final Rule ACROSS = new Rule(-1, List.of(-0.5, 0.0, 0.5));
    private static final Rule WIDE = new Rule(-2, List.of(1.0 / 12, -8.0 / 12, 0.0, 8.0 / 12, -1.0 / 12));
    private static final List<Double> CURVATURE = List.of(1.0, -2.0, 1.0);

    private final Scheme scheme;
    private final double spacing;
    private final boolean edge;

    private Difference(Scheme scheme, double spacing, boolean edge) {
        this.scheme = scheme;
        this.spacing = spacing;
        this.edge = edge;
    }

    /**
     * {@return this scheme with another spacing}
     *
     * @param h the distance between samples, which is finite and not zero
     */
    public Difference withSpacing(double h) {
        if (h == 0 || !Double.isFinite(h)) {
            throw new IllegalArgumentException("the spacing is " + h + " but must be finite and not zero");
        }
        return new Difference(scheme, h, edge);
    }

    /**
     * {@return this scheme with formulas for the rows at the ends} A first derivative falls back to three points and
     * then to one-sided differences; a second derivative repeats the neighbouring row. Only centred schemes are
     * affected.
     */
    public Difference withEdge() {
        return new Difference(scheme, spacing, scheme == Scheme.CENTRED || scheme == Scheme.CENTRED_5);
    }

    Band first(long size) {
        return band(
                size,
                1 / spacing,
                switch (scheme) {
                    case FORWARD -> List.of(AHEAD);
                    case BACKWARD -> List.of(BEHIND);
                    case CENTRED -> List.of(ACROSS, AHEAD, BEHIND);
                    case CENTRED_5 -> List.of(WIDE, ACROSS, AHEAD, BEHIND);
                });
    }

    Band second(long size, double weight) {
        List<Integer> firsts = switch (scheme) {
            case FORWARD -> List.of(0);
            case BACKWARD -> List.of(-2);
            case CENTRED -> List.of(-1, 0, -2);
            case CENTRED_5 -> throw new IllegalArgumentException("CENTRED_5 has no second derivative; use CENTRED");
        };
        return band(
                size,
                weight / (spacing * spacing),
                firsts.stream().map(first -> new Rule(first, CURVATURE)).toList());
    }

    /** Gives each row the first rule that fits it. Only the first is tried without edges. */
    private Band band(long size, double factor, List<Rule> rules) {
        int least = rules.getLast().weights.size();
        if (edge && size < least) {
            throw new IllegalArgumentException(
                    "a derivative with edges needs " + least + " samples, but the axis has " + size);
        }
        List<Rule> usable = edge ? rules : rules.subList(0, 1);
        Rule main = rules.getFirst();
        int endRows = Math.max(-main.first, main.first + main.weights.size() - 1);
        return Band.of(
                size,
                endRows,
                2,
                (row, offset) -> usable.stream()
                        .filter(rule -> rule.fits(row, size))
                        .findFirst()
                        .map(rule -> factor * rule.at(offset))
                        .orElse(0.0));
    }

    @Override
    public String toString() {
        return scheme + " with spacing " + spacing + (edge ? " and edges" : "");
    }
}
