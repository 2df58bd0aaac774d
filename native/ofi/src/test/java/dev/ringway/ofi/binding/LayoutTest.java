package dev.ringway.ofi.binding;

import dev.ringway.harness.Probe;
import dev.ringway.harness.Tools;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Checks the binding's numbers against the system's headers. */
class LayoutTest {
    @Test
    void matchesTheHeaders(@TempDir Path folder) throws IllegalAccessException {
        Tools.require(Files.exists(Path.of("/usr/include/rdma/fabric.h")), "libfabric's headers are not installed");
        Probe probe = new Probe(
                List.of(), "rdma/fi_cm.h", "rdma/fi_errno.h", "rdma/fi_rma.h", "rdma/fi_tagged.h", "netinet/in.h");
        for (Field field : Field.values()) {
            // Headers have this structure from 1.20.
            if (!field.struct.equals("fi_mr_dmabuf")) {
                String type = "struct " + field.struct;
                probe.offset(type, field.member, field.offset)
                        .value("sizeof(((" + type + " *) 0)->" + field.member + ")", field.bytes)
                        .value("sizeof(" + type + ") <= " + Field.ROOM, 1);
            }
        }
        for (InlineFunction inline : InlineFunction.values()) {
            probe.offset("struct " + inline.object, inline.table, inline.tableOffset)
                    .offset("struct " + inline.tableType, inline.function, inline.functionOffset);
        }
        for (var constant : Fi.class.getDeclaredFields()) {
            if (Modifier.isFinal(constant.getModifiers())) {
                probe.value("FI_" + constant.getName(), constant.getLong(null));
            }
        }
        probe.size("struct fi_cq_tagged_entry", Field.ENTRY_SIZE)
                .size("struct fi_context2", Rail.CONTEXT_BYTES)
                .offset("struct sockaddr_in", "sin_addr", 4)
                .offset("struct sockaddr_in6", "sin6_addr", 8)
                .check(folder);
    }
}
