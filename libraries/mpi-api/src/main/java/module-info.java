/** The package {@code mpi}, for programs written for Open MPI's Java bindings or MPJ Express. */
module dev.ringway.mpiapi {
    requires static org.jspecify;
    requires dev.ringway;

    exports mpi;
    exports mpjbuf;
}
