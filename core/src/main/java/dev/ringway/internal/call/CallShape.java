package dev.ringway.internal.call;

import static java.util.Objects.requireNonNullElse;

import dev.ringway.Blocks;
import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.ReduceOp;
import dev.ringway.spi.Operation;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Packs the small facts of a call into one word, for its signature and for the flight recorder, and puts them in words.
 *
 * <pre>
 * peer (32 bits) | bias (1) | device (1) | uneven (1) | purpose (5) | operator + 1 (5) | type (5) | operation (5)
 * </pre>
 */
final class CallShape {
    static final int TYPE_SHIFT = 5;
    static final int OPERATOR_SHIFT = 10;
    static final int PURPOSE_SHIFT = 15;
    static final long UNEVEN = 1 << 20;
    static final long DEVICE = 1 << 21;
    static final long BIAS = 1 << 22;
    static final int PEER_SHIFT = 32;

    private CallShape() {}

    /**
     * Returns a text such as {@code allReduce(FLOAT32 x 1024, SUM)}.
     *
     * @param detail see {@link GroupCall#detail}
     * @param counts the uneven blocks or the layout of a list, on which all ranks must agree
     */
    static String describe(long shape, long count, int tag, @Nullable String detail, @Nullable Object counts) {
        Operation operation = Operation.values()[(int) shape & 31];
        Purpose purpose = Purpose.values()[(int) (shape >>> PURPOSE_SHIFT) & 31];
        int kind = (int) (shape >>> OPERATOR_SHIFT) & 31;
        int peer = (int) (shape >> PEER_SHIFT);
        String name = purpose == Purpose.DIRECT ? operation.methodName() : purpose.methodName;
        if (purpose == Purpose.SET_UP || purpose == Purpose.LIBRARY || purpose == Purpose.ELASTIC) {
            return detail != null ? detail : name;
        }
        if (purpose.isOfWindow()) {
            return name + "(" + (operation.isCollective() ? requireNonNullElse(detail, "") : "rank " + peer) + ")";
        }
        StringJoiner text = new StringJoiner(", ", name + "(", ")");
        if (counts instanceof ListLayout layout) {
            text.add(layout.toString());
        } else if (purpose == Purpose.DIRECT && operation != Operation.BARRIER && operation != Operation.PROBE) {
            String amount = counts instanceof Blocks blocks
                    ? countsOf(blocks)
                    : (shape & UNEVEN) != 0 ? "uneven" : Long.toString(count);
            text.add(DataType.values()[(int) (shape >>> TYPE_SHIFT) & 31] + " x " + amount
                    + ((shape & DEVICE) != 0 ? " on a GPU" : ""));
        }
        if (kind > 0 && ReduceOp.Kind.values()[kind - 1] != ReduceOp.Kind.USER_DEFINED) {
            text.add(ReduceOp.Kind.values()[kind - 1].name());
        }
        if (detail != null) {
            text.add(detail);
        }
        if (operation == Operation.BARRIER && (shape & DEVICE) != 0) {
            text.add("on a stream");
        }
        if ((shape & BIAS) != 0) {
            text.add("with a bias");
        }
        if (operation.isRooted()) {
            text.add("root " + peer);
        } else if (!operation.isCollective()) {
            text.add((operation == Operation.SEND ? "to " : "from ")
                    + (peer == Group.ANY_SOURCE ? "any rank" : peer == Group.NO_PEER ? "no rank" : "rank " + peer));
            text.add(tag == Group.ANY_TAG ? "any tag" : "tag " + tag);
        }
        return text.toString();
    }

    private static String countsOf(Blocks blocks) {
        int shown = Math.min(blocks.size(), 32);
        return IntStream.range(0, shown)
                .mapToObj(rank -> Long.toString(blocks.count(rank)))
                .collect(Collectors.joining(", ", "[", shown < blocks.size() ? ", ...]" : "]"));
    }
}
