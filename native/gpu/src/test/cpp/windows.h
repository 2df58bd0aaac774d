// The double's memory and windows. Memory lies in files, so that any rank can map another's.
#pragma once
#include "communicator.h"

struct Window {
  Comm *comm;
  size_t bytes;
  std::vector<char *> parts;
};

struct Team {
  int size, rank, stride;
};

// These are never destroyed, as streams may still run when the process exits.
static std::mutex &windowLock = *new std::mutex;
static auto &files = *new std::map<char *, Id>;
static auto &windows = *new std::vector<Window *>;

// Ranks that claim to be on different hosts get no windows, as over sockets.
static bool hasWindows() { return !getenv("NCCL_HOSTID"); }

static char *mapFile(const Id &id, size_t bytes) {
  int file = open(id.path, O_RDWR | O_CREAT, 0600);
  void *address = file < 0 || ftruncate(file, bytes) ? MAP_FAILED : mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  close(file);
  return address == MAP_FAILED ? nullptr : (char *)address;
}

static bool liesInWindow(Comm *comm, const char *address, size_t bytes) {
  std::lock_guard lock(windowLock);
  return std::ranges::any_of(windows, [=](Window *window) {
    return window->comm == comm && address >= window->parts[comm->rank] && address + bytes <= window->parts[comm->rank] + window->bytes;
  });
}

extern "C" {
int ncclGetUniqueId(Id *id);

int ncclMemAlloc(char **address, size_t bytes) {
  Id id;
  ncclGetUniqueId(&id);
  if (bytes > 1L << 32 || !(*address = mapFile(id, bytes))) return SYSTEM_ERROR;
  std::lock_guard lock(windowLock);
  files[*address] = id;
  return track(*address, bytes), OK;
}

int ncclMemFree(char *address) {
  std::lock_guard lock(windowLock);
  return track(address, 0), files.erase(address) ? OK : INVALID_ARGUMENT;
}

int ncclCommRegister(Comm *, void *address, size_t, void **handle) { return *handle = address, OK; }
int ncclCommDeregister(Comm *comm, void *) { return comm->freed ? abort(), 0 : OK; }

int ncclCommWindowRegister(Comm *comm, char *address, size_t bytes, Window **result, int) {
  if (!hasWindows()) return *result = nullptr, OK;
  std::unique_lock lock(windowLock);
  if (!files.count(address)) return INVALID_ARGUMENT;
  Id own = files[address];
  lock.unlock();
  Window *window = new Window{comm, bytes};
  for (const Id &id : gatherOnHost(comm, own)) window->parts.push_back(mapFile(id, bytes));
  if (window->parts.empty()) return INTERNAL_ERROR;
  window->parts[comm->rank] = address;
  lock.lock();
  windows.push_back(window);
  if (comm->blocking) return *result = window, OK;
  comm->deferred = [=] { *result = window; };
  return comm->pollsToGo = 2, IN_PROGRESS;
}

int ncclCommWindowDeregister(Comm *comm, Window *window) {
  std::lock_guard lock(windowLock);
  return std::erase(windows, window), ncclCommDeregister(comm, window);
}

int ncclGetPeerDevicePointer(Window *window, size_t at, int peer, char **address) { return *address = window->parts[peer] + at, OK; }
int ncclGetLsaMultimemDevicePointer(Window *, size_t, char **address) { return *address = nullptr, OK; }

// The first put of a communicator waits for that of every rank.
int ncclPutSignal(char *source, size_t count, int type, int peer, Window *window, size_t at, int signal, int context,
                  unsigned flags, Comm *comm, void *stream) {
  size_t bytes = count * WIDTHS[type];
  if (signal || context || flags || at + bytes > window->bytes || !liesInWindow(comm, source, bytes)) return INVALID_ARGUMENT;
  if (!std::exchange(comm->canPut, true) && gatherOnHost(comm, 0).empty()) return INTERNAL_ERROR;
  return issue(comm, stream, {{}, nullptr, [=] { memcpy(window->parts[peer] + at, source, bytes); }});
}

int ncclCommQueryProperties(Comm *comm, int *found) {
  found[7] = comm->device, found[8] = hasWindows(), found[10] = hasWindows() ? 1 : comm->size, found[11] = hasWindows();
  return found[2] == (int)0xcafebeef ? OK : INVALID_USAGE;
}

Team ncclTeamLsa(Comm *comm) { return hasWindows() ? Team{comm->size, comm->rank, 1} : Team{1, 0, 1}; }

int ncclDevCommCreate(Comm *comm, const Header *requirements, int *made) {
  made[0] = requirements->magic, made[1] = requirements->version, made[2] = comm->rank, made[3] = comm->size;
  return gatherOnHost(comm, 0).empty() ? INTERNAL_ERROR : OK;
}
int ncclDevCommDestroy(Comm *comm, const int *made) { return made[2] == comm->rank ? OK : INVALID_ARGUMENT; }
}
