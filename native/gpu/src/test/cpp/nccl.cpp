// A double of NCCL and RCCL, whose ranks may be threads or processes. They meet in a file under DOUBLE_FOLDER.
//
// Like the real library it trusts its callers: calls that differ hang or give wrong data, a lost rank leaves the others
// waiting on their streams until they abort, and a call reaches its stream only while ncclCommGetAsyncError is polled.
// The build with RCCL defined has RCCL's extra calls. The other lacks gather, scatter and all-to-all, as NCCL 2.27 does.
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

enum { OK = 0, SYSTEM_ERROR = 2, INVALID_ARGUMENT = 4, INVALID_USAGE = 5, IN_PROGRESS = 7 };
enum { SUM, PRODUCT, MAX, MIN, AVERAGE, FIRST_SCALED };

constexpr size_t WIDTHS[] = {1, 1, 4, 4, 8, 8, 2, 4, 8, 2};

struct Id {
  char path[128];
};

struct Slot {
  std::atomic<size_t> filled;
  char bytes[256 << 10];
};

// The communicator is never freed, so that a use after its end is an error and not a crash.
struct Comm {
  Id id;
  int rank, size, device;
  bool blocking;
  Slot *slots;
  std::atomic<bool> ended{false};
  std::atomic<long> finished{0};
  long issued = 0;
  int splits = 0, pollsToGo = 0, state = OK;
  Job deferred;
  std::map<int, uint64_t> factors;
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
};

static thread_local int depth;
static thread_local std::vector<Step> steps;
static thread_local Comm *groupComm;
static thread_local void *groupStream;

static void exchange(Comm *comm, std::vector<Transfer> transfers) {
  for (int idle = 0; !transfers.empty() && !comm->ended; idle++) {
    std::vector<bool> busy(2 * comm->size);
    for (Transfer &transfer : transfers) {
      if (busy[2 * transfer.peer + transfer.sends]) continue;
      busy[2 * transfer.peer + transfer.sends] = true;
      Slot &slot = comm->slots[transfer.sends ? comm->rank * comm->size + transfer.peer : transfer.peer * comm->size + comm->rank];
      if (transfer.sends != (slot.filled == 0) || transfer.bytes == 0) continue;
      size_t bytes = std::min(transfer.bytes, transfer.sends ? sizeof slot.bytes : slot.filled.load());
      memcpy(transfer.sends ? slot.bytes : transfer.address, transfer.sends ? transfer.address : slot.bytes, bytes);
      slot.filled = transfer.sends ? bytes : 0;
      transfer.address += bytes, transfer.bytes -= bytes, idle = 0;
    }
    std::erase_if(transfers, [](const Transfer &transfer) { return transfer.bytes == 0; });
    if (idle > 0) usleep(std::min(idle, 1000));
  }
}

static int launch() {
  Comm *comm = groupComm;
  if (steps.empty()) return OK;
  Job run = [comm, all = std::move(steps)] {
    std::vector<Transfer> transfers;
    for (const Step &step : all) {
      if (step.before) step.before();
      transfers.insert(transfers.end(), step.transfers.begin(), step.transfers.end());
    }
    exchange(comm, transfers);
    for (const Step &step : all) {
      if (step.after && !comm->ended) step.after();
    }
  };
  steps.clear();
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
  if (comm->ended || comm->deferred || currentDevice() != comm->device) return INVALID_USAGE;
  if (setting("DOUBLE_FAILING_RANK", -1) == comm->rank) return comm->state = SYSTEM_ERROR;
  steps.push_back(step);
  groupComm = comm, groupStream = stream;
  return depth > 0 ? OK : launch();
}

struct Brain {
  uint16_t bits;
  Brain(float value) : bits((std::bit_cast<uint32_t>(value) + 0x7FFF + (std::bit_cast<uint32_t>(value) >> 16 & 1)) >> 16) {}
  operator float() const { return std::bit_cast<float>((uint32_t)bits << 16); }
};

// Calls an action with a null pointer to the element type, and a zero of the type that arithmetic is done in.
template <class Action>
static void withType(int type, Action action) {
  switch (type) {
    case 0: return action((int8_t *)0, 0ul);
    case 1: return action((uint8_t *)0, 0ul);
    case 2: return action((int32_t *)0, 0ul);
    case 3: return action((uint32_t *)0, 0ul);
    case 4: return action((int64_t *)0, 0ul);
    case 5: return action((uint64_t *)0, 0ul);
    case 6: return action((_Float16 *)0, 0.f);
    case 7: return action((float *)0, 0.f);
    case 8: return action((double *)0, 0.);
    case 9: return action((Brain *)0, 0.f);
  }
}

// Combines elements with others, which a stride of 0 makes a scalar.
static void combine(int type, int op, void *target, const void *source, size_t stride, size_t count) {
  withType(type, [&]<class T, class W>(T *, W) {
    for (size_t i = 0; i < count; i++) {
      T &a = ((T *)target)[i], b = ((const T *)source)[i * stride];
      a = op == PRODUCT ? T(W(a) * W(b)) : op == MAX ? (b > a ? b : a) : op == MIN ? (b < a ? b : a) : T(W(a) + W(b));
    }
  });
}

// Reduces to one rank, or to all for a root of -1, the stretch that starts `stride` elements further on for each rank.
static int reduce(const char *in, char *out, size_t count, int type, int op, int root, size_t stride, const void *bias,
                  Comm *comm, void *stream) {
  if (type < 0 || type > 9 || (op >= FIRST_SCALED && !comm->factors.count(op))) return INVALID_ARGUMENT;
  size_t bytes = count * WIDTHS[type], ownCount = stride ? count * comm->size : count;
  bool gets = root < 0 || root == comm->rank;
  auto own = std::make_shared<std::vector<char>>(ownCount * WIDTHS[type]);
  auto all = std::make_shared<std::vector<char>>(gets ? bytes * comm->size : 0);
  Step step;
  step.before = [=, factor = op >= FIRST_SCALED ? comm->factors[op] : 0] {
    std::copy_n(in, own->size(), own->data());
    if (op >= FIRST_SCALED) combine(type, PRODUCT, own->data(), &factor, 0, ownCount);
  };
  for (int peer = 0; peer < comm->size; peer++) {
    if (root < 0 || root == peer) step.transfers.push_back({true, peer, own->data() + peer * stride * WIDTHS[type], bytes});
    if (gets) step.transfers.push_back({false, peer, all->data() + peer * bytes, bytes});
  }
  if (gets) step.after = [=] {
    std::copy_n(all->data(), bytes, out);
    for (int peer = 1; peer < comm->size; peer++) combine(type, op, out, all->data() + peer * bytes, 1, count);
    withType(op == AVERAGE ? type : -1, [&]<class T, class W>(T *, W) {
      for (size_t i = 0; i < count; i++) ((T *)out)[i] = T(((T *)out)[i] / comm->size);
    });
    if (bias) combine(type, op, out, bias, 1, count);
  };
  return issue(comm, stream, step);
}

// Has each rank send to each other what `sent` gives, and receive what `received` gives: an address and a length.
template <class Sent, class Received>
static int move(Comm *comm, void *stream, Sent sent, Received received) {
  Step step;
  for (int peer = 0; peer < comm->size; peer++) {
    step.transfers.push_back({true, peer, sent(peer).first, sent(peer).second});
    step.transfers.push_back({false, peer, received(peer).first, received(peer).second});
  }
  return issue(comm, stream, step);
}

using Span = std::pair<char *, size_t>;

extern "C" {
int ncclGetVersion(int *version) { return *version = setting("DOUBLE_VERSION", 22700), OK; }
const char *ncclGetErrorString(int result) { return result == SYSTEM_ERROR ? "unhandled system error" : "invalid usage"; }
const char *ncclGetLastError(Comm *) { return "as the double was told"; }

int ncclGetUniqueId(Id *id) {
  return snprintf(id->path, sizeof id->path, "%s/nccl-%x", getenv("DOUBLE_FOLDER"), std::random_device()()), OK;
}

int ncclCommInitRankConfig(Comm **result, int size, Id id, int rank, const int *config) {
  if (config[2] != (int)0xcafebeef || currentDevice() < 0) return INVALID_ARGUMENT;
  if (setting("DOUBLE_SHOW_CONFIG", 0)) fprintf(stderr, "CTAs %d to %d on %s\n", config[6], config[7], ((char **)config)[4]);
  size_t bytes = sizeof(Slot) * size * size;
  int file = open(id.path, O_RDWR | O_CREAT, 0600);
  if (file < 0 || ftruncate(file, bytes)) return SYSTEM_ERROR;
  Slot *slots = (Slot *)mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  close(file);
  *result = new Comm{id, rank, size, currentDevice(), config[4] != 0, slots};
  return (*result)->blocking ? OK : ((*result)->deferred = [] {}, (*result)->pollsToGo = 2, IN_PROGRESS);
}

// The key must be the new rank, as Ringway's is.
int ncclCommSplit(Comm *comm, int color, int key, Comm **result, const int *config) {
  std::vector<int> colors(comm->size);
  std::vector<Transfer> transfers;
  for (int peer = 0; peer < comm->size; peer++) {
    transfers.push_back({true, peer, (char *)&color, sizeof color});
    transfers.push_back({false, peer, (char *)&colors[peer], sizeof color});
  }
  exchange(comm, transfers);
  Id id = {};
  (comm->id.path + ("." + std::to_string(comm->splits++) + "-" + std::to_string(color))).copy(id.path, sizeof id.path - 1);
  return ncclCommInitRankConfig(result, std::count(colors.begin(), colors.end(), color), id, key, config);
}

int ncclCommGetAsyncError(Comm *comm, int *state) {
  if (comm->ended) abort();
  if (comm->deferred && --comm->pollsToGo == 0) std::exchange(comm->deferred, nullptr)();
  return *state = comm->deferred ? IN_PROGRESS : comm->state, OK;
}

int ncclCommAbort(Comm *comm) {
  if (comm->ended.exchange(true)) abort();
  unlink(comm->id.path);
  return OK;
}

int ncclCommDestroy(Comm *comm) {
  while (comm->finished < comm->issued) usleep(20);
  if (comm->ended.exchange(true)) abort();
  return OK;
}

int ncclGroupStart() { return depth++, OK; }
int ncclGroupEnd() { return depth == 0 ? INVALID_USAGE : --depth > 0 ? OK : launch(); }

int ncclRedOpCreatePreMulSum(int *op, void *factor, int type, int residence, Comm *comm) {
  *op = comm->factors.empty() ? FIRST_SCALED : comm->factors.rbegin()->first + 1;
  return memcpy(&comm->factors[*op], factor, WIDTHS[type]), residence == 1 ? OK : INVALID_ARGUMENT;
}
int ncclRedOpDestroy(int op, Comm *comm) { return comm->factors.erase(op) ? OK : INVALID_ARGUMENT; }

int ncclAllReduce(char *in, char *out, size_t count, int type, int op, Comm *comm, void *stream) {
  return reduce(in, out, count, type, op, -1, 0, nullptr, comm, stream);
}
int ncclReduce(char *in, char *out, size_t count, int type, int op, int root, Comm *comm, void *stream) {
  return reduce(in, out, count, type, op, root, 0, nullptr, comm, stream);
}
int ncclReduceScatter(char *in, char *out, size_t count, int type, int op, Comm *comm, void *stream) {
  return reduce(in, out, count, type, op, -1, count, nullptr, comm, stream);
}
int ncclBroadcast(char *in, char *out, size_t count, int type, int root, Comm *comm, void *stream) {
  size_t bytes = count * WIDTHS[type];
  return move(comm, stream, [=](int) { return Span(in, comm->rank == root ? bytes : 0); },
              [=](int peer) { return Span(out, peer == root ? bytes : 0); });
}
int ncclAllGather(char *in, char *out, size_t count, int type, Comm *comm, void *stream) {
  size_t bytes = count * WIDTHS[type];
  return move(comm, stream, [=](int) { return Span(in, bytes); }, [=](int peer) { return Span(out + peer * bytes, bytes); });
}
int ncclSend(char *data, size_t count, int type, int peer, Comm *comm, void *stream) {
  return issue(comm, stream, {{{true, peer, data, count * WIDTHS[type]}}});
}
int ncclRecv(char *data, size_t count, int type, int peer, Comm *comm, void *stream) {
  return issue(comm, stream, {{{false, peer, data, count * WIDTHS[type]}}});
}

int cuMemAlloc_v2(char **, size_t), cuMemFree_v2(char *);
int ncclMemAlloc(char **address, size_t bytes) { return cuMemAlloc_v2(address, bytes); }
int ncclMemFree(char *address) { return cuMemFree_v2(address); }
int ncclCommRegister(Comm *, void *address, size_t, void **handle) { return *handle = address, OK; }
int ncclCommDeregister(Comm *comm, void *) { return comm->ended ? abort(), 0 : OK; }
int ncclCommWindowDeregister(Comm *comm, void *window) { return ncclCommDeregister(comm, window); }
int ncclCommWindowRegister(Comm *comm, void *address, size_t, void **window, int) {
  comm->deferred = [=] { *window = address; };
  return comm->pollsToGo = 2, IN_PROGRESS;
}

#ifdef RCCL
int ncclAllReduceWithBias(char *in, char *out, size_t count, int type, int op, Comm *comm, void *stream, void *bias) {
  return bias && comm->size > 1 ? reduce(in, out, count, type, op, -1, 0, bias, comm, stream) : INVALID_ARGUMENT;
}
int ncclAllToAllv(char *in, size_t *inCounts, size_t *inOffsets, char *out, size_t *outCounts, size_t *outOffsets,
                  int type, Comm *comm, void *stream) {
  return move(comm, stream, [=](int peer) { return Span(in + inOffsets[peer] * WIDTHS[type], inCounts[peer] * WIDTHS[type]); },
              [=](int peer) { return Span(out + outOffsets[peer] * WIDTHS[type], outCounts[peer] * WIDTHS[type]); });
}
int ncclAllToAll(char *in, char *out, size_t count, int type, Comm *comm, void *stream) {
  size_t bytes = count * WIDTHS[type];
  if (in == out && bytes > 0) return INVALID_ARGUMENT;
  return move(comm, stream, [=](int peer) { return Span(in + peer * bytes, bytes); },
              [=](int peer) { return Span(out + peer * bytes, bytes); });
}
int ncclGather(char *in, char *out, size_t count, int type, int root, Comm *comm, void *stream) {
  size_t bytes = count * WIDTHS[type];
  return move(comm, stream, [=](int peer) { return Span(in, peer == root ? bytes : 0); },
              [=](int peer) { return Span(out + peer * bytes, comm->rank == root ? bytes : 0); });
}
int ncclScatter(char *in, char *out, size_t count, int type, int root, Comm *comm, void *stream) {
  size_t bytes = count * WIDTHS[type];
  return move(comm, stream, [=](int peer) { return Span(in + peer * bytes, comm->rank == root ? bytes : 0); },
              [=](int peer) { return Span(out, peer == root ? bytes : 0); });
}
#endif
}
