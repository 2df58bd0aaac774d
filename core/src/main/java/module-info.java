/** Collective communication for the JVM. Start at {@link dev.ringway.Group}. */
module dev.ringway {
    requires static jdk.incubator.vector;
    requires static jdk.jfr;
    requires static org.jspecify;

    exports dev.ringway;
    exports dev.ringway.spi;

    // Shared among Ringway's own modules, which are released together. No promise covers these.
    exports dev.ringway.internal.backend to
            dev.ringway.cli,
            dev.ringway.gpu,
            dev.ringway.mpi,
            dev.ringway.natives;
    exports dev.ringway.internal.group to
            dev.ringway.gpu;
    exports dev.ringway.internal.kernel to
            dev.ringway.natives;
    exports dev.ringway.internal.launch to
            dev.ringway.cli,
            dev.ringway.gpu,
            dev.ringway.mpi,
            dev.ringway.natives,
            dev.ringway.ncclnet,
            dev.ringway.ofi,
            dev.ringway.ucc;
    exports dev.ringway.internal.memory to
            dev.ringway.cli,
            dev.ringway.gpu,
            dev.ringway.natives,
            dev.ringway.ofi;
    exports dev.ringway.internal.net to
            dev.ringway.cli,
            dev.ringway.gpu,
            dev.ringway.mpi,
            dev.ringway.natives,
            dev.ringway.ncclnet,
            dev.ringway.ofi;
    exports dev.ringway.internal.rendezvous to
            dev.ringway.cli;
    exports dev.ringway.internal.store to
            dev.ringway.cli,
            dev.ringway.gpu;
    exports dev.ringway.internal.text to
            dev.ringway.cli,
            dev.ringway.gpu,
            dev.ringway.mpi,
            dev.ringway.natives,
            dev.ringway.ncclnet,
            dev.ringway.ofi,
            dev.ringway.ucc;
    exports dev.ringway.internal.transport to
            dev.ringway.ofi;

    uses dev.ringway.internal.transport.TransportProvider;
    uses dev.ringway.spi.BackendProvider;
}
