// The calls of the double that make, query, suspend and end a communicator.
#pragma once
#include "communicator.h"

enum { BLOCKING = 4, MIN_CTAS = 6, MAX_CTAS = 7, SPLIT_SHARE = 10 };

// The real search of a topology can take this much stack.
static void searchTopology() {
  volatile char stack[4 << 20];
  for (size_t at = sizeof stack; at > 0; at -= 4096) stack[at - 1] = 1;
}

// A child takes its parent's config if it has none, and an abort of the parent ends its set-up.
static int create(Comm **result, int size, Id id, int rank, const int *config, Comm *parent) {
  if ((config ? config[2] != (int)0xcafebeef : !parent) || currentDevice() < 0) return INVALID_ARGUMENT;
  bool blocking = config ? config[BLOCKING] != 0 : parent->blocking;
  if (!blocking && version() < 22703) return INTERNAL_ERROR;
  if (config && setting("DOUBLE_SHOW_CONFIG", 0)) {
    fprintf(stderr, "CTAs %d to %d on %s\n", config[MIN_CTAS], config[MAX_CTAS], ((char **)config)[4]);
  }
  if (config && blocking) searchTopology();
  while (setting("DOUBLE_STUCK_RANK", -1) == rank) sleep(1);
  size_t bytes = sizeof(Slot) * size * size;
  int file = open(id.path, O_RDWR | O_CREAT, 0600);
  if (file < 0 || ftruncate(file, bytes)) return SYSTEM_ERROR;
  Slot *slots = (Slot *)mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  close(file);
  Comm *comm = *result = new Comm{id, rank, size, currentDevice(), blocking, config && config[SPLIT_SHARE] == 1, slots};
  comm->aborted = parent && parent->shares ? parent->aborted : new std::atomic<bool>;
  for (int peer = 0; peer < size; peer++) comm->to(peer).joined = true;
  if (!blocking) return comm->deferred = [] {}, comm->pollsToGo = 2, IN_PROGRESS;
  for (int peer = 0; peer < size; peer++) {
    if (!await(*(parent ? parent : comm)->aborted, [=] { return comm->from(peer).joined.load(); })) return INTERNAL_ERROR;
  }
  return OK;
}

static Id childId(Comm *parent, int color) {
  Id id = {};
  (parent->id.path + ("." + std::to_string(parent->children++) + "-" + std::to_string(color))).copy(id.path, sizeof id.path - 1);
  return id;
}

extern "C" {
int ncclGetUniqueId(Id *id) {
  return snprintf(id->path, sizeof id->path, "%s/nccl-%x", getenv("DOUBLE_FOLDER"), std::random_device()()), OK;
}

int ncclCommInitRankConfig(Comm **result, int size, Id id, int rank, const int *config) {
  return create(result, size, id, rank, config, nullptr);
}

int ncclCommInitRankScalable(Comm **result, int size, int rank, int count, Id *ids, const int *config) {
  return create(result, size, ids[count - 1], rank, config, nullptr);
}

// The key must be the new rank, as Ringway's is.
int ncclCommSplit(Comm *comm, int color, int key, Comm **result, const int *config) {
  std::vector<int> colors = gatherOnHost(comm, color);
  if (colors.empty()) return INTERNAL_ERROR;
  return create(result, std::ranges::count(colors, color), childId(comm, color), key, config, comm);
}

int ncclCommShrink(Comm *comm, int *lost, int count, Comm **result, const int *config, int) {
  if (comm->freed) abort();
  if (comm->state != OK) return comm->state;
  if (count < 1 || comm->finished < comm->issued || std::count(lost, lost + count, comm->rank)) return INVALID_ARGUMENT;
  int rank = comm->rank - std::count_if(lost, lost + count, [=](int other) { return other < comm->rank; });
  return create(result, comm->size - count, childId(comm, -1), rank, config, comm);
}

int ncclCommGetUniqueId(Comm *comm, Id *id) { return *id = childId(comm, -2), comm->children--, OK; }

int ncclCommGrow(Comm *comm, int size, const Id *id, int rank, Comm **result, const int *config) {
  if (!comm) return id && rank >= 0 ? create(result, size, *id, rank, config, nullptr) : INVALID_ARGUMENT;
  if (comm->freed) abort();
  if (rank != -1 || size <= comm->size || comm->revoked) return INVALID_ARGUMENT;
  return create(result, size, childId(comm, -2), comm->rank, config, nullptr);
}

int ncclCommCount(Comm *comm, int *size) { return *size = comm->size, OK; }
int ncclCommUserRank(Comm *comm, int *rank) { return *rank = comm->rank, OK; }
int ncclCommCuDevice(Comm *comm, int *device) { return *device = comm->device, OK; }

int ncclCommGetAsyncError(Comm *comm, int *state) {
  if (comm->freed) abort();
  if (comm->deferred && --comm->pollsToGo == 0) std::exchange(comm->deferred, nullptr)();
  return *state = comm->deferred ? IN_PROGRESS : comm->state.load(), OK;
}

int ncclCommSuspend(Comm *comm, int flags) {
  return flags != 1 || gatherOnHost(comm, 0).empty() || std::exchange(comm->suspended, true) ? INVALID_USAGE : OK;
}
int ncclCommResume(Comm *comm) {
  return gatherOnHost(comm, 0).empty() || !std::exchange(comm->suspended, false) ? INVALID_USAGE : OK;
}
int ncclCommMemStats(Comm *comm, int which, uint64_t *value) { return *value = which == 1 ? comm->suspended : 1 << 20 >> which, OK; }

int ncclCommRevoke(Comm *comm, int) {
  if (comm->freed) abort();
  if (comm->revoked.exchange(true)) return INVALID_ARGUMENT;
  *comm->aborted = true;
  if (!comm->blocking) return IN_PROGRESS;
  // Over sockets the library sees that a peer has gone, and keeps that error for good.
  if (getenv("NCCL_HOSTID")) comm->state = SYSTEM_ERROR;
  do usleep(50000);
  while (comm->finished < comm->issued);
  return *comm->aborted = false, OK;
}

int ncclCommAbort(Comm *comm) {
  if (comm->freed.exchange(true)) abort();
  return *comm->aborted = true, OK;
}

int ncclCommDestroy(Comm *comm) {
  while (comm->finished < comm->issued) usleep(20);
  for (int peer = 0; peer < comm->size; peer++) comm->to(peer).destroying = true;
  for (int peer = 0; peer < comm->size && version() >= 23100 && !getenv("NCCL_HOSTID"); peer++) {
    while (!comm->from(peer).destroying) usleep(1000);
  }
  if (comm->freed.exchange(true)) abort();
  return OK;
}
}
