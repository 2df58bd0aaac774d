/** Finds and loads native libraries for Ringway's own modules, which are released together. No promise covers it. */
module dev.ringway.natives {
    requires static org.jspecify;
    requires dev.ringway;

    exports dev.ringway.natives to
            dev.ringway.arrays,
            dev.ringway.gpu,
            dev.ringway.mpi,
            dev.ringway.ncclnet,
            dev.ringway.ofi,
            dev.ringway.ucc;
    exports dev.ringway.natives.backend to
            dev.ringway.mpi,
            dev.ringway.ucc;
}
