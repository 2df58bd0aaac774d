package dev.ringway.mpi;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.natives.contract.Job;
import java.util.Map;
import org.junit.jupiter.api.Test;

class OpenMpiTest extends MpiContract {
    OpenMpiTest() {
        super(Abi.OPEN_MPI);
    }

    @Test
    void timesOutAndCountsPastTheRangeOfInt() {
        checkTimeOutsAndLongCounts();
    }

    @Test
    void survivorsOfAFrozenRankNameItAndGoOn() {
        checkLoss("frozen");
    }

    @Test
    void blockingCallsConformOverUcxWithThreads() {
        Map<String, String> variables = Map.of(
                "RINGWAY_MPI_BLOCKING", "true",
                "RINGWAY_MPI_THREAD_MULTIPLE", "true",
                "OMPI_MCA_pml", "ucx",
                "OMPI_MCA_opal_common_ucx_tls", "any",
                "OMPI_MCA_opal_common_ucx_devices", "any");
        try (Job job = trials(2, variables, "conformance", "long", "signals")) {
            job.finish();
            assertThat(job.reports("conformance")).allMatch(report -> report.endsWith("cases on mpi"));
        }
    }
}
