// The yardstick of AllReduce.java: the same calls and the same timing, from C, on an ordinary NCCL communicator.
// usage: RANK=r WORLD_SIZE=n allreduce BYTES CALLS FILE, where rank 0 leaves NCCL's id in FILE, which must not exist.
#include <cuda_runtime.h>
#include <nccl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define CHECK(call) \
  if ((call) != 0) return fprintf(stderr, "%s failed\n", #call), 1

enum { WARM_UPS = 6, BATCHES = 9 };

static double micros(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

static int ascending(const void *a, const void *b) { return (*(double *)a > *(double *)b) - (*(double *)a < *(double *)b); }

static int share(ncclUniqueId *id, int rank, const char *path) {
  if (rank == 0) {
    FILE *file = fopen(path, "w");
    return ncclGetUniqueId(id) || !file || fwrite(id, sizeof *id, 1, file) != 1 || fclose(file);
  }
  for (int tries = 0; tries < 3000; tries++, usleep(10000)) {
    FILE *file = fopen(path, "r");
    size_t read = file ? fread(id, sizeof *id, 1, file) : 0;
    if (file) fclose(file);
    if (read == 1) return 0;
  }
  return 1;
}

int main(int argc, char **argv) {
  CHECK(argc != 4 || !getenv("RANK") || !getenv("WORLD_SIZE"));
  int rank = atoi(getenv("RANK")), size = atoi(getenv("WORLD_SIZE")), devices;
  long bytes = atol(argv[1]), calls = atol(argv[2]);
  ncclUniqueId id;
  ncclComm_t comm;
  cudaStream_t stream;
  void *in, *out;
  CHECK(cudaGetDeviceCount(&devices));
  CHECK(cudaSetDevice(rank % devices));
  CHECK(share(&id, rank, argv[3]));
  CHECK(ncclCommInitRank(&comm, size, id, rank));
  CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  CHECK(cudaMalloc(&in, bytes) || cudaMalloc(&out, bytes) || cudaMemset(in, 0, bytes) || cudaDeviceSynchronize());
  double times[BATCHES], held[BATCHES];
  for (int batch = -WARM_UPS; batch < BATCHES; batch++) {
    double start = micros();
    for (long call = 0; call < calls; call++) {
      CHECK(ncclAllReduce(in, out, bytes / sizeof(float), ncclFloat32, ncclSum, comm, stream));
    }
    held[batch < 0 ? 0 : batch] = (micros() - start) / calls;
    CHECK(cudaStreamSynchronize(stream));
    times[batch < 0 ? 0 : batch] = (micros() - start) / calls;
  }
  qsort(times, BATCHES, sizeof *times, ascending);
  qsort(held, BATCHES, sizeof *held, ascending);
  if (rank == 0) printf("%.3f us, held %.3f\n", times[BATCHES / 2], held[BATCHES / 2]);
  return ncclCommDestroy(comm);
}
