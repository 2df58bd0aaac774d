package dev.ringway.ucc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.Group;
import dev.ringway.gpu.Device;
import dev.ringway.gpu.GpuStream;
import java.util.List;
import java.util.stream.Stream;

/** Checks on a real GPU that, in a group with triggered collectives, making streams does not wait for a kernel. */
public final class StreamsDuringKernel {
    /** It runs for some seconds, as a triggered collective's would until the host had released it. */
    private static final String SOURCE = """
            extern "C" __global__ void spin() {
                for (long long start = clock64(); clock64() - start < 5000000000LL;) {}
            }
            """;

    private StreamsDuringKernel() {}

    public static void main(String[] arguments) {
        try (Group world = Group.join();
                GpuStream held = Device.of(world).newStream()) {
            held.device()
                    .compile(SOURCE)
                    .kernel("spin")
                    .grid(1, 1, 1)
                    .block(1, 1, 1)
                    .launch(held);
            List<GpuStream> streams =
                    Stream.generate(held.device()::newStream).limit(100).toList();
            assertThat(held.isIdle())
                    .as("making streams has waited for the kernel")
                    .isFalse();
            held.synchronize();
            streams.forEach(GpuStream::close);
        }
    }
}
