package dev.ringway.mpi;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.Group;
import dev.ringway.ReduceOp;
import dev.ringway.harness.Child;
import dev.ringway.harness.Tools;
import dev.ringway.internal.support.Variables;
import dev.ringway.natives.Signals;
import dev.ringway.natives.contract.BackendContract;
import dev.ringway.natives.contract.ContractRanks;
import dev.ringway.natives.contract.Job;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What holds on every MPI. No test says where the library is: it is found beside the launcher. */
abstract class MpiContract extends BackendContract {
    final Path prefix;

    private final List<String> launcher;
    private final Abi abi;

    MpiContract(Abi abi) {
        this.abi = abi;
        this.prefix = Tools.prefix(abi == Abi.OPEN_MPI ? "openmpi" : "mpich");
        String mpiexec = prefix.resolve("bin/mpiexec").toString();
        this.launcher = abi == Abi.OPEN_MPI
                ? List.of(mpiexec, "--oversubscribe", "--bind-to", "none")
                : List.of(mpiexec, "-hosts", "127.0.0.1");
    }

    @Override
    protected Job launch(int size, List<String> command, Map<String, String> variables) {
        Map<String, String> choice = Map.of(
                "RINGWAY_BACKEND", "mpi",
                "RINGWAY_MPI_ABI", abi == Abi.STANDARD ? "standard" : "",
                "RINGWAY_LIBRARY_PATH", "",
                "CONDA_PREFIX", "");
        return Job.under(launcher, size, command, Job.merge(Job.LOCAL, choice, variables));
    }

    @Test
    void joinsAnMpiThatTheProgramStartedAndLeavesItRunning() {
        try (Job job = launch(2, Child.java(List.of("-XX:TieredStopAtLevel=1"), Host.class), Map.of())) {
            job.finish();
            assertThat(job.reports("library"))
                    .allMatch(row -> row.startsWith("usable: ") && row.contains(abi.title + " in " + prefix));
            assertThat(job.reports("guest")).containsOnly("3 and 3, finalised 0");
            expect(job, "afterwards", "BACKEND", "MPI has been finalised");
        }
    }

    static final class Host {
        public static void main(String[] arguments) {
            String row =
                    new MpiProvider().describe(new Variables(System.getenv())).get("mpi");
            Signals.keepDuring(() -> Mpi.call("MPI_Init", "ll", 0L, 0L));
            int rank = Mpi.queryInt("MPI_Comm_rank", "h", Mpi.handle(Handle.COMM_WORLD));
            ContractRanks.report(rank, "library", row);
            ContractRanks.report(
                    rank, "guest", sum() + " and " + sum() + ", finalised " + Mpi.queryInt("MPI_Finalized", ""));
            Mpi.call("MPI_Finalize", "");
            ContractRanks.report(rank, "afterwards", ContractRanks.failureOf(Host::sum));
        }

        private static long sum() {
            try (Group group = Group.join()) {
                return group.allReduce(group.rank() + 1, ReduceOp.SUM);
            }
        }
    }
}
