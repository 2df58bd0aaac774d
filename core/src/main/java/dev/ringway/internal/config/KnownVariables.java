package dev.ringway.internal.config;

import dev.ringway.internal.support.Variables;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** The {@code RINGWAY_} variables that some module reads, so that a misspelt one does not pass in silence. */
public final class KnownVariables {
    private static final String PREFIX = "RINGWAY_";
    private static final List<String> NAMES = List.of(
            "ALGORITHM",
            "BACKEND",
            "BLAS",
            "CI",
            "EAGER_LIMIT",
            "FFTW",
            "GPU",
            "HOST_ID",
            "INTERFACE",
            "JOB",
            "KERNEL_CACHE",
            "LATE",
            "LAUNCHER",
            "LIBRARY_PATH",
            "LIVENESS",
            "MIN_RANKS",
            "MPI_ABI",
            "MPI_BLOCKING",
            "MPI_GPU_AWARE",
            "MPI_THREAD_MULTIPLE",
            "NCCL_CONFIG",
            "NCCL_RANKS_PER_ID",
            "OFI_DEVICES",
            "OFI_PROTOCOL",
            "OFI_PROVIDER",
            "PLUGIN_GPU_MEMORY",
            "PLUGIN_PLATFORM",
            "PROFILE",
            "REPRODUCIBLE",
            "SHM_DIR",
            "SHM_SINGLE_COPY",
            "STORE",
            "TIMEOUT",
            "TLS",
            "TLS_KEY_STORE",
            "TLS_PASSWORD",
            "TLS_TRUST_STORE",
            "TOKEN",
            "TORCH_BLOCKING_WAIT",
            "TRANSPORT",
            "TUNER_FILE",
            "UCC_BLOCKING_WAIT",
            "UCC_ERROR_HANDLING",
            "UCC_GPU_AWARE",
            "WARN_AFTER");

    /** Kubernetes sets these for each service whose name starts with "ringway". */
    private static final String SERVICE_LINK = "(.*_)?(SERVICE_(HOST|PORT).*|PORT(_[0-9]+_.*)?)";

    private static final Set<String> SHIPPED_BACKENDS = Set.of("auto", "engine", "nccl", "rccl", "ucc", "mpi");

    private KnownVariables() {}

    /**
     * Returns a warning for each variable that looks like Ringway's but is not. A third party's back end may have some
     * under its name.
     */
    public static List<String> warnings(Variables variables, String backend) {
        List<String> warnings = new ArrayList<>();
        for (String variable : variables.all().keySet()) {
            if (!variable.regionMatches(true, 0, PREFIX, 0, PREFIX.length()) || !variables.has(variable)) {
                continue;
            }
            String name = variable.substring(PREFIX.length()).toUpperCase(Locale.ROOT);
            boolean known = (NAMES.contains(name) && variable.equals(PREFIX + name))
                    || name.matches(SERVICE_LINK)
                    || (!SHIPPED_BACKENDS.contains(backend) && name.startsWith(backend.toUpperCase(Locale.ROOT) + "_"));
            if (!known) {
                warnings.add(variable + " is no setting of Ringway's, and is ignored; the nearest is " + PREFIX
                        + Collections.min(NAMES, Comparator.comparingInt(candidate -> distance(name, candidate))));
            }
        }
        return warnings;
    }

    /** Returns how many characters must be added or removed to turn one text into the other. */
    private static int distance(String one, String other) {
        int[][] common = new int[one.length() + 1][other.length() + 1];
        for (int i = 0; i < one.length(); i++) {
            for (int j = 0; j < other.length(); j++) {
                common[i + 1][j + 1] = one.charAt(i) == other.charAt(j)
                        ? common[i][j] + 1
                        : Math.max(common[i][j + 1], common[i + 1][j]);
            }
        }
        return one.length() + other.length() - 2 * common[one.length()][other.length()];
    }
}
