package dev.ringway.ucc;

import dev.ringway.internal.support.Log;
import dev.ringway.internal.support.Variables;
import dev.ringway.natives.Libc;
import dev.ringway.natives.Library;
import dev.ringway.natives.NativeLibrary;
import dev.ringway.natives.backend.Communicator;
import dev.ringway.natives.backend.NativeBackend;
import dev.ringway.natives.backend.NativeProvider;
import dev.ringway.spi.Accelerator;
import dev.ringway.spi.Backend;
import dev.ringway.spi.BackendContext;
import dev.ringway.spi.Operation;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Offers the back end {@code ucc}. */
public final class UccProvider extends NativeProvider {
    static final Library LIBRARY = Library.named("UCC", "libucc.so.1")
            .probing("ucc_init_version", "ucc_collective_triggered_post")
            .inHomes("UCC_HOME", "HPCX_UCC_DIR", "/opt/hpcx/ucc")
            .global()
            .installedBy("load your cluster's UCC or HPC-X module, or `conda install -c conda-forge ucc`");

    /** Is called by the service loader. */
    public UccProvider() {
        super("UCC_", "UCX_");
    }

    @Override
    public String name() {
        return "ucc";
    }

    @Override
    protected String load(Variables variables) {
        NativeLibrary library = LIBRARY.load(variables::get);
        return "UCC " + Ucc.version() + " in " + library.path();
    }

    @Override
    protected Backend connect(BackendContext context, Variables variables) {
        // UCC holds a stream with a kernel that waits for the host, so whatever waits for all kernels meanwhile hangs.
        Set<Operation> ordered = EnumSet.allOf(Operation.class);
        ordered.removeAll(variables.parse("RINGWAY_UCC_BLOCKING_WAIT", "all", UccProvider::operations));
        if (!ordered.isEmpty()) {
            KernelLoading.askForEager();
        }
        // This transport's all-to-all keeps a peer's buffer mapped after it is freed, and then fails on its successor.
        Libc.setenvIfUnset("UCC_TL_CUDA_TUNE", "alltoall:0#alltoallv:0");
        boolean handlesErrors = ErrorHandling.isWanted(context, variables, ErrorHandling.RDMA_DEVICES);
        if (handlesErrors) {
            // UCX leaves out shared memory for endpoints that handle errors, unless it may check on the peer there too.
            Libc.setenvIfUnset("UCX_MM_ERROR_HANDLING", "y");
        }
        Team team =
                Team.create(context, variables.parse("RINGWAY_UCC_GPU_AWARE", "true", Variables::flag), handlesErrors);
        UccCommunicator communicator = new UccCommunicator(team, context);
        Accelerator device = team.device();
        boolean direct;
        try {
            // A trial collective takes a place in the team's sequence, so either all ranks make it or none does.
            direct = NativeBackend.holdsEverywhere(context, device != null) && communicator.reachesDevice();
            boolean triggers = device != null
                    && direct
                    && !ordered.isEmpty()
                    && prepareTriggers(device, variables, context.rank());
            if (!NativeBackend.holdsEverywhere(context, triggers)) {
                ordered.clear();
            }
        } catch (RuntimeException e) {
            communicator.close(Communicator.Ending.ABANDONED);
            throw e;
        }
        return NativeBackend.open(communicator, new UccCapabilities(!handlesErrors), context, direct, ordered);
    }

    /** Readies a device for triggered collectives, or warns and returns false if they would hang there. */
    private static boolean prepareTriggers(Accelerator device, Variables variables, int rank) {
        if (KernelLoading.isLazy(device, variables)) {
            Log.warn("rank " + rank
                    + " waits for each UCC collective in spite of RINGWAY_UCC_BLOCKING_WAIT, as CUDA"
                    + " loads kernels lazily here, which would hang; set CUDA_MODULE_LOADING=EAGER");
            return false;
        }
        SpareStreams.reserve(device);
        return true;
    }

    /** Reads {@code none}, {@code all}, or collectives as Ringway or PyTorch spells them. */
    static Set<Operation> operations(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "none" -> Set.of();
            case "all" -> EnumSet.allOf(Operation.class);
            default ->
                Pattern.compile("[,\\s]+")
                        .splitAsStream(text)
                        .map(UccProvider::operation)
                        .collect(Collectors.toSet());
        };
    }

    private static Operation operation(String name) {
        String plain = name.toLowerCase(Locale.ROOT)
                .replaceAll("_base$|_", "")
                .replace("bcast", "broadcast")
                .replace("recv", "receive");
        return Stream.of(Operation.values())
                .filter(operation -> operation.methodName().equalsIgnoreCase(plain))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        "expected none, all, or collectives such as allReduce,broadcast, but found " + name));
    }
}
