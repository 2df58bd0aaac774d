package dev.ringway.ncclnet;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.ringway.harness.Child;
import dev.ringway.natives.C;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Calls the table from a JVM, as the NCCL of a Java rank does. */
@SuppressWarnings("restricted")
class JavaProcessTest {
    private static final MethodHandle CALL = C.indirect("i(llll llll)");

    private final Arena arena = Arena.ofAuto();
    private final MemorySegment[] slots = new MemorySegment[22];
    private final MemorySegment cells = arena.allocate(JAVA_LONG, 8);
    private final MemorySegment data = arena.allocate(2 << 20);

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void usesTheRunningJvmAndAllocatesNothing(boolean jarsBeside, @TempDir Path bare) {
        Path folder = Installed.folder();
        Installed.copyLibraries(bare);
        String library =
                (jarsBeside ? folder : bare).resolve("libnccl-net-ringway.so").toString();
        // Without the optimising compiler, no allocation can be hidden by escape analysis.
        List<String> command = Child.java(List.of("-XX:TieredStopAtLevel=1"), JavaProcessTest.class, library);
        assertThat(Child.run(command, Map.of("NCCL_SOCKET_IFNAME", "=lo", "RINGWAY_OFI_PROVIDER", "tcp")))
                .isEqualTo("the plugin's thread is in this JVM: true, and 300 messages allocated 0 bytes");
    }

    public static void main(String[] arguments) throws Throwable {
        new JavaProcessTest().exercise(Path.of(arguments[0]));
    }

    private void exercise(Path library) throws Throwable {
        long table = SymbolLookup.libraryLookup(library, Arena.global())
                .findOrThrow("ncclNetPlugin_v9")
                .address();
        Arrays.setAll(slots, i -> MemorySegment.ofAddress(C.MEMORY.get(JAVA_LONG, table + 8L * i)));
        long out = cells.address();
        long handle = data.address();
        call(1, 0, 0, 0, 0, 0, 0, 0);
        long listener = call(4, 0, handle, out, 0, 0, 0, 0);
        long sender = 0;
        while (sender == 0) {
            sender = call(5, 0, handle, out, 0, 0, 0, 0);
        }
        long receiver = call(6, listener, out, 0, 0, 0, 0, 0);
        long from = call(7, sender, data.address(), data.byteSize(), Device.HOST, out, 0, 0);
        long into = call(7, receiver, data.address(), data.byteSize(), Device.HOST, out, 0, 0);

        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long[][] shapes = {{8, 8}, {8, 100_000}, {100_000, 100_000}};
        long allocated = -1;
        // The JVM allocates while it links and tailors method handles, which the first rounds get through.
        for (int round = 0; round < 20 && allocated != 0; round++) {
            long before = threads.getCurrentThreadAllocatedBytes();
            for (int i = 0; i < 300; i++) {
                cells.setAtIndex(JAVA_LONG, 1, data.address() + (1 << 20));
                cells.setAtIndex(JAVA_LONG, 2, shapes[i % 3][1]);
                cells.setAtIndex(JAVA_LONG, 3, into);
                long receive = call(11, receiver, 1, out + 8, out + 16, out + 32, out + 24, out);
                await(call(10, sender, data.address(), shapes[i % 3][0], 0, from, out, 0));
                await(receive);
            }
            allocated = threads.getCurrentThreadAllocatedBytes() - before;
        }
        System.out.println("the plugin's thread is in this JVM: "
                + Thread.getAllStackTraces().keySet().stream()
                        .anyMatch(thread -> thread.getName().equals("ringway-ofi"))
                + ", and 300 messages allocated " + allocated + " bytes");
    }

    private void await(long request) throws Throwable {
        for (int done = 0; done == 0; ) {
            done = (int) call(13, request, cells.address(), 0, 0, 0, 0, 0);
        }
    }

    /** Calls a slot, which has to succeed, and returns the first cell. */
    private long call(int slot, long a, long b, long c, long d, long e, long f, long g) throws Throwable {
        int result = (int) CALL.invokeExact(slots[slot], a, b, c, d, e, f, g, 0L);
        if (result != 0) {
            throw new AssertionError("slot " + slot + " gave " + result);
        }
        return cells.get(JAVA_LONG, 0);
    }
}
