package dev.ringway.mpi;

import dev.ringway.harness.Probe;
import dev.ringway.harness.Tools;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class AbiTest {
    @ParameterizedTest
    @EnumSource
    void everyConstantIsTheHeaders(Abi abi, @TempDir Path folder) {
        Path prefix = Tools.prefix(abi == Abi.OPEN_MPI ? "openmpi" : "mpich");
        Path libraries = prefix.resolve("lib");
        Probe probe = new Probe(
                List.of(
                        "-I" + prefix.resolve("include"),
                        libraries.resolve(abi.files.getFirst()).toString(),
                        "-Wl,-rpath," + libraries),
                abi == Abi.STANDARD ? "mpi_abi.h" : "mpi.h");
        for (Handle handle : Handle.values()) {
            if (abi == Abi.OPEN_MPI) {
                probe.value("(void *) MPI_" + handle + " == (void *) &" + handle.symbol, 1);
            } else {
                probe.value("MPI_" + handle, handle.in(abi, _ -> -1));
            }
        }
        for (String type : List.of("Comm", "Group", "Datatype", "Op", "Request", "Errhandler")) {
            probe.size("MPI_" + type, abi.handleBytes());
        }
        probe.value("MPI_SUCCESS", 0)
                .value("MPI_IN_PLACE", abi.inPlace)
                .value("MPI_STATUS_IGNORE", abi.statusIgnore)
                .value("MPI_THREAD_SERIALIZED", abi.threadSerialized)
                .value("MPI_THREAD_MULTIPLE", abi.threadMultiple)
                .value("MPI_MAX_LIBRARY_VERSION_STRING <= " + Abi.MAX_TEXT_BYTES, 1)
                .value("MPI_MAX_ERROR_STRING <= " + Abi.MAX_TEXT_BYTES, 1)
                .check(folder);
    }
}
