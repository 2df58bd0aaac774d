package dev.ringway.djl;

import ai.djl.Model;
import ai.djl.ndarray.NDArray;
import ai.djl.nn.Block;
import ai.djl.nn.Parameter;
import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.Group;
import java.util.ArrayList;
import java.util.List;

/** Gives Ringway the memory of a model's tensors. */
final class Tensors {
    private Tensors() {}

    /** Throws unless the tensors' own memory can be reached, which DJL's other engines and its GPUs do not allow. */
    static void requireReachable(Model model) {
        String engine = model.getNDManager().getEngine().getEngineName();
        if (!engine.equals("PyTorch") || model.getNDManager().getDevice().isGpu()) {
            throw new IllegalArgumentException(
                    "data-parallel training needs a model on the CPU of the PyTorch engine," + " but " + model.getName()
                            + " is on " + model.getNDManager().getDevice() + " of " + engine);
        }
    }

    /** Returns a block's parameters in an order that is the same in every process, and shared ones only once. */
    static List<Parameter> parametersOf(Block block) {
        return block.getParameters().values().stream()
                .distinct()
                .filter(parameter -> !parameter.getArray().isEmpty())
                .toList();
    }

    static void broadcast(Group group, Block block) {
        List<Buffer> buffers = new ArrayList<>();
        for (Parameter parameter : parametersOf(block)) {
            NDArray array = parameter.getArray();
            // For a tensor that is not contiguous, DJL gives a new copy each time. Its gradient would have its layout.
            long address = bufferOf(array).segment().address();
            if (bufferOf(array).segment().address() != address) {
                array.set(array.toByteBuffer());
            }
            buffers.add(bufferOf(array));
        }
        group.broadcast(buffers, 0);
    }

    /** Returns the memory of a contiguous tensor, which is valid while the tensor is open. */
    static Buffer bufferOf(NDArray array) {
        DataType type = switch (array.getDataType()) {
            case FLOAT16 -> DataType.FLOAT16;
            case BFLOAT16 -> DataType.BFLOAT16;
            case FLOAT32 -> DataType.FLOAT32;
            case FLOAT64 -> DataType.FLOAT64;
            case COMPLEX64 -> DataType.COMPLEX64;
            // The other types have no gradients, so they are only broadcast.
            default -> DataType.INT8;
        };
        return Buffer.of(array.toByteBuffer(true), type);
    }
}
