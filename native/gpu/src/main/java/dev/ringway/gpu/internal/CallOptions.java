package dev.ringway.gpu.internal;

import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.ReduceOp;
import dev.ringway.gpu.Device;
import dev.ringway.gpu.GpuBuffer;
import dev.ringway.gpu.internal.binding.Api;
import dev.ringway.gpu.internal.binding.Structs;
import dev.ringway.gpu.internal.binding.Symbol;
import dev.ringway.internal.spi.InternalCall;
import dev.ringway.internal.spi.InternalStream;
import dev.ringway.spi.Call;
import dev.ringway.spi.Operation;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.SortedMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a view of a stream adds to each of its calls. Immutable.
 *
 * @param fields the fields of the config that must be equal on all ranks, in words
 * @param config an {@code ncclCollConfig_t}, or null
 * @param scale one element on the GPU by which this rank's terms of a sum are multiplied, or null
 */
public record CallOptions(
        String fields,
        @Nullable MemorySegment config,
        @Nullable GpuBuffer scale) {
    private static final CallOptions NONE = new CallOptions("", null, null);

    static @Nullable CallOptions of(Call call) {
        return (CallOptions) InternalCall.of(call).options();
    }

    public static CallOptions of(InternalStream calls) {
        return calls.options() instanceof CallOptions options ? options : NONE;
    }

    public CallOptions withConfig(String text) {
        Api.require(Symbol.ALL_REDUCE_CONFIG);
        SortedMap<String, String> values = Structs.CALL_CONFIG.parse(text, Api.VERSION);
        MemorySegment struct = Structs.CALL_CONFIG.allocate(Arena.ofAuto(), values, Api.VERSION);
        values.replace("launchCompletionEvent", "an event");
        return new CallOptions("with the config " + values, struct, scale);
    }

    public CallOptions withScale(GpuBuffer factor) {
        if (factor.count() != 1) {
            throw new IllegalArgumentException("the scale must be one element, not " + factor);
        }
        return new CallOptions(fields, config, factor);
    }

    /** Refuses a call that cannot have these options, and returns what must be equal on all ranks, or null. */
    @Nullable
    String admit(Call call, Device device) {
        if (config != null
                && (!call.operation().isCollective()
                        || CallTranslator.isMadeOfMessages(call)
                        || (call.operation() == Operation.ALL_TO_ALL && call.isUneven()))) {
            throw new IllegalArgumentException(call + " is made of sends and receives, which take no config");
        }
        if (scale != null) {
            requireScalable(call, scale, device);
        }
        // Whether a call is scaled decides whether it can share a bucket, and so which calls the library sees.
        return scale == null ? fields : config == null ? "scaled" : fields + ", scaled";
    }

    private static void requireScalable(Call call, GpuBuffer factor, Device device) {
        Buffer[] list = InternalCall.of(call).list();
        Stream<DataType> types =
                list == null ? Stream.of(call.type()) : Stream.of(list).map(Buffer::type);
        if (!ReduceOp.SUM.equals(call.op())) {
            throw new IllegalArgumentException("only a SUM can be scaled, and not " + call);
        }
        if (!factor.isOpen()
                || !factor.device().equals(device)
                || types.anyMatch(type -> Reductions.typeOf(type) != Reductions.typeOf(factor.type()))
                || factor.type().isComplex()) {
            throw new IllegalArgumentException("the scale of " + call + " must be an open buffer on " + device
                    + " that has the type of the elements, or of their real parts, but it is " + factor);
        }
    }
}
