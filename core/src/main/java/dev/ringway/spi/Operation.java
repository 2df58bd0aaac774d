package dev.ringway.spi;

/** What a {@link Call} does. Later releases may add constants. */
public enum Operation {
    /** {@code allReduce}. */
    ALL_REDUCE("allReduce"),
    /** {@code reduce}. */
    REDUCE("reduce"),
    /** {@code broadcast}. */
    BROADCAST("broadcast"),
    /** {@code allGather}. */
    ALL_GATHER("allGather"),
    /** {@code gather}. */
    GATHER("gather"),
    /** {@code scatter}. */
    SCATTER("scatter"),
    /** {@code reduceScatter}. */
    REDUCE_SCATTER("reduceScatter"),
    /** {@code allToAll}. */
    ALL_TO_ALL("allToAll"),
    /** {@code scan}. */
    SCAN("scan"),
    /** {@code exclusiveScan}. */
    EXCLUSIVE_SCAN("exclusiveScan"),
    /** {@code barrier}. */
    BARRIER("barrier"),
    /** {@code send}. */
    SEND("send"),
    /** {@code receive}. */
    RECEIVE("receive"),
    /** {@code probe}. */
    PROBE("probe");

    private final String methodName;

    Operation(String methodName) {
        this.methodName = methodName;
    }

    /** {@return the name of the method of {@code Group}} */
    public String methodName() {
        return methodName;
    }

    /** {@return whether every rank takes part} */
    public boolean isCollective() {
        return this != SEND && this != RECEIVE && this != PROBE;
    }

    /** {@return whether the input has a block for each rank} */
    public boolean cutsInput() {
        return this == SCATTER || this == REDUCE_SCATTER || this == ALL_TO_ALL;
    }

    /** {@return whether the output has a block from each rank} */
    public boolean cutsOutput() {
        return this == GATHER || this == ALL_GATHER || this == ALL_TO_ALL;
    }

    /** {@return whether one rank is the root} */
    public boolean isRooted() {
        return this == REDUCE || this == BROADCAST || this == GATHER || this == SCATTER;
    }

    /** {@return whether elements are combined by an operator} */
    public boolean reduces() {
        return this == ALL_REDUCE || this == REDUCE || this == REDUCE_SCATTER || this == SCAN || this == EXCLUSIVE_SCAN;
    }
}
