/*
 * The yardstick of Overhead.java: float32 allreduce called from C, in the same processes and the same library.
 * Built with -DWITH_UCC or -DWITH_MPI.
 */
#include <stdio.h>
#include <stdlib.h>

typedef void allgather_fn(void *in, void *out, size_t bytes);

#ifdef WITH_MPI
#include <mpi.h>

static MPI_Comm comm;

void peer_open(int rank, int size, allgather_fn *allgather) { MPI_Comm_dup(MPI_COMM_WORLD, &comm); }

void peer_blocking(float *in, float *out, long count, long calls) {
  while (calls--) MPI_Allreduce(in, out, count, MPI_FLOAT, MPI_SUM, comm);
}

void peer_polled(float *in, float *out, long count, long calls) {
  while (calls--) {
    MPI_Request request;
    MPI_Iallreduce(in, out, count, MPI_FLOAT, MPI_SUM, comm, &request);
    for (int done = 0; !done;) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  }
}

void peer_close(void) { MPI_Comm_free(&comm); }
#endif

#ifdef WITH_UCC
#include <ucc/api/ucc.h>

static ucc_lib_h lib;
static ucc_context_h context;
static ucc_team_h team;

static ucc_status_t check(ucc_status_t status) {
  if (status < 0) {
    fprintf(stderr, "UCC: %s\n", ucc_status_string(status));
    exit(1);
  }
  return status;
}

static ucc_status_t exchange(void *in, void *out, size_t bytes, void *allgather, void **request) {
  ((allgather_fn *)allgather)(in, out, bytes);
  *request = allgather;
  return UCC_OK;
}

static ucc_status_t ended(void *request) { return UCC_OK; }

void peer_open(int rank, int size, allgather_fn *allgather) {
  const ucc_oob_coll_t oob = {exchange, ended, ended, allgather, size, rank};
  const ucc_lib_params_t single = {.mask = UCC_LIB_PARAM_FIELD_THREAD_MODE, .thread_mode = UCC_THREAD_SINGLE};
  const ucc_context_params_t joined = {.mask = UCC_CONTEXT_PARAM_FIELD_OOB, .oob = oob};
  const ucc_team_params_t all = {.mask = UCC_TEAM_PARAM_FIELD_OOB, .oob = oob};
  ucc_lib_config_h lib_config;
  ucc_context_config_h context_config;
  check(ucc_lib_config_read(NULL, NULL, &lib_config));
  check(ucc_init(&single, lib_config, &lib));
  check(ucc_context_config_read(lib, NULL, &context_config));
  check(ucc_context_create(lib, &joined, context_config, &context));
  check(ucc_team_create_post(&context, 1, &all, &team));
  while (check(ucc_team_create_test(team)) != UCC_OK) ucc_context_progress(context);
  ucc_context_config_release(context_config);
  ucc_lib_config_release(lib_config);
}

void peer_polled(float *in, float *out, long count, long calls) {
  ucc_coll_args_t args = {.coll_type = UCC_COLL_TYPE_ALLREDUCE,
                          .src.info = {in, count, UCC_DT_FLOAT32, UCC_MEMORY_TYPE_HOST},
                          .dst.info = {out, count, UCC_DT_FLOAT32, UCC_MEMORY_TYPE_HOST},
                          .op = UCC_OP_SUM};
  while (calls--) {
    ucc_coll_req_h request;
    check(ucc_collective_init(&args, &request, team));
    check(ucc_collective_post(request));
    while (check(ucc_collective_test(request)) != UCC_OK) ucc_context_progress(context);
    ucc_collective_finalize(request);
  }
}

void peer_close(void) {
  while (check(ucc_team_destroy(team)) != UCC_OK) ucc_context_progress(context);
  ucc_context_destroy(context);
  ucc_finalize(lib);
}
#endif
