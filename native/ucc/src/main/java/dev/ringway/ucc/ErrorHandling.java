package dev.ringway.ucc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ringway.internal.support.Host;
import dev.ringway.internal.support.Variables;
import dev.ringway.natives.backend.NativeBackend;
import dev.ringway.spi.BackendContext;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;

/**
 * Decides whether UCX has to survive a peer that has gone.
 *
 * <p>A context that spans the ranks makes its UCX endpoints without an error handler, and UCX aborts the process on an
 * InfiniBand error that has none. A context of one rank's own has a handler, but no picture of the hosts, which UCC's
 * hierarchical, CUDA and SHARP components need. So that is chosen only where an abort is possible.
 */
final class ErrorHandling {
    static final Path RDMA_DEVICES = Path.of("/sys/class/infiniband");

    private ErrorHandling() {}

    /**
     * Returns the same answer on every rank, all of which have to ask. It is yes if any rank's {@code
     * RINGWAY_UCC_ERROR_HANDLING} says so, or leaves it open on a host with an RDMA card in a group of several hosts.
     */
    static boolean isWanted(BackendContext group, Variables variables, Path rdmaDevices) {
        Optional<Boolean> asked = variables.parse(
                "RINGWAY_UCC_ERROR_HANDLING",
                "auto",
                text -> text.equalsIgnoreCase("auto") ? Optional.empty() : Optional.of(Variables.flag(text)));
        byte[] host = Host.of(variables).id().getBytes(UTF_8);
        boolean spansHosts = group.allGather(host).stream().anyMatch(other -> !Arrays.equals(other, host));
        String[] cards = rdmaDevices.toFile().list();
        return !NativeBackend.holdsEverywhere(group, !asked.orElse(spansHosts && cards != null && cards.length > 0));
    }
}
