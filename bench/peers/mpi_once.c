/* The shortest job: one allreduce. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
  float value = 1;
  MPI_Init(&argc, &argv);
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
  printf("%g\n", value);
  return MPI_Finalize();
}
