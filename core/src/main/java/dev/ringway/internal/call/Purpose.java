package dev.ringway.internal.call;

/** The method of {@code Group} that a collective is made for, where that is not the collective itself. */
public enum Purpose {
    DIRECT(""),
    SPLIT("split"),
    DUPLICATE("duplicate"),
    BROADCAST_BYTES("broadcastBytes"),
    ALL_GATHER_BYTES("allGatherBytes"),
    SET_UP("the set-up of a back end, as in a first call on a GPU"),
    REGISTER("a registration of device memory");

    final String methodName;

    Purpose(String methodName) {
        this.methodName = methodName;
    }
}
