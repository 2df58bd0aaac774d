/** The MPI back end, which {@code RINGWAY_BACKEND=mpi} selects. It has no API of its own. */
module dev.ringway.mpi {
    requires static org.jspecify;
    requires dev.ringway;
    requires dev.ringway.natives;

    provides dev.ringway.spi.BackendProvider with
            dev.ringway.mpi.MpiProvider;
    provides dev.ringway.internal.spi.InfoProvider with
            dev.ringway.mpi.MpiProvider;
}
