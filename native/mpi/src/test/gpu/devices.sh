#!/usr/bin/env bash
# The conformance suite on host and device buffers, through the MPI whose mpiexec is on the PATH.
export RINGWAY_BACKEND=mpi OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
mpiexec -n 2 --bind-to none java --enable-native-access=ALL-UNNAMED -cp "native/mpi/target/test-classes:test-lib/*:.build/lib/*" \
  dev.ringway.natives.contract.ContractRanks conformance devices
