import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.ReduceOp;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * One rank of a comparison between Ringway's allreduce and a loop in C over the same library and buffers. Batches of
 * the two alternate; a figure is the median batch, and a batch is the slowest rank's mean time for a call.
 *
 * <p>Arguments: a label, the library built from peer.c, its loop, and sizes in bytes.
 */
final class Overhead {
    private static final int BATCHES = 41;
    private static final double BATCH_NANOS = 5e6;
    private static final double WARM_UP_NANOS = 4e8;
    private static final int MAX_WARM_UPS = 40;
    private static final long QUIET_MILLIS = 4;

    private interface Loop {
        void run(long calls) throws Throwable;
    }

    private final Group group;
    private final SymbolLookup peer;

    private Overhead(Group group, Path library) {
        this.group = group;
        this.peer = SymbolLookup.libraryLookup(library, Arena.global());
    }

    public static void main(String[] arguments) throws Throwable {
        try (Group group = Group.join()) {
            Overhead overhead = new Overhead(group, Path.of(arguments[1]));
            overhead.open();
            overhead.warmOtherVariants();
            for (String bytes : Arrays.copyOfRange(arguments, 3, arguments.length)) {
                overhead.compare(arguments[0], arguments[2], Long.parseLong(bytes));
            }
            overhead.function("peer_close", FunctionDescriptor.ofVoid()).invoke();
        }
    }

    private MethodHandle function(String name, FunctionDescriptor descriptor) {
        return Linker.nativeLinker().downcallHandle(peer.findOrThrow(name), descriptor);
    }

    private void open() throws Throwable {
        FunctionDescriptor exchange = FunctionDescriptor.ofVoid(ADDRESS, ADDRESS, JAVA_LONG);
        MethodHandle allGather = MethodHandles.lookup().bind(this, "allGather", exchange.toMethodType());
        function("peer_open", FunctionDescriptor.ofVoid(JAVA_INT, JAVA_INT, ADDRESS))
                .invoke(
                        group.rank(),
                        group.size(),
                        Linker.nativeLinker().upcallStub(allGather, exchange, Arena.global()));
    }

    void allGather(MemorySegment in, MemorySegment out, long bytes) {
        byte[] all = new byte[Math.toIntExact(bytes * group.size())];
        group.allGather(Buffer.of(in.reinterpret(bytes).toArray(JAVA_BYTE)), Buffer.of(all));
        out.reinterpret(all.length).copyFrom(MemorySegment.ofArray(all));
    }

    /** A real program uses more than one type and kind of memory, and the JIT compiler must have seen that. */
    private void warmOtherVariants() {
        for (int call = 0; call < 2000; call++) {
            group.allReduce(Buffer.of(new double[1 + call % 50]), ReduceOp.MAX);
            group.broadcast(Buffer.of(new int[1 + call % 50]), call % group.size());
        }
    }

    private void compare(String label, String loop, long bytes) throws Throwable {
        try (Arena arena = Arena.ofShared()) {
            long count = bytes / Float.BYTES;
            MemorySegment in = arena.allocate(bytes, 4096);
            MemorySegment out = arena.allocate(bytes, 4096);
            for (long i = 0; i < count; i++) {
                in.setAtIndex(JAVA_FLOAT, i, i % 97 + group.rank());
            }
            MethodHandle inC = function(loop, FunctionDescriptor.ofVoid(ADDRESS, ADDRESS, JAVA_LONG, JAVA_LONG));
            Buffer input = Buffer.of(in, DataType.FLOAT32);
            Buffer output = Buffer.of(out, DataType.FLOAT32);
            Loop[] loops = {calls -> inC.invoke(in, out, count, calls), calls -> inJava(input, output, calls)};
            long calls = warmUp(loops);
            double[][] batches = new double[2][BATCHES];
            for (int batch = 0; batch < 2 * BATCHES; batch++) {
                out.fill((byte) 0);
                batches[batch % 2][batch / 2] = time(loops[batch % 2], calls);
                verify(out);
            }
            report(label, bytes, median(batches[0]) / 1000, median(batches[1]) / 1000);
        }
    }

    /** Runs both loops until no rank has compiled anything for a while, and returns how many calls make a batch. */
    private long warmUp(Loop[] loops) throws Throwable {
        CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
        long calls = 2;
        for (int round = 0; round < MAX_WARM_UPS; round++) {
            long compiled = compiler.getTotalCompilationTime();
            for (double spent = 0; spent < WARM_UP_NANOS; ) {
                double nanos = time(loops[0], calls);
                spent += (nanos + time(loops[1], calls)) * calls;
                calls = Math.clamp((long) (BATCH_NANOS / nanos), 2, 8 * calls);
            }
            if (group.allReduce(compiler.getTotalCompilationTime() - compiled, ReduceOp.MAX) <= QUIET_MILLIS) {
                break;
            }
        }
        return calls;
    }

    private void inJava(Buffer in, Buffer out, long calls) {
        for (long call = 0; call < calls; call++) {
            group.allReduce(in, out, ReduceOp.SUM);
        }
    }

    private double time(Loop loop, long calls) throws Throwable {
        group.barrier();
        long start = System.nanoTime();
        loop.run(calls);
        return group.allReduce((double) (System.nanoTime() - start) / calls, ReduceOp.MAX);
    }

    private void verify(MemorySegment out) {
        int size = group.size();
        for (long i = 0; i < out.byteSize() / Float.BYTES; i += 1 + i / 64) {
            if (out.getAtIndex(JAVA_FLOAT, i) != size * (i % 97) + size * (size - 1) / 2) {
                throw new AssertionError("wrong sum at element " + i);
            }
        }
    }

    private static double median(double[] values) {
        Arrays.sort(values);
        return values[values.length / 2];
    }

    private void report(String label, long bytes, double c, double ringway) {
        if (group.rank() == 0) {
            String verdict = ringway - c <= Math.max(0.3, 0.05 * c) ? "within" : "over";
            System.out.printf(
                    "%-44s %9d %10.2f %10.2f %+9.2f %6.2f  %s%n",
                    label, bytes, c, ringway, ringway - c, ringway / c, verdict);
        }
    }
}
