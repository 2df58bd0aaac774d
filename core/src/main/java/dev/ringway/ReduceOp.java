package dev.ringway;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * How a reduction combines the ranks' elements.
 *
 * <p>Integers wrap, and unsigned types compare as unsigned. Floats narrower than {@code FLOAT32} accumulate in
 * {@code FLOAT32} and round once.
 */
public final class ReduceOp {
    /** The sum. Not for {@code BOOL}. */
    public static final ReduceOp SUM = new ReduceOp(Kind.SUM);

    /** The product. Not for {@code BOOL}. */
    public static final ReduceOp PRODUCT = new ReduceOp(Kind.PRODUCT);

    /** The least value, by the rules of {@link Math#min}. Not for complex types. */
    public static final ReduceOp MIN = new ReduceOp(Kind.MIN);

    /** The greatest value, by the rules of {@link Math#max}. Not for complex types. */
    public static final ReduceOp MAX = new ReduceOp(Kind.MAX);

    /** The sum divided by the number of its terms. An integer sum wraps, and its quotient rounds towards zero. */
    public static final ReduceOp AVERAGE = new ReduceOp(Kind.AVERAGE);

    /** Bitwise and of integers, logical and of {@code BOOL}. */
    public static final ReduceOp AND = new ReduceOp(Kind.AND);

    /** Bitwise or of integers, logical or of {@code BOOL}. */
    public static final ReduceOp OR = new ReduceOp(Kind.OR);

    /** Bitwise exclusive or of integers, logical exclusive or of {@code BOOL}. */
    public static final ReduceOp XOR = new ReduceOp(Kind.XOR);

    /** What an operator does; a back end switches on it. Later releases may add constants. */
    public enum Kind {
        /** {@link ReduceOp#SUM}. */
        SUM,
        /** {@link ReduceOp#PRODUCT}. */
        PRODUCT,
        /** {@link ReduceOp#MIN}. */
        MIN,
        /** {@link ReduceOp#MAX}. */
        MAX,
        /** {@link ReduceOp#AVERAGE}. */
        AVERAGE,
        /** {@link ReduceOp#AND}. */
        AND,
        /** {@link ReduceOp#OR}. */
        OR,
        /** {@link ReduceOp#XOR}. */
        XOR,
        /** Made by {@link ReduceOp#scaledSum}. */
        SCALED_SUM,
        /** Made by {@link ReduceOp#of}. */
        USER_DEFINED
    }

    /** The arithmetic of a user-defined operator. */
    @FunctionalInterface
    public interface Combiner {
        /**
         * Replaces each element of {@code left} by its combination with the same element of {@code right}. The
         * segments are aligned, equally long pieces of the buffers, cut at any element, and valid only during this
         * call. An exception aborts the group.
         *
         * @param type the type of the elements
         * @param left the result of the lower ranks
         * @param right the elements of the next rank, which must not be changed
         */
        void combine(DataType type, MemorySegment left, MemorySegment right);
    }

    private final Kind kind;
    private final String name;
    private final double factor;
    private final @Nullable Combiner combiner;

    private ReduceOp(Kind kind) {
        this(kind, kind.name(), 1, null);
    }

    private ReduceOp(Kind kind, String name, double factor, @Nullable Combiner combiner) {
        this.kind = kind;
        this.name = name;
        this.factor = factor;
        this.combiner = combiner;
    }

    /**
     * {@return the sum of each rank's elements times that rank's factor} Ranks may give different factors, which makes
     * a weighted sum.
     *
     * @param factor a finite number, and a whole one if the elements are integers
     */
    public static ReduceOp scaledSum(double factor) {
        if (!Double.isFinite(factor)) {
            throw new IllegalArgumentException("the factor of scaledSum must be finite, not " + factor);
        }
        return new ReduceOp(Kind.SCALED_SUM, "scaledSum(" + factor + ")", factor, null);
    }

    /**
     * {@return a user-defined operator for host buffers} It is applied from left to right in rank order, so it need be
     * neither commutative nor associative.
     *
     * @param name identifies the operator: ranks that give different names get a {@code MISMATCH}
     * @param combiner the arithmetic, which must give the same result on every rank
     */
    public static ReduceOp of(String name, Combiner combiner) {
        if (name.isBlank() || name.length() > 200) {
            throw new IllegalArgumentException("an operator's name must have 1 to 200 characters");
        }
        return new ReduceOp(Kind.USER_DEFINED, name, 1, requireNonNull(combiner, "combiner"));
    }

    /** {@return what this operator does} */
    public Kind kind() {
        return kind;
    }

    /** {@return the factor of a scaled sum, and 1 for any other operator} */
    public double factor() {
        return factor;
    }

    /** {@return the arithmetic of a user-defined operator, and null for any other} */
    public @Nullable Combiner combiner() {
        return combiner;
    }

    /**
     * {@return whether this operator is defined for a type}
     *
     * @param type the type of the elements
     */
    public boolean supports(DataType type) {
        return switch (kind) {
            case SUM, PRODUCT, AVERAGE -> type != DataType.BOOL;
            case SCALED_SUM -> type != DataType.BOOL && (!type.isInteger() || factor == (double) (long) factor);
            case MIN, MAX -> !type.isComplex();
            case AND, OR, XOR -> type == DataType.BOOL || type.isInteger();
            case USER_DEFINED -> true;
        };
    }

    @Override
    public String toString() {
        return name;
    }
}
