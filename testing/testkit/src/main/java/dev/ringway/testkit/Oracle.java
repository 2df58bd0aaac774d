package dev.ringway.testkit;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.ringway.DataType;
import dev.ringway.ReduceOp;
import java.util.List;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * Makes test data, and reduces it one number at a time. Integers cover their whole range. Floats are small whole
 * numbers whose partial results are exact in every type, so that the order of a reduction does not matter.
 */
final class Oracle {
    /** A user-defined operator, on each byte, that is neither commutative nor associative. */
    static final ReduceOp SKEW = ReduceOp.of("skew", (_, left, right) -> {
        for (long i = 0; i < left.byteSize(); i++) {
            left.set(JAVA_BYTE, i, skew(left.get(JAVA_BYTE, i), right.get(JAVA_BYTE, i)));
        }
    });

    /**
     * Long data repeats after this many elements, as making it one number at a time would be most of the suite's work.
     * It is prime, so a block that lands a tile or a frame away still shows.
     */
    private static final int PERIOD = 8209;

    private Oracle() {}

    private static byte skew(byte left, byte right) {
        return (byte) (3 * left - right + 1);
    }

    static int factor(int rank) {
        return new int[] {2, -1, 1}[rank % 3];
    }

    /** Returns what one of some ranks puts in a block. */
    static Numbers data(DataType type, ReduceOp.@Nullable Kind kind, long seed, int rank, int size, long count) {
        Numbers numbers = new Numbers(type, Math.min(count, PERIOD));
        SplittableRandom random = new SplittableRandom(seed * 1_000_003 + rank);
        for (int i = 0; i < numbers.size(); i++) {
            long bits = random.nextLong();
            int turn = (rank + (type.isComplex() ? i / 2 : i)) % size;
            if (type == DataType.BOOL) {
                // Mostly equal bits, so that AND and OR of many ranks still vary.
                numbers.setBits(i, turn < 2 ? bits & 1 : i / 3 & 1);
            } else if (kind == null || kind == ReduceOp.Kind.USER_DEFINED || !numbers.isFloat()) {
                numbers.setBits(i, kind == ReduceOp.Kind.PRODUCT ? bits | 1 : bits);
            } else if (kind == ReduceOp.Kind.PRODUCT) {
                numbers.setReal(
                        i,
                        type.isComplex() && turn > 3
                                ? 1 - i % 2
                                : ((bits & 1) == 0 ? -1 : 1) * (turn < 4 && (bits & 2) == 0 ? 2 : 1));
            } else if (kind == ReduceOp.Kind.MIN || kind == ReduceOp.Kind.MAX) {
                numbers.setReal(i, Math.floorMod(bits, 15) - 7);
            } else {
                numbers.setReal(
                        i,
                        numbers.epsilon() < 1e-6
                                ? Math.floorMod(bits, 2001) - 1000
                                : turn < 4 ? Math.floorMod(bits, 3) - 1 : 0);
            }
        }
        return numbers.repeatedTo(count);
    }

    /**
     * Returns the reduction of the {@link #data} of ranks 0, 1 and so on. With no terms it is the operator's identity.
     */
    static Numbers fold(DataType type, ReduceOp.Kind kind, List<Numbers> terms, long count) {
        Numbers result = new Numbers(type, Math.min(count, PERIOD));
        if (kind == ReduceOp.Kind.USER_DEFINED) {
            for (int rank = 0; rank < terms.size(); rank++) {
                for (int i = 0; i < result.bytes.length; i++) {
                    result.bytes[i] =
                            rank == 0 ? terms.getFirst().bytes[i] : skew(result.bytes[i], terms.get(rank).bytes[i]);
                }
            }
        } else if (type.isComplex() && kind == ReduceOp.Kind.PRODUCT) {
            multiplyComplex(terms, result);
        } else {
            for (int i = 0; i < result.size(); i++) {
                if (result.isFloat()) {
                    result.setReal(i, foldReals(type, kind, terms, i));
                } else {
                    result.setBits(i, foldIntegers(result, kind, terms, i));
                }
            }
        }
        return result.repeatedTo(count);
    }

    private static void multiplyComplex(List<Numbers> terms, Numbers result) {
        for (int i = 0; i < result.size(); i += 2) {
            double re = 1;
            double im = 0;
            for (Numbers term : terms) {
                double next = re * term.real(i) - im * term.real(i + 1);
                im = re * term.real(i + 1) + im * term.real(i);
                re = next;
            }
            result.setReal(i, re);
            result.setReal(i + 1, im);
        }
    }

    private static double foldReals(DataType type, ReduceOp.Kind kind, List<Numbers> terms, int index) {
        double greatest = type == DataType.FLOAT8_E4M3 ? 448 : Double.POSITIVE_INFINITY;
        double value = switch (kind) {
            case PRODUCT -> 1;
            case MIN -> greatest;
            case MAX -> -greatest;
            default -> 0;
        };
        for (int rank = 0; rank < terms.size(); rank++) {
            double term = terms.get(rank).real(index);
            value = switch (kind) {
                case PRODUCT -> value * term;
                case MIN -> Math.min(value, term);
                case MAX -> Math.max(value, term);
                case SCALED_SUM -> value + factor(rank) * term;
                default -> value + term;
            };
        }
        return kind == ReduceOp.Kind.AVERAGE && !terms.isEmpty() ? value / terms.size() : value;
    }

    private static long foldIntegers(Numbers result, ReduceOp.Kind kind, List<Numbers> terms, int index) {
        boolean bool = result.type == DataType.BOOL;
        boolean unsigned = result.isUnsigned();
        long greatest = bool ? 1 : -1L >>> (64 - 8 * result.type.byteSize() + (unsigned ? 0 : 1));
        long value = switch (kind) {
            case PRODUCT -> 1;
            case MIN -> greatest;
            case MAX -> bool || unsigned ? 0 : -greatest - 1;
            case AND -> bool ? 1 : -1;
            default -> 0;
        };
        for (int rank = 0; rank < terms.size(); rank++) {
            long term = terms.get(rank).bits(index);
            boolean less = (unsigned ? Long.compareUnsigned(term, value) : Long.compare(term, value)) < 0;
            value = switch (kind) {
                case PRODUCT -> value * term;
                case MIN -> less ? term : value;
                case MAX -> less ? value : term;
                case AND -> value & term;
                case OR -> value | term;
                case XOR -> value ^ term;
                case SCALED_SUM -> value + factor(rank) * term;
                default -> value + term;
            };
        }
        if (kind != ReduceOp.Kind.AVERAGE || terms.isEmpty()) {
            return value;
        }
        result.setBits(index, value);
        return unsigned ? Long.divideUnsigned(result.bits(index), terms.size()) : result.bits(index) / terms.size();
    }
}
