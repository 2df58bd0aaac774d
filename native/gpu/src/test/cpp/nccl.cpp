// A double of NCCL and RCCL, whose ranks may be threads or processes. They meet in a file under DOUBLE_FOLDER.
//
// Like the real library it trusts its callers: calls that differ hang or give wrong data, and a lost rank leaves the
// others waiting on their streams until they abort. DOUBLE_VERSION sets its release, and with it the faults that it has.
// The build with RCCL defined has RCCL's extra calls. The other lacks gather, scatter and all-to-all, as NCCL 2.27 does.
#include "communicator.h"
#include "life_cycle.h"
#include "windows.h"

enum { SUM, PRODUCT, MAX, MIN, AVERAGE, FIRST_SCALED };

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
static int reduce(const char *in, char *out, size_t count, int type, int op, int root, size_t stride, Comm *comm, void *stream) {
  if (type < 0 || type > 9 || (op >= FIRST_SCALED && !comm->factors.count(op))) return INVALID_ARGUMENT;
  size_t bytes = count * WIDTHS[type], ownCount = stride ? count * comm->size : count;
  bool gets = root < 0 || root == comm->rank;
  auto own = std::make_shared<std::vector<char>>(ownCount * WIDTHS[type]);
  auto all = std::make_shared<std::vector<char>>(gets ? bytes * comm->size : 0);
  Step step;
  step.before = [=, factor = op >= FIRST_SCALED ? comm->factors[op] : Factor{}] {
    std::copy_n(in, own->size(), own->data());
    if (op >= FIRST_SCALED) combine(type, PRODUCT, own->data(), factor.onDevice ? factor.onDevice : &factor.bits, 0, ownCount);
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

// A message reports success even if its launch has been put off, as it does in older releases and in RCCL.
static int message(Comm *comm, void *stream, Transfer transfer) {
  int result = issue(comm, stream, {{transfer}, nullptr, nullptr, true});
  return result == IN_PROGRESS ? OK : result;
}

using Span = std::pair<char *, size_t>;

extern "C" {
int ncclGetVersion(int *code) { return *code = version(), OK; }
const char *ncclGetErrorString(int result) { return result == SYSTEM_ERROR ? "unhandled system error" : "invalid usage"; }
const char *ncclGetLastError(Comm *) { return "as the double was told"; }
int ncclSetEncryption(const int *config) { return fprintf(stderr, "encryption %d with %s\n", config[4], ((char **)config)[3]), OK; }
int ncclParamGetParameter(const char *name, const char **value, int *) {
  return strcmp(name, "NCCL_DEBUG") ? INVALID_ARGUMENT : (*value = "NONE", OK);
}

int ncclGroupStart() { return depth++, OK; }
int ncclGroupEnd() { return depth == 0 ? INVALID_USAGE : --depth > 0 ? OK : launch(); }
int ncclGroupSimulateEnd(Header *outcome) {
  *(float *)(outcome + 1) = 10;
  return steps.clear(), depth--, outcome->magic == 0x74685283 ? OK : INVALID_ARGUMENT;
}

int ncclRedOpCreatePreMulSum(int *op, void *factor, int type, int residence, Comm *comm) {
  *op = comm->factors.empty() ? FIRST_SCALED : comm->factors.rbegin()->first + 1;
  comm->factors[*op].onDevice = residence == 0 ? factor : nullptr;
  return memcpy(&comm->factors[*op].bits, factor, WIDTHS[type]), OK;
}
int ncclRedOpDestroy(int op, Comm *comm) { return comm->factors.erase(op) ? OK : INVALID_ARGUMENT; }

int ncclAllReduce(char *in, char *out, size_t count, int type, int op, Comm *comm, void *stream) {
  return reduce(in, out, count, type, op, -1, 0, comm, stream);
}
int ncclAllReduceConfig(char *in, char *out, size_t count, int type, int op, Comm *comm, void *stream, const int *config) {
  if (setting("DOUBLE_SHOW_CONFIG", 0)) fprintf(stderr, "a call with %d CTAs by %s\n", config[7], ((char **)config)[5]);
  return ncclAllReduce(in, out, count, type, op, comm, stream);
}
int ncclReduce(char *in, char *out, size_t count, int type, int op, int root, Comm *comm, void *stream) {
  return reduce(in, out, count, type, op, root, 0, comm, stream);
}
int ncclReduceScatter(char *in, char *out, size_t count, int type, int op, Comm *comm, void *stream) {
  return reduce(in, out, count, type, op, -1, count, comm, stream);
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
  return message(comm, stream, {true, peer, data, count * WIDTHS[type]});
}
int ncclRecv(char *data, size_t count, int type, int peer, Comm *comm, void *stream) {
  return message(comm, stream, {false, peer, data, count * WIDTHS[type]});
}

#ifdef RCCL
// Every release exports this, but few GPUs have its kernels.
int ncclAllReduceWithBias(char *, char *, size_t, int, int, Comm *, void *, void *) { return INVALID_USAGE; }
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
