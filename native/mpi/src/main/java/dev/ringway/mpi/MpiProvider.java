package dev.ringway.mpi;

import dev.ringway.internal.spi.InternalContext;
import dev.ringway.internal.spi.UnavailableBackend;
import dev.ringway.internal.support.Log;
import dev.ringway.internal.support.Variables;
import dev.ringway.natives.NativeLibrary;
import dev.ringway.natives.backend.NativeBackend;
import dev.ringway.natives.backend.NativeProvider;
import dev.ringway.spi.Backend;
import dev.ringway.spi.BackendContext;
import java.util.Set;
import java.util.stream.Stream;

/** Offers the back end {@code mpi}. */
public final class MpiProvider extends NativeProvider {
    /** Is called by the service loader. */
    public MpiProvider() {
        super("OMPI_MCA_", "MPIR_CVAR_", "MPICH_", "I_MPI_", "UCX_", "FI_");
    }

    @Override
    public String name() {
        return "mpi";
    }

    @Override
    protected String load(Variables variables) {
        NativeLibrary library = Installation.load(variables);
        return Mpi.version() + " with " + Mpi.ABI.title + " in " + library.path();
    }

    @Override
    protected Backend connect(BackendContext context, Variables variables) {
        if (InternalContext.of(context).hasLateRanks()) {
            if (context.rank() == 0) {
                Log.warn("a group with late ranks runs on the engine, as they are not in MPI_COMM_WORLD");
            }
            return new UnavailableBackend();
        }
        boolean blocking = variables.parse("RINGWAY_MPI_BLOCKING", "false", Variables::flag);
        boolean multiple = variables.parse("RINGWAY_MPI_THREAD_MULTIPLE", "false", Variables::flag);
        MpiRuntime runtime = MpiRuntime.get(multiple, context.timeout());
        if (!NativeBackend.holdsEverywhere(context, runtime.isUsable())) {
            Log.warn("rank " + context.rank()
                    + " runs a new group on the engine: an earlier one failed in the middle of a call,"
                    + " which MPI cannot give up");
            return new UnavailableBackend();
        }
        boolean gpuAware = variables.has("RINGWAY_MPI_GPU_AWARE")
                ? variables.parse("RINGWAY_MPI_GPU_AWARE", "", Variables::flag)
                : runtime.run("asking MPI about GPUs", context.timeout(), MpiProvider::isGpuAware);
        // MPI does not match a blocking collective with one that is not.
        MpiCommunicator communicator =
                MpiCommunicator.create(runtime, context, NativeBackend.holdsEverywhere(context, blocking));
        return NativeBackend.open(
                communicator,
                new MpiCapabilities(Mpi.ABI == Abi.OPEN_MPI || Mpi.version().startsWith("Open MPI")),
                context,
                gpuAware,
                Set.of());
    }

    private static boolean isGpuAware() {
        return Stream.of("MPIX_Query_cuda_support", "MPIX_Query_rocm_support", "MPIX_Query_hip_support")
                .anyMatch(Mpi::returnsTrue);
    }
}
