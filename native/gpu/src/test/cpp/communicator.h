// A communicator of the double, and how its calls reach a stream.
#pragma once
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <map>
#include <random>
#include <string>
#include <utility>

#include "stream.h"

enum { OK = 0, SYSTEM_ERROR = 2, INTERNAL_ERROR = 3, INVALID_ARGUMENT = 4, INVALID_USAGE = 5, IN_PROGRESS = 7 };

constexpr size_t WIDTHS[] = {1, 1, 4, 4, 8, 8, 2, 4, 8, 2};

static int version() { return setting("DOUBLE_VERSION", 23203); }

struct Id {
  char path[128];
};

// The start of each structure that has a version.
struct Header {
  size_t size;
  unsigned magic, version;
};

// What one rank tells another, in shared memory.
struct Slot {
  std::atomic<bool> joined, connected, destroying;
  std::atomic<size_t> filled;
  char bytes[256 << 10];
};

struct Factor {
  const void *onDevice;
  uint64_t bits;
};

// The communicator is never freed, so that a use after its end is an error and not a crash.
struct Comm {
  Id id;
  int rank, size, device;
  bool blocking, shares;
  Slot *slots;
  std::atomic<bool> *aborted;
  std::atomic<bool> revoked{false}, freed{false};
  std::atomic<long> issued{0}, finished{0};
  std::atomic<int> state{OK};
  int children = 0, pollsToGo = 0;
  bool suspended = false, canPut = false;
  Job deferred;
  std::map<int, Factor> factors;

  Slot &to(int peer) { return slots[rank * size + peer]; }
  Slot &from(int peer) { return slots[peer * size + rank]; }
};

struct Transfer {
  bool sends;
  int peer;
  char *address;
  size_t bytes;
};

// One call: what it does before its transfers, those, and what it does after them.
struct Step {
  std::vector<Transfer> transfers;
  Job before, after;
  bool connects = false;
};

static thread_local int depth;
static thread_local std::vector<Step> steps;
static thread_local Comm *groupComm;
static thread_local void *groupStream;

// Waits for a condition, and returns false if a flag is raised first.
template <class Condition>
static bool await(const std::atomic<bool> &aborted, Condition condition) {
  while (!condition()) {
    if (aborted) return false;
    usleep(200);
  }
  return true;
}

static bool exchange(Comm *comm, std::vector<Transfer> transfers) {
  for (int idle = 0; !transfers.empty() && !*comm->aborted; idle++) {
    std::vector<bool> busy(2 * comm->size);
    for (Transfer &transfer : transfers) {
      if (busy[2 * transfer.peer + transfer.sends]) continue;
      busy[2 * transfer.peer + transfer.sends] = true;
      Slot &slot = transfer.sends ? comm->to(transfer.peer) : comm->from(transfer.peer);
      if (transfer.sends != (slot.filled == 0) || transfer.bytes == 0) continue;
      size_t bytes = std::min(transfer.bytes, transfer.sends ? sizeof slot.bytes : slot.filled.load());
      memcpy(transfer.sends ? slot.bytes : transfer.address, transfer.sends ? transfer.address : slot.bytes, bytes);
      slot.filled = transfer.sends ? bytes : 0;
      transfer.address += bytes, transfer.bytes -= bytes, idle = 0;
    }
    std::erase_if(transfers, [](const Transfer &transfer) { return transfer.bytes == 0; });
    if (idle > 0) usleep(std::min(idle, 1000));
  }
  return transfers.empty();
}

// Returns every rank's value, or nothing after an abort. The caller waits, and the streams must be idle.
template <class T>
static std::vector<T> gatherOnHost(Comm *comm, T own) {
  std::vector<T> all(comm->size);
  std::vector<Transfer> transfers;
  for (int peer = 0; peer < comm->size; peer++) {
    transfers.push_back({true, peer, (char *)&own, sizeof own});
    transfers.push_back({false, peer, (char *)&all[peer], sizeof own});
  }
  return exchange(comm, transfers) ? all : std::vector<T>();
}

// The first message between two ranks holds each caller until the other has made one too.
static bool connect(Comm *comm, const std::vector<Step> &all) {
  std::vector<int> peers;
  for (const Step &step : all) {
    if (step.connects) peers.push_back(step.transfers[0].peer), comm->to(peers.back()).connected = true;
  }
  return await(*comm->aborted, [&] { return std::ranges::all_of(peers, [=](int peer) { return comm->from(peer).connected.load(); }); });
}

// A communicator that does not block launches only while ncclCommGetAsyncError is polled.
static int launch() {
  Comm *comm = groupComm;
  std::vector<Step> all = std::exchange(steps, {});
  if (all.empty()) return OK;
  if (comm->blocking && !connect(comm, all)) return INTERNAL_ERROR;
  if (comm->freed && version() >= 22807) abort();
  if (setting("DOUBLE_SHOW_CALLS", 0)) fprintf(stderr, "a launch of %zu calls\n", all.size());
  Job run = [comm, all] {
    std::vector<Transfer> transfers;
    for (const Step &step : all) {
      if (step.before) step.before();
      transfers.insert(transfers.end(), step.transfers.begin(), step.transfers.end());
    }
    if (!exchange(comm, transfers)) return;
    for (const Step &step : all) {
      if (step.after) step.after();
    }
  };
  Stream *stream = streamOf(groupStream);
  // Calls of one communicator run in the order of their issue, whatever their streams.
  Job ordered = stream->capture ? run : [comm, run, turn = comm->issued++] {
    while (comm->finished < turn) usleep(20);
    run();
    comm->finished++;
  };
  if (comm->blocking || comm->size == 1) return stream->push(ordered), OK;
  comm->deferred = [=] { stream->push(ordered); };
  comm->pollsToGo = 2;
  return IN_PROGRESS;
}

static int issue(Comm *comm, void *stream, Step step) {
  if (comm->suspended) abort();
  if (comm->freed || comm->revoked || comm->deferred || currentDevice() != comm->device) return INVALID_USAGE;
  if (setting("DOUBLE_FAILING_RANK", -1) == comm->rank) return comm->state = SYSTEM_ERROR;
  steps.push_back(step);
  groupComm = comm, groupStream = stream;
  return depth > 0 ? OK : launch();
}
