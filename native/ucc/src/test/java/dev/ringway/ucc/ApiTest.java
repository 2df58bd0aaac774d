package dev.ringway.ucc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.ringway.harness.Probe;
import dev.ringway.harness.Tools;
import dev.ringway.natives.Struct;
import dev.ringway.spi.Operation;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ApiTest {
    private static final Map<String, Struct> STRUCTS = Map.of(
            "ucc_oob_coll_t", Api.OOB,
            "ucc_lib_params_t", Api.LIB_PARAMS,
            "ucc_context_params_t", Api.CONTEXT_PARAMS,
            "ucc_team_params_t", Api.TEAM_PARAMS,
            "ucc_coll_buffer_info_t", Api.BUFFER,
            "ucc_coll_buffer_info_v_t", Api.BUFFER_V,
            "ucc_coll_args_t", Api.COLL_ARGS,
            "ucc_ee_params_t", Api.EE_PARAMS,
            "ucc_ev_t", Api.EVENT);

    @Test
    void everyLayoutAndConstantIsTheHeaders(@TempDir Path folder) throws IllegalAccessException {
        Probe probe = new Probe(List.of("-I" + Tools.prefix("openmpi").resolve("include")), "ucc/api/ucc.h");
        STRUCTS.forEach((type, struct) -> probe.struct(type, struct.size(), struct.offsets()));
        for (Field field : Api.class.getDeclaredFields()) {
            if (field.get(null) instanceof Number number) {
                probe.value("UCC_" + field.getName(), number.longValue());
            } else {
                assertThat(STRUCTS.values()).as(field.getName()).contains((Struct) field.get(null));
            }
        }
        probe.offset("ucc_coll_req_t", "status", 0)
                .size("ucc_status_t", Integer.BYTES)
                .size("ucc_coll_id_t", Short.BYTES);
        probe.value("UCC_API_MAJOR", Team.API_MAJOR)
                .value("UCC_API_MINOR >= 8", 1)
                .check(folder);
    }

    @Test
    void readsTheBlockingWaitsAsPyTorchSpellsThem() {
        assertThat(UccProvider.operations("allgather_base, BCAST,reduce_scatter allReduce"))
                .containsOnly(
                        Operation.ALL_GATHER, Operation.BROADCAST, Operation.REDUCE_SCATTER, Operation.ALL_REDUCE);
        assertThat(UccProvider.operations("none")).isEmpty();
        assertThat(UccProvider.operations("ALL")).containsOnly(Operation.values());
        assertThatIllegalArgumentException()
                .isThrownBy(() -> UccProvider.operations("allreduce,sum"))
                .withMessageEndingWith("found sum");
    }
}
