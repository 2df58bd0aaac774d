package dev.ringway.mpi;

import static java.util.Objects.requireNonNull;

import dev.ringway.internal.support.Variables;
import dev.ringway.natives.Library;
import dev.ringway.natives.NativeLibrary;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the MPI library that belongs with the launcher of this process. There is one for the life of the JVM. */
final class Installation {
    private static final Pattern LAUNCHERS =
            Pattern.compile("prte(run|d)?|orte(run|d)|hydra_pmi_proxy|mpi(run|exec)(\\..*)?");

    private static @Nullable NativeLibrary loaded;

    private Installation() {}

    static synchronized NativeLibrary load(Variables variables) {
        if (loaded == null) {
            String[] files = variables.parse("RINGWAY_MPI_ABI", "auto", name -> candidates(name, variables)).stream()
                    .flatMap(abi -> abi.files.stream())
                    .toArray(String[]::new);
            NativeLibrary library = Library.named("MPI", files)
                    .probing("MPI_Iallreduce", "MPI_Comm_create_group")
                    .inHomes(Stream.concat(
                                    launcherPrefix().stream(),
                                    Stream.of("MPI_HOME", "I_MPI_ROOT", "/usr/lib64/openmpi", "/usr/lib64/mpich"))
                            .toArray(String[]::new))
                    .global()
                    .installedBy(
                            "load your cluster's MPI module, or `apt install openmpi-bin`, or `conda install -c conda-forge openmpi`")
                    .load(variables::get);
            // An unknown ABI is refused here, before a class that depends on the ABI is initialised.
            var _ = Abi.of(library);
            loaded = library;
        }
        return loaded;
    }

    /** Returns what {@link #load} found, which has to have succeeded. */
    static synchronized NativeLibrary loaded() {
        return requireNonNull(loaded);
    }

    private static List<Abi> candidates(String name, Variables variables) {
        return switch (name.toLowerCase(Locale.ROOT)) {
            case "openmpi" -> List.of(Abi.OPEN_MPI);
            case "mpich" -> List.of(Abi.MPICH);
            case "standard" -> List.of(Abi.STANDARD);
            case "auto" ->
                variables.has("OMPI_COMM_WORLD_RANK")
                        ? List.of(Abi.OPEN_MPI, Abi.STANDARD)
                        : variables.has("MPI_LOCALNRANKS") ? List.of(Abi.MPICH, Abi.STANDARD) : List.of(Abi.values());
            default -> throw new IllegalArgumentException("expected auto, openmpi, mpich or standard");
        };
    }

    /** Returns the prefix that the nearest launcher among this process's ancestors is installed in. */
    private static Optional<String> launcherPrefix() {
        return Stream.iterate(
                        ProcessHandle.current().parent(), Optional::isPresent, up -> up.flatMap(ProcessHandle::parent))
                .flatMap(up -> up.flatMap(process -> process.info().command()).stream())
                .map(Path::of)
                .filter(command ->
                        LAUNCHERS.matcher(String.valueOf(command.getFileName())).matches())
                .findFirst()
                .map(command -> command.resolve("../..").normalize().toString());
    }
}
