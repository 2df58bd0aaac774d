package dev.ringway.mpi;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.gpu.Device;
import dev.ringway.gpu.GpuBuffer;
import dev.ringway.harness.Child;
import dev.ringway.harness.Probe;
import dev.ringway.harness.Ranks;
import dev.ringway.natives.contract.ContractRanks;
import dev.ringway.natives.contract.Job;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MpichTest extends MpiContract {
    /** Stands before the real library through MPI's profiling interface. It tells of calls, and spoils one. */
    private static final String PROFILER = """
            #include <mpi.h>
            #include <stdio.h>
            int MPI_Ibcast(void *data, int count, MPI_Datatype type, int root, MPI_Comm comm, MPI_Request *request) {
              return PMPI_Ibcast(data, count, type, count == 13 ? 99 : root, comm, request);
            }
            int MPI_Irecv(void *data, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm, MPI_Request *request) {
              printf("MPI_Irecv of %d at %p\\n", count, data), fflush(stdout);
              return PMPI_Irecv(data, count, type, from, tag, comm, request);
            }
            int MPI_Ialltoall(const void *in, int sent, MPI_Datatype from, void *out, int count, MPI_Datatype to,
                              MPI_Comm comm, MPI_Request *request) {
              printf("MPI_Ialltoall of %d at %p\\n", count, out), fflush(stdout);
              return PMPI_Ialltoall(in, sent, from, out, count, to, comm, request);
            }
            int MPI_Finalize(void) {
              puts("MPI_Finalize"), fflush(stdout);
              return PMPI_Finalize();
            }
            """;

    MpichTest() {
        super(Abi.MPICH);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void callsReachMpiWithoutACopyAndItsErrorsComeBack(boolean gpuAware, @TempDir Path folder) {
        Path libraries = prefix.resolve("lib");
        Probe.library(
                PROFILER,
                folder.resolve("libmpich.so.12"),
                "-I" + prefix.resolve("include"),
                "-L" + libraries,
                "-lmpi",
                "-Wl,-rpath," + libraries);
        Map<String, String> variables =
                Job.merge(withGpuDouble(folder, folder), Map.of("RINGWAY_MPI_GPU_AWARE", gpuAware ? "true" : ""));
        try (Job job = launch(2, Child.java(List.of("-XX:TieredStopAtLevel=1"), Profiled.class), variables)) {
            String output = job.finish();
            assertThat(output)
                    .contains(
                            "MPI_Irecv of 50000 at " + job.report(1, "host"), "MPI_Ialltoall of 7 at", "MPI_Finalize");
            assertThat(output.contains("MPI_Ialltoall of 7 at " + job.report(1, "device") + "\n"))
                    .isEqualTo(gpuAware);
            expect(job, "error", "BACKEND", "MPI's broadcast failed with error");
            assertThat(job.reports("error")).allMatch(report -> report.contains("Invalid root"));
        }
    }

    static final class Profiled {
        public static void main(String[] arguments) {
            try (Group world = Group.join();
                    GpuBuffer in = Device.of(world).allocate(DataType.INT32, 14);
                    GpuBuffer out = Device.of(world).allocate(DataType.INT32, 14)) {
                int rank = world.rank();
                Buffer host = world.allocate(DataType.INT32, 60_000);
                if (rank == 0) {
                    world.send(host.slice(0, 50_000), 1, 3);
                } else {
                    world.receive(host, Group.ANY_SOURCE, Group.ANY_TAG);
                }
                world.allToAll(in, out);
                ContractRanks.report(
                        rank, "host", "0x" + Long.toHexString(host.segment().address()));
                ContractRanks.report(rank, "device", "0x" + Long.toHexString(out.address()));
                ContractRanks.report(
                        rank, "error", ContractRanks.failureOf(() -> world.broadcast(Buffer.of(new int[13]), 0)));
            }
        }
    }

    @Test
    @Tag("long")
    void deviceBuffersConformOnAnMpiThatTakesThem(@TempDir Path scratch) {
        Map<String, String> variables =
                Job.merge(withGpuDouble(prefix.resolve("lib"), scratch), Map.of("RINGWAY_MPI_GPU_AWARE", "true"));
        try (Job job = scenarios(2, variables, "devices")) {
            job.finish();
            assertThat(job.reports("devices")).allMatch(report -> report.matches("[0-9]{3,} cases"));
        }
    }

    @Test
    void refusesRanksThatNoMpiLauncherStarted() {
        Map<String, String> variables = Map.of(
                "RINGWAY_BACKEND",
                "mpi",
                "RINGWAY_LIBRARY_PATH",
                prefix.resolve("lib").toString());
        try (Ranks ranks = Ranks.start(2, Job.merge(Job.LOCAL, variables), ContractRanks.class)) {
            assertThat(ranks.get(0).awaitExit()).isEqualTo(1);
            assertThat(ranks.get(0).output())
                    .contains(
                            "the 2 ranks are not separate processes of one MPI job",
                            "the mpirun that belongs to " + prefix);
        }
    }

    @Test
    void refusesALibraryOfAnUnknownAbi(@TempDir Path folder) {
        Probe.library("int MPI_Iallreduce, MPI_Comm_create_group;", folder.resolve("libmpi.so.12"));
        try (Ranks ranks = Ranks.start(
                1, Map.of("RINGWAY_BACKEND", "mpi", "RINGWAY_LIBRARY_PATH", folder.toString()), ContractRanks.class)) {
            assertThat(ranks.get(0).awaitExit()).isEqualTo(1);
            assertThat(ranks.get(0).output()).contains("cannot use RINGWAY_BACKEND=mpi", "has neither Open MPI's ABI");
        }
    }
}
