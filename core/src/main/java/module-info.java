/** Collective communication for the JVM. Start at {@link dev.ringway.Group}. */
module dev.ringway {
    requires static jdk.incubator.vector;
    requires static jdk.jfr;
    requires static org.jspecify;

    exports dev.ringway;
    exports dev.ringway.spi;

    // These four are shared among Ringway's own modules, which are released together. No promise covers them.
    exports dev.ringway.internal.bootstrap to
            dev.ringway.cli,
            dev.ringway.gpu,
            dev.ringway.torch;
    exports dev.ringway.internal.memory to
            dev.ringway.cli,
            dev.ringway.gpu,
            dev.ringway.natives,
            dev.ringway.ofi;
    exports dev.ringway.internal.spi to
            dev.ringway.cli,
            dev.ringway.gpu,
            dev.ringway.mpi,
            dev.ringway.natives,
            dev.ringway.ncclnet,
            dev.ringway.ofi,
            dev.ringway.torch,
            dev.ringway.ucc;
    exports dev.ringway.internal.support to
            dev.ringway.cli,
            dev.ringway.gpu,
            dev.ringway.mpi,
            dev.ringway.natives,
            dev.ringway.ncclnet,
            dev.ringway.ofi,
            dev.ringway.torch,
            dev.ringway.ucc;

    uses dev.ringway.internal.spi.TransportProvider;
    uses dev.ringway.spi.BackendProvider;
}
