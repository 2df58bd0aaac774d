package dev.ringway.internal.call;

/** The method of {@code Group} that a call is made for, where that is not the call's own. */
public enum Purpose {
    DIRECT(""),
    SPLIT("split"),
    DUPLICATE("duplicate"),
    GROW("grow"),
    AGREE("agree"),
    ELASTIC("Elastic.run", "Elastic.run, between two steps"),
    BROADCAST_BYTES("broadcastBytes"),
    ALL_GATHER_BYTES("allGatherBytes"),
    GATHER_BYTES("gatherBytes"),
    SCATTER_BYTES("scatterBytes"),
    ALL_TO_ALL_BYTES("allToAllBytes"),
    RECEIVE_BYTES("receiveBytes"),
    TRY_PROBE("tryProbe"),
    SET_UP("set-up", "the set-up of a back end, as in a first call on a GPU"),
    LIBRARY("library", "a call of the GPU's library"),
    WINDOW("window"),
    FENCE("Window.fence"),
    CLOSE_WINDOW("Window.close"),
    PUT("Window.put"),
    GET("Window.get"),
    SIGNAL("Window.signal"),
    AWAIT_SIGNAL("Window.awaitSignal"),
    FETCH_ADD("Window.fetchAdd"),
    SYNCHRONOUS_SEND("synchronousSend"),
    RECEIVE_ANY("receive");

    /** What a trace calls it. */
    final String shortName;

    /** What a message calls it. */
    final String methodName;

    boolean isOfWindow() {
        return compareTo(WINDOW) >= 0 && compareTo(FETCH_ADD) <= 0;
    }

    Purpose(String methodName) {
        this(methodName, methodName);
    }

    Purpose(String shortName, String methodName) {
        this.shortName = shortName;
        this.methodName = methodName;
    }
}
