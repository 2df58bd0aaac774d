package dev.ringway.cli.launch;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The signals that the launcher passes on to its ranks. The JVM keeps {@code SIGQUIT} to itself. The JDK's one way to
 * catch the others is {@code sun.misc.Signal}, which is called by reflection because the compiler's warning about it
 * cannot be suppressed.
 */
public final class Signals {
    /** These ask a process to end, so they start the grace period. */
    static final List<String> TERMINATING = List.of("TERM", "INT", "HUP");

    static final List<String> FORWARDED = Stream.concat(
                    TERMINATING.stream(), Stream.of("USR1", "USR2", "ALRM", "XCPU", "URG"))
            .toList();

    private Signals() {}

    /**
     * Passes each signal's name to a handler, on another thread. One that is ignored, as under {@code nohup}, stays so.
     */
    public static void handle(List<String> names, Consumer<String> handler) {
        try {
            Class<?> signal = Class.forName("sun.misc.Signal");
            Class<?> handlerType = Class.forName("sun.misc.SignalHandler");
            MethodHandle accept = MethodHandles.publicLookup()
                    .findVirtual(Consumer.class, "accept", MethodType.methodType(void.class, Object.class));
            for (String name : names) {
                Consumer<Object> named = _ -> handler.accept(name);
                signal.getMethod("handle", signal, handlerType)
                        .invoke(
                                null,
                                signal.getConstructor(String.class).newInstance(name),
                                MethodHandleProxies.asInterfaceInstance(handlerType, accept.bindTo(named)));
            }
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("the launcher cannot catch signals", e);
        }
    }
}
