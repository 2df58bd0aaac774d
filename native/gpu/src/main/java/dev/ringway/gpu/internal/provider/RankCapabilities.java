package dev.ringway.gpu.internal.provider;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.gpu.Device;
import dev.ringway.gpu.GpuException;
import dev.ringway.gpu.Program;
import dev.ringway.gpu.internal.binding.Api;
import dev.ringway.gpu.internal.binding.NcclLibrary;
import dev.ringway.gpu.internal.communicator.Communicator;
import dev.ringway.internal.spi.DeviceProvider;
import dev.ringway.internal.support.TextFormat;
import dev.ringway.natives.Libc;
import dev.ringway.natives.MissingLibraryException;
import dev.ringway.spi.Accelerator.Platform;
import dev.ringway.spi.BackendContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Whether and how each rank can use the library. The ranks exchange this before they call the library, so all make the
 * same decision, and none waits inside the library for a rank that cannot enter it.
 */
record RankCapabilities(List<Entry> entries) {
    /** The first release that heeds {@code NCCL_MULTI_RANK_GPU_ENABLE}. */
    private static final int SHARES_GPUS = 23_003;

    /** From this release, destroying a communicator waits for the other ranks of the host, and cannot be aborted. */
    private static final int WAITS_IN_DESTROY = 23_100;
    /**
     * One rank's facts.
     *
     * @param obstacle why it cannot use the library, or empty
     * @param release the library's title and version
     * @param hostId its host as the library sees it
     * @param gpuId its GPU there, or empty if GPUs may be shared
     */
    record Entry(String obstacle, String release, String hostId, String gpuId, boolean hasFloat8, boolean canCompile) {
        static Entry of(Platform platform, BackendContext context) {
            try {
                Device.all(context.settings());
                Device device = (Device) requireNonNull(context.device());
                if (device.platform() != platform) {
                    return blocked("its GPU is programmed with " + device.platform() + ", whose library is "
                            + DeviceProvider.nameFor(device));
                }
                NcclLibrary.export(context.settings());
                int version = NcclLibrary.versionOf(NcclLibrary.load(platform, context.settings()));
                return new Entry(
                        "",
                        NcclLibrary.titleOf(platform) + " " + NcclLibrary.describe(version),
                        findHostId(),
                        version >= SHARES_GPUS && "1".equals(Libc.getenv("NCCL_MULTI_RANK_GPU_ENABLE"))
                                ? ""
                                : device.busId(),
                        platform == Platform.CUDA && version >= 22_403 && device.computeCapability() >= 90,
                        Program.canCompile(platform));
            } catch (GpuException | MissingLibraryException e) {
                return blocked(String.valueOf(e.getMessage()));
            }
        }

        private static Entry blocked(String obstacle) {
            return new Entry(obstacle, "", "", "", false, false);
        }

        private static String findHostId() {
            String stated = Libc.getenv("NCCL_HOSTID");
            try {
                return stated != null
                        ? stated
                        : Files.readString(Path.of("/proc/sys/kernel/hostname"))
                                + Files.readString(Path.of("/proc/sys/kernel/random/boot_id"));
            } catch (IOException unknown) {
                return UUID.randomUUID().toString();
            }
        }

        byte[] encode() {
            return String.join("\0", obstacle, release, hostId, gpuId, "" + hasFloat8, "" + canCompile)
                    .getBytes(UTF_8);
        }

        static Entry decode(byte[] bytes) {
            String[] parts = new String(bytes, UTF_8).split("\0", -1);
            return new Entry(
                    parts[0],
                    parts[1],
                    parts[2],
                    parts[3],
                    Boolean.parseBoolean(parts[4]),
                    Boolean.parseBoolean(parts[5]));
        }
    }

    static RankCapabilities take(Platform platform, BackendContext context) {
        return new RankCapabilities(
                context.allGather(Entry.of(platform, context).encode()).stream()
                        .map(Entry::decode)
                        .toList());
    }

    /** Returns why the ranks cannot use the library together, or null if they can. */
    @Nullable
    CollectiveException conflict(String title) {
        List<Integer> blocked = IntStream.range(0, entries.size())
                .filter(rank -> !entries.get(rank).obstacle.isEmpty())
                .boxed()
                .toList();
        if (!blocked.isEmpty()) {
            return conflict(
                    blocked,
                    TextFormat.ranks(blocked) + " cannot use " + title + ": "
                            + entries.get(blocked.getFirst()).obstacle);
        }
        Map<String, Integer> rankOfGpu = new HashMap<>();
        for (int rank = 0; rank < entries.size(); rank++) {
            Entry entry = entries.get(rank);
            if (!entry.release.equals(entries.getFirst().release)) {
                return conflict(
                        List.of(0, rank),
                        "rank 0 has " + entries.getFirst().release + " and rank " + rank + " has " + entry.release
                                + ", which cannot work together; install the same release on every host");
            }
            Integer other =
                    entry.gpuId.isEmpty() ? null : rankOfGpu.putIfAbsent(entry.hostId + " " + entry.gpuId, rank);
            if (other != null) {
                return conflict(
                        List.of(other, rank),
                        "ranks " + other + " and " + rank + " share a GPU, which " + title
                                + " refuses; start one rank for each GPU");
            }
        }
        return null;
    }

    private static CollectiveException conflict(List<Integer> ranks, String text) {
        return new CollectiveException(Reason.BACKEND, ranks, text, null);
    }

    Communicator.Closing closing() {
        long hosts = entries.stream().map(Entry::hostId).distinct().count();
        if (Api.VERSION < WAITS_IN_DESTROY || hosts == entries.size()) {
            return Communicator.Closing.DESTROY;
        }
        return hosts == 1 ? Communicator.Closing.ABORT : Communicator.Closing.ABORT_AFTER_DRAINING;
    }

    boolean hasFloat8() {
        return entries.stream().allMatch(Entry::hasFloat8);
    }

    boolean canCompile() {
        return entries.stream().allMatch(Entry::canCompile);
    }
}
