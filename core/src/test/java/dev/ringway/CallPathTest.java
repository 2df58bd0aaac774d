package dev.ringway;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jdi.Bootstrap;
import com.sun.jdi.VirtualMachine;
import com.sun.jdi.connect.Connector;
import com.sun.jdi.connect.LaunchingConnector;
import com.sun.jdi.event.Event;
import com.sun.jdi.event.EventSet;
import com.sun.jdi.event.MethodEntryEvent;
import com.sun.jdi.event.ThreadStartEvent;
import com.sun.jdi.event.VMDeathEvent;
import com.sun.jdi.request.EventRequest;
import com.sun.jdi.request.MethodEntryRequest;
import dev.ringway.internal.support.Uninterruptibles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

/** Follows one allreduce in a debugger, so that the walk in docs/architecture.md stays true and short. */
class CallPathTest {
    private static final String TRACED_THREAD = "traced";

    @Test
    void aBlockingAllReducePassesThroughTheClassesThatTheManualNames() throws Exception {
        Set<String> classes = trace();
        String manual = Files.readString(Path.of(System.getProperty("ringway.root"), "docs/architecture.md"));

        assertThat(classes).contains("RingBuffer", "Reducer").hasSizeLessThanOrEqualTo(15);
        assertThat(classes).allSatisfy(name -> assertThat(manual).contains("`" + name + "`"));
    }

    /** Returns the internal classes whose methods the traced thread enters. */
    private static Set<String> trace() throws Exception {
        LaunchingConnector launcher = Bootstrap.virtualMachineManager().defaultConnector();
        Map<String, Connector.Argument> arguments = launcher.defaultArguments();
        arguments.get("main").setValue(Program.class.getName());
        arguments.get("options").setValue("--add-modules=jdk.incubator.vector -cp target/classes:target/test-classes");
        VirtualMachine jvm = launcher.launch(arguments);
        try {
            jvm.eventRequestManager().createThreadStartRequest().enable();
            Set<String> classes = new LinkedHashSet<>();
            for (EventSet events = jvm.eventQueue().remove();
                    ;
                    events = jvm.eventQueue().remove()) {
                for (Event event : events) {
                    if (event instanceof ThreadStartEvent start
                            && start.thread().name().equals(TRACED_THREAD)) {
                        MethodEntryRequest entries = jvm.eventRequestManager().createMethodEntryRequest();
                        entries.addThreadFilter(start.thread());
                        entries.addClassFilter("dev.ringway.internal.*");
                        entries.setSuspendPolicy(EventRequest.SUSPEND_NONE);
                        entries.enable();
                    } else if (event instanceof MethodEntryEvent entry) {
                        classes.add(entry.method().declaringType().name().replaceAll(".*\\.|\\$.*", ""));
                    } else if (event instanceof VMDeathEvent) {
                        return classes;
                    }
                }
                events.resume();
            }
        } finally {
            jvm.process().destroyForcibly();
        }
    }

    /** Makes one allreduce of 8 bytes on the traced thread, once the lane is open and the other rank has sent. */
    static final class Program {
        public static void main(String[] arguments) {
            CountDownLatch sent = new CountDownLatch(1);
            Group.runLocal(2, group -> {
                group.allReduce(Buffer.of(new float[2]), Buffer.of(new float[2]), ReduceOp.SUM);
                if (group.rank() == 1) {
                    Request request = group.async().allReduce(Buffer.of(new float[2]), ReduceOp.SUM);
                    request.await(Duration.ofMillis(500));
                    sent.countDown();
                    request.await();
                } else {
                    Uninterruptibles.await(Duration.ofMinutes(1), sent);
                    Runnable call =
                            () -> group.allReduce(Buffer.of(new float[2]), Buffer.of(new float[2]), ReduceOp.SUM);
                    Uninterruptibles.await(
                            Duration.ofMinutes(1),
                            Thread.ofPlatform().name(TRACED_THREAD).start(call)::join);
                }
            });
        }
    }
}
