package dev.ringway.mpi;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.natives.contract.Job;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class OpenMpiTest extends MpiContract {
    OpenMpiTest() {
        super(Abi.OPEN_MPI);
    }

    @Test
    @Tag("long")
    void aLateRankIsATimeOut() {
        try (Job job = scenarios(2, Map.of(), "late")) {
            job.finish();
            expect(job, "late", "TIMEOUT [1]", "allReduce(INT32 x 8, SUM)");
        }
    }

    /** One library is enough, because the code that cuts a call into pieces is the same for all. */
    @Test
    @Tag("long")
    void countsMayPassTheRangeOfInt() {
        try (Job job = scenarios(2, Map.of(), "many")) {
            job.finish();
            assertThat(job.reports("many")).containsExactly("112233445566 0a0b", "112233445566 3366");
        }
    }

    @Test
    void survivorsOfAFrozenRankNameItAndGoOn() {
        checkLoss("frozen");
    }

    @Test
    @Tag("long")
    void blockingCallsConformOverUcxWithThreads() {
        Map<String, String> variables = Map.of(
                "RINGWAY_MPI_BLOCKING", "true",
                "RINGWAY_MPI_THREAD_MULTIPLE", "true",
                "OMPI_MCA_pml", "ucx",
                "OMPI_MCA_opal_common_ucx_tls", "any",
                "OMPI_MCA_opal_common_ucx_devices", "any");
        try (Job job = scenarios(2, variables, "conformance", "long", "signals")) {
            job.finish();
            assertThat(job.reports("conformance")).allMatch(report -> report.endsWith("cases on mpi"));
        }
    }
}
