package dev.ringway.internal.bootstrap.launcher;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.ringway.Group;
import dev.ringway.GroupConfig;
import dev.ringway.internal.config.UserFolder;
import dev.ringway.internal.support.Addresses;
import dev.ringway.internal.support.Variables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LauncherEnvironmentTest {
    private static Placement place(String variables) {
        return place(variables, new String[0]);
    }

    private static Variables parse(String variables) {
        return new Variables(Pattern.compile(" ")
                .splitAsStream(variables)
                .filter(pair -> !pair.isEmpty())
                .map(pair -> pair.split("=", 2))
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1], (_, later) -> later)));
    }

    /**
     * Places a process whose ancestors, nearest first, have some variables. Among those, COMMAND and JOINED stand for
     * what /proc shows.
     */
    private static Placement place(String variables, String... ancestors) {
        return new LauncherEnvironment(
                        parse(variables),
                        false,
                        () -> Stream.of(ancestors)
                                .map(LauncherEnvironmentTest::parse)
                                .map(own -> new ProcessAncestry.Ancestor(
                                        7, own, List.of(String.valueOf(own.get("COMMAND"))), () -> own.has("JOINED"))))
                .place();
    }

    private static final String POD = "RANK=0 WORLD_SIZE=1 LOCAL_RANK=0 ";
    private static final String MPIRUN = "OMPI_COMM_WORLD_RANK=1 OMPI_COMM_WORLD_SIZE=2 PMIX_RANK=1 PMIX_NAMESPACE=a ";
    private static final String SRUN =
            "SLURM_JOB_ID=9 SLURM_STEP_ID=0 SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=4 SLURM_STEP_NODELIST=n[1-2] ";

    @Test
    void theInnermostLauncherWinsWithoutAWarning() {
        Placement inPod = place(POD + MPIRUN, POD);
        assertThat(List.of(inPod.rank(), inPod.size(), inPod.warnings())).containsExactly(1, 2, List.of());
        assertThat(inPod.outerVariables()).contains("LOCAL_RANK");
        Placement inStep = place(SRUN + "RANK=5 WORLD_SIZE=8 MASTER_ADDR=a", SRUN);
        assertThat(List.of(inStep.rank(), inStep.size(), inStep.warnings())).containsExactly(5, 8, List.of());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
   RANK=0 WORLD_SIZE=1 OMPI_COMM_WORLD_RANK=1 OMPI_COMM_WORLD_SIZE=2      | RINGWAY_LAUNCHER=openmpi
   RANK=0 WORLD_SIZE=1 FLUX_TASK_RANK=0 FLUX_JOB_SIZE=2                   | FLUX_JOB_SIZE=2
   RANK=0 WORLD_SIZE=1 PALS_RANKID=0                                      | PALS_RANKID=0
   SLURM_STEP_NUM_TASKS=4 SLURM_PROCID=0 SLURM_NTASKS=1                   | sbatch
   LSB_DJOB_NUMPROC=8                                                     | LSB_DJOB_NUMPROC=8
   """)
    void isNeverAloneInSilenceWhenSomethingSaysOtherwise(String variables, String warning) {
        assertThat(place(variables).size()).isOne();
        assertThat(place(variables).warnings()).singleElement().asString().contains(warning);
        assertThat(place(variables + " RINGWAY_LAUNCHER=None").warnings()).isEmpty();
    }

    @Test
    void aBatchScriptIsNoTaskOfTheStepThatSubmittedIt() {
        assertThat(place(SRUN + "SLURM_NTASKS=4", SRUN + "COMMAND=/spool/slurm_script")
                        .size())
                .isOne();
        assertThat(place(SRUN + "SLURM_NTASKS=8", SRUN + "COMMAND=wrapper.sh").size())
                .isEqualTo(4);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
   FLUX_TASK_RANK=1 FLUX_JOB_SIZE=3 FLUX_JOB_ID=f PMI_RANK=1 PMI_SIZE=3   | f
   PALS_RANKID=1 PALS_APID=p PMI_RANK=1 PMI_SIZE=3                        | p
   PMIX_RANK=1 PMIX_NAMESPACE=x WORLD_SIZE=3                              | x
   JSM_NAMESPACE_RANK=1 JSM_NAMESPACE_SIZE=3 PMIX_NAMESPACE=j             | j
   LSF_PM_TASKID=2 LSB_JOBID=5 WORLD_SIZE=3                               | 5
   """)
    void ranksOfOtherLaunchersMeetAtAFileNamedAfterTheirJob(String variables, String job) {
        Placement placement = place(variables);
        assertThat(List.of(placement.rank(), placement.size(), placement.job(), placement.meetingPoint()))
                .containsExactly(1, 3, job, new Placement.UserFile(job));
    }

    @Test
    void aChildIsToldThatItHasItsParentsRank() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> place(MPIRUN, MPIRUN, MPIRUN + "JOINED=1"))
                .withMessageContainingAll("inherited", "pid 7", "RINGWAY_LAUNCHER=none");
        assertThat(place(MPIRUN, MPIRUN).size()).isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            RANK=1 WORLD_SIZE=3 MASTER_ADDR=head                                                     | 1 | 3 | head:29500      | false
            RANK=1 WORLD_SIZE=3 MASTER_ADDR=[::1] MASTER_PORT=99                                     | 1 | 3 | [::1]:99        | true
            RANK=1 WORLD_SIZE=3 MASTER_ADDR=::1 MASTER_PORT=99                                       | 1 | 3 | [::1]:99        | true
            RANK=1 WORLD_SIZE=3 MASTER_ADDR=[fd00::7]:99 MASTER_PORT=                                | 1 | 3 | [fd00::7]:99    | false
            JOB_COMPLETION_INDEX=2 WORLD_SIZE=3 MASTER_ADDR=job-0.svc RINGWAY_PORT=tcp://10.0.0.1:1  | 2 | 3 | job-0.svc:29500 | false
            SLURM_PROCID=2 SLURM_STEP_NUM_TASKS=4 SLURM_STEP_ID=1 SLURM_STEP_NODELIST=b04-[09-10]    | 2 | 4 | b04-09:20001    | false
            SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=2 SLURM_STEP_NODELIST=n PMI_RANK=1 PMI_SIZE=2        | 1 | 2 | 127.0.0.1:20000 | true
            RANK=0 WORLD_SIZE=3 MASTER_ADDR=localhost KUBERNETES_SERVICE_HOST=10.0.0.1               | 0 | 3 | localhost:29500 | false
            SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=2 SLURM_STEP_NODELIST=a,b SLURM_DISTRIBUTION=arbitrary SLURM_ARBITRARY_NODELIST=b,a | 1 | 2 | b:20000 | false
            RANK=5 WORLD_SIZE=8 MASTER_ADDR=a SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=2                  | 5 | 8 | a:29500         | false
            OMPI_COMM_WORLD_RANK=5 OMPI_COMM_WORLD_SIZE=8 MASTER_ADDR=a SLURM_STEP_NUM_TASKS=2       | 5 | 8 | a:29500         | false
            """)
    void findsTheRankAndTheStore(String variables, int rank, int size, String store, boolean local) {
        Placement placement = place(variables);
        assertThat(List.of(placement.rank(), placement.size(), placement.local()))
                .containsExactly(rank, size, local);
        assertThat(Addresses.text(
                        ((Placement.Store) placement.meetingPoint()).addresses().getFirst()))
                .isEqualTo(store);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "RANK= WORLD_SIZE=",
                "RANK=0 WORLD_SIZE=1",
                "WORLD_SIZE=1",
                "JOB_COMPLETION_INDEX=3 WORLD_SIZE=1",
                "SLURM_PROCID=0 SLURM_NTASKS=1"
            })
    void runsAlone(String variables) {
        assertThat(place(variables).size()).isOne();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            RANK=0                                                         | WORLD_SIZE is not
            WORLD_SIZE=2                                                   | RANK is not
            MASTER_ADDR=a                                                  | RANK is not
            RANK=0 WORLD_SIZE=2                                            | MASTER_ADDR is not
            RANK=2 WORLD_SIZE=2 MASTER_ADDR=a                              | RANK=2 is not below WORLD_SIZE=2
            RANK=-1 WORLD_SIZE=2 MASTER_ADDR=a                             | RANK=-1
            RANK=0 WORLD_SIZE=4(x2) MASTER_ADDR=a                          | WORLD_SIZE=4(x2)
            RANK=0 WORLD_SIZE=2 MASTER_ADDR=a MASTER_PORT=tcp://10.0.0.1:1 | MASTER_PORT=tcp
            RANK=0 WORLD_SIZE=2 MASTER_ADDR=user@a                         | MASTER_ADDR=user@a
            RANK=0 WORLD_SIZE=2 MASTER_ADDR=a:4 MASTER_PORT=5              | contradicts MASTER_PORT
            JOB_COMPLETION_INDEX=0                                         | WORLD_SIZE is not
            PMIX_RANK=0                                                    | WORLD_SIZE=1 to run alone
            OMPI_COMM_WORLD_SIZE=2                                         | OMPI_COMM_WORLD_RANK is not
            OMPI_COMM_WORLD_RANK=0 OMPI_COMM_WORLD_SIZE=2 WORLD_SIZE=3     | contradicts OMPI_COMM_WORLD_SIZE
            SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=2 SLURM_STEP_NODELIST=n[1- | SLURM_STEP_NODELIST
            """)
    void namesTheVariableThatIsWrong(String variables, String message) {
        assertThatIllegalArgumentException().isThrownBy(() -> place(variables)).withMessageContaining(message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            linux[1,2]                 | linux1 linux2
            nodeA,nodeB[001,003],nodeC | nodeA nodeB001 nodeB003 nodeC
            b04-[09-10]                | b04-09 b04-10
            n[8-10]-ib.lab             | n8-ib.lab n9-ib.lab n10-ib.lab
            r[1-2]n[01,05]             | r1n01 r1n05 r2n01 r2n05
            10.0.0.[1-2] login         | 10.0.0.1 10.0.0.2 login
            """)
    void expandsHostLists(String list, String hosts) {
        assertThat(String.join(" ", SlurmHostList.expand(list))).isEqualTo(hosts);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"n[2-1]", "n[]", "n[1,]", "n]", "n[[1]]", "n[a-c]", "host:4", "2(x3),1", ",", "n[1-999999999999]"
            })
    void refusesWhatIsNoHostList(String list) {
        assertThatIllegalArgumentException().isThrownBy(() -> SlurmHostList.expand(list));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "RINGWAY_TIMEOUT=soon",
                "RINGWAY_LIVENESS=0",
                "RINGWAY_ALGORITHM=allReduce=bruck",
                "RINGWAY_INTERFACE=none0",
                "RINGWAY_REPRODUCIBLE=maybe",
                "RINGWAY_EAGER_LIMIT=1G"
            })
    void namesTheSettingThatIsWrong(String setting) {
        String[] pair = setting.split("=", 2);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Group.join(GroupConfig.fromEnvironment().with(pair[0], pair[1])))
                .withMessageStartingWith(setting);
    }

    @Test
    void makesOneOwnerOnlyTokenHoweverManyAsk(@TempDir Path home) throws IOException {
        Variables variables = new Variables(Map.of("HOME", home.toString()));
        assertThat(IntStream.range(0, 16)
                        .parallel()
                        .mapToObj(_ -> UserFolder.token(variables))
                        .distinct())
                .hasSize(1);
        Path file = home.resolve(".ringway/token");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("rw-------");
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r--r--"));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> UserFolder.token(variables))
                .withMessageContaining("chmod 600");
    }
}
