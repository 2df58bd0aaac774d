/*
 * The yardstick of bench/jobs/PutSignal.java, which has the method. It prints CSV: bytes,microseconds.
 *
 *   put_signal OP BYTES[,BYTES...]      OP is ignored
 *
 * A rank puts the data and flushes, and then puts a flag and flushes. The other polls the flag in its own memory.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BATCHES = 9, FLAG_BYTES = 64, MAX_BYTES = 1 << 20 };
static const double BATCH_SECONDS = 0.02;
static int rank;
static long sent, received;
static char data[MAX_BYTES];
static volatile long *flag;
static MPI_Win window;

static void put_and_signal(int bytes) {
  sent++;
  MPI_Put(data, bytes, MPI_BYTE, 1 - rank, FLAG_BYTES, bytes, MPI_BYTE, window);
  MPI_Win_flush(1 - rank, window);
  MPI_Put(&sent, 1, MPI_LONG, 1 - rank, 0, 1, MPI_LONG, window);
  MPI_Win_flush(1 - rank, window);
}

static double batch(int bytes, int trips) {
  MPI_Barrier(MPI_COMM_WORLD);
  double seconds = -MPI_Wtime();
  for (int trip = 0; trip < trips; trip++) {
    if (rank == 0) put_and_signal(bytes);
    for (received++; *flag < received;) MPI_Win_sync(window);
    if (rank == 1) put_and_signal(bytes);
  }
  seconds += MPI_Wtime();
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return seconds / trips;
}

static int ascending(const void *a, const void *b) { return (*(double *)a > *(double *)b) - (*(double *)a < *(double *)b); }

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Win_allocate(FLAG_BYTES + MAX_BYTES, 1, MPI_INFO_NULL, MPI_COMM_WORLD, (void *)&flag, &window);
  *flag = 0;
  memset(data, 1, sizeof data);
  MPI_Win_lock_all(0, window);
  for (char *size = strtok(argv[2], ","); size; size = strtok(NULL, ",")) {
    const int bytes = atoi(size), trips = 1 + BATCH_SECONDS / batch(bytes, 200);
    double seconds[BATCHES];
    for (int i = 0; i < BATCHES; i++) seconds[i] = batch(bytes, trips);
    qsort(seconds, BATCHES, sizeof *seconds, ascending);
    if (rank == 0) printf("%d,%.4f\n", bytes, seconds[BATCHES / 2] * 1e6 / 2);
  }
  MPI_Win_unlock_all(window);
  MPI_Win_free(&window);
  return MPI_Finalize();
}
