package dev.ringway.internal.kernel;

import dev.ringway.DataType;
import dev.ringway.ReduceOp;
import dev.ringway.internal.memory.HostBuffer;

/** Finds the scalar or the vector loop for a type and an operator. */
public final class Kernels {
    private Kernels() {}

    /** Returns whether the JVM was started with {@code --add-modules=jdk.incubator.vector}. */
    public static boolean hasVectors() {
        return ModuleLayer.boot().findModule("jdk.incubator.vector").isPresent();
    }

    static Kernel find(DataType type, ReduceOp.Kind kind, boolean onArrays, boolean vectors) {
        if (type.isComplex() && kind == ReduceOp.Kind.PRODUCT) {
            return type == DataType.COMPLEX64 ? ComplexProduct::ofFloats : ComplexProduct::ofDoubles;
        }
        String primitive = HostBuffer.primitiveOf(type).getName();
        String name = Character.toUpperCase(primitive.charAt(0))
                + primitive.substring(1)
                + operator(type, kind)
                + (onArrays ? "OnArrays" : "OnNative");
        return vectors ? VectorKernels.named(name) : ScalarKernels.named(name);
    }

    static boolean isUnsigned(DataType type) {
        return type == DataType.UINT8 || type == DataType.UINT32 || type == DataType.UINT64;
    }

    private static String operator(DataType type, ReduceOp.Kind kind) {
        String order = isUnsigned(type) ? "Unsigned" : "";
        String logic = type == DataType.BOOL ? "Logical" : "";
        return switch (kind) {
            case SUM, AVERAGE, SCALED_SUM -> "Sum";
            case PRODUCT -> "Product";
            case MIN -> type == DataType.BOOL ? "LogicalAnd" : order + "Min";
            case MAX -> type == DataType.BOOL ? "LogicalOr" : order + "Max";
            case AND -> logic + "And";
            case OR -> logic + "Or";
            case XOR -> logic + "Xor";
            case USER_DEFINED -> throw new IllegalArgumentException("a user-defined operator has no kernel");
        };
    }
}
