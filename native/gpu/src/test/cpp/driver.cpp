// A double of the CUDA driver and of HIP, on host memory. DOUBLE_DEVICES sets the number of GPUs.
#include <dlfcn.h>
#include <elf.h>
#include <sys/mman.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstring>
#include <map>
#include <string>

#include "stream.h"

enum { OK = 0, INVALID = 1, NO_MEMORY = 2, NO_CONTEXT = 201, NOT_FOUND = 500, NOT_READY = 600, CAPTURING = 900 };

struct Allocation {
  size_t bytes;
  int device;
};

struct Event {
  std::atomic<long> recorded{0}, happened{0};
  std::chrono::steady_clock::time_point time;
};

using Launcher = Job (*)(const unsigned *shape, void **parameters);

// Never destroyed, as streams may still run when the process exits.
static std::mutex &registry = *new std::mutex;
static auto &allocations = *new std::map<char *, Allocation>;
static std::atomic<long> queuedJobs;
static thread_local int current = -1;

int currentDevice() { return current; }

int setting(const char *name, int otherwise) { return getenv(name) ? atoi(getenv(name)) : otherwise; }

void track(char *address, size_t bytes) {
  std::lock_guard lock(registry);
  allocations.erase(address);
  if (bytes > 0) allocations[address] = {bytes, current};
}

Stream::Stream() {
  std::thread([this] {
    for (;;) {
      std::unique_lock lock(mutex);
      changed.wait(lock, [this] { return !jobs.empty(); });
      Job job = std::move(jobs.front());
      jobs.pop_front();
      lock.unlock();
      if (!job) return;
      job();
      unfinished--;
      queuedJobs--;
    }
  }).detach();
}

void Stream::push(Job job) {
  std::lock_guard lock(mutex);
  if (capture) return capture->push_back(job);
  if (job) unfinished++, queuedJobs++;
  jobs.push_back(job);
  changed.notify_one();
}

Stream *streamOf(void *handle) {
  static Stream *standard = new Stream;
  return handle ? (Stream *)handle : standard;
}

static int queue(void *stream, Job job) {
  if (current < 0) return NO_CONTEXT;
  streamOf(stream)->push(job);
  return OK;
}

static const Allocation *allocationAt(const void *address, size_t bytes) {
  std::lock_guard lock(registry);
  auto next = allocations.upper_bound((char *)address);
  if (next == allocations.begin()) return nullptr;
  --next;
  return (char *)address + bytes <= next->first + next->second.bytes ? &next->second : nullptr;
}

// Defines a function under its name in each platform.
#define BOTH(cuda, hip, ...)                                     \
  extern "C" int hip(__VA_ARGS__) __attribute__((alias(#cuda))); \
  extern "C" int cuda(__VA_ARGS__)

BOTH(cuInit, hipInit, unsigned) { return setting("DOUBLE_DEVICES", 4) > 0 ? OK : 100; }
BOTH(cuDeviceGetCount, hipGetDeviceCount, int *count) { return *count = setting("DOUBLE_DEVICES", 4), OK; }
BOTH(cuDeviceGet, hipDeviceGet, int *device, int index) { return *device = index, OK; }
BOTH(cuDeviceGetName, hipDeviceGetName, char *text, int size, int) { return snprintf(text, size, "Double"), OK; }
BOTH(cuDeviceGetPCIBusId, hipDeviceGetPCIBusId, char *text, int size, int device) {
  return snprintf(text, size, "0000:%02x:00.0", device), OK;
}
extern "C" int cuDeviceGetAttribute(int *value, int attribute, int) {
  return *value = attribute == 16 ? 2 : attribute == 75 ? 8 : 0, OK;
}
extern "C" int hipDeviceGetAttribute(int *value, int attribute, int) {
  return *value = attribute == 63 ? 2 : attribute == 23 ? 9 : 4, OK;
}
extern "C" int hipGetDeviceProperties(char *properties, int) { return strcpy(properties + 396, "gfx942:sramecc+:xnack-"), OK; }
extern "C" int cuDevicePrimaryCtxRetain(long *context, int device) { return *context = 1000 + device, OK; }
extern "C" int cuCtxSetCurrent(long context) { return current = context - 1000, OK; }
extern "C" int hipSetDevice(int device) { return current = device, OK; }
extern "C" const char *hipGetErrorString(int) { return "an error of the double"; }
extern "C" int cuGetErrorString(int status, const char **text) { return *text = hipGetErrorString(status), OK; }
BOTH(cuMemGetInfo_v2, hipMemGetInfo, size_t *unused, size_t *total) { return *unused = *total = 1L << 32, OK; }

BOTH(cuCtxSynchronize, hipDeviceSynchronize) {
  while (queuedJobs > 0) usleep(20);
  return OK;
}

BOTH(cuMemAlloc_v2, hipMalloc, char **address, size_t bytes) {
  if (current < 0) return NO_CONTEXT;
  if (bytes > 1L << 32 || posix_memalign((void **)address, 256, bytes)) return NO_MEMORY;
  memset(*address, 0xCD, bytes);
  std::lock_guard lock(registry);
  allocations[*address] = {bytes, current};
  return OK;
}

// The real call waits for the GPU. Here that would make ranks in one process wait for each other's calls.
BOTH(cuMemFree_v2, hipFree, char *address) {
  std::lock_guard lock(registry);
  if (!allocations.erase(address)) return INVALID;
  if (queuedJobs == 0) free(address);
  return OK;
}

BOTH(cuMemAllocAsync, hipMallocAsync, char **address, size_t bytes, void *) { return cuMemAlloc_v2(address, bytes); }
BOTH(cuMemFreeAsync, hipFreeAsync, char *address, void *stream) {
  return streamOf(stream)->capture ? OK : queue(stream, [=] { cuMemFree_v2(address); });
}
BOTH(cuMemHostAlloc, hipHostMalloc, char **address, size_t bytes, unsigned) { return cuMemAlloc_v2(address, bytes); }
BOTH(cuMemFreeHost, hipHostFree, char *address) { return cuMemFree_v2(address); }

BOTH(cuPointerGetAttribute, hipPointerGetAttribute, int *device, int attribute, void *address) {
  const Allocation *allocation = allocationAt(address, 1);
  return attribute == 9 && allocation ? (*device = allocation->device, OK) : INVALID;
}

extern "C" int cuMemcpyAsync(void *to, const void *from, size_t bytes, void *stream) {
  bool knowsTarget = allocationAt(to, bytes), knowsSource = allocationAt(from, bytes);
  if (!knowsTarget && !knowsSource) return INVALID;
  int status = queue(stream, [=] { memcpy(to, from, bytes); });
  // A copy with pageable memory has finished with that when it returns.
  while (!(knowsTarget && knowsSource) && streamOf(stream)->unfinished > 0) std::this_thread::yield();
  return status;
}
extern "C" int hipMemcpyAsync(void *to, const void *from, size_t bytes, int kind, void *stream) {
  return kind == 4 ? cuMemcpyAsync(to, from, bytes, stream) : INVALID;
}
BOTH(cuMemsetD8Async, hipMemsetD8Async, void *address, unsigned char value, size_t bytes, void *stream) {
  return allocationAt(address, bytes) ? queue(stream, [=] { memset(address, value, bytes); }) : INVALID;
}

BOTH(cuStreamCreate, hipStreamCreateWithFlags, Stream **stream, unsigned) { return *stream = new Stream, OK; }
BOTH(cuStreamDestroy_v2, hipStreamDestroy, Stream *stream) { return queue(stream, nullptr); }
BOTH(cuStreamQuery, hipStreamQuery, void *stream) {
  return streamOf(stream)->capture ? CAPTURING : streamOf(stream)->unfinished > 0 ? NOT_READY : OK;
}
BOTH(cuStreamWaitEvent, hipStreamWaitEvent, void *stream, Event *event, unsigned) {
  return queue(stream, [event, awaited = event->recorded.load()] {
    while (event->happened < awaited) usleep(20);
  });
}

BOTH(cuStreamIsCapturing, hipStreamIsCapturing, void *stream, int *status) {
  return *status = streamOf(stream)->capture != nullptr, OK;
}
BOTH(cuStreamBeginCapture_v2, hipStreamBeginCapture, Stream *stream, int) { return stream->capture = new Graph, OK; }
BOTH(cuStreamEndCapture, hipStreamEndCapture, Stream *stream, Graph **graph) {
  return *graph = stream->capture, stream->capture = nullptr, OK;
}
BOTH(cuThreadExchangeStreamCaptureMode, hipThreadExchangeStreamCaptureMode, int *mode) {
  static thread_local int own;
  return std::swap(own, *mode), OK;
}
BOTH(cuGraphInstantiateWithFlags, hipGraphInstantiateWithFlags, Graph **instance, Graph *graph, long) {
  return *instance = new Graph(*graph), OK;
}
BOTH(cuGraphDestroy, hipGraphDestroy, Graph *graph) { return delete graph, OK; }
BOTH(cuGraphExecDestroy, hipGraphExecDestroy, Graph *graph) { return delete graph, OK; }
BOTH(cuGraphLaunch, hipGraphLaunch, Graph *graph, void *stream) {
  return queue(stream, [jobs = *graph] {
    for (const Job &job : jobs) job();
  });
}

BOTH(cuEventCreate, hipEventCreateWithFlags, Event **event, unsigned) { return *event = new Event, OK; }
BOTH(cuEventDestroy_v2, hipEventDestroy, Event *) { return OK; }
BOTH(cuEventRecord, hipEventRecord, Event *event, void *stream) {
  return queue(stream, [event, number = ++event->recorded] {
    event->time = std::chrono::steady_clock::now();
    event->happened = number;
  });
}
BOTH(cuEventQuery, hipEventQuery, Event *event) { return event->happened < event->recorded ? NOT_READY : OK; }
BOTH(cuEventElapsedTime, hipEventElapsedTime, float *millis, Event *start, Event *end) {
  return *millis = std::chrono::duration<float, std::milli>(end->time - start->time).count(), OK;
}

// An image is a shared library from compiler.cpp, which ends with its section headers.
BOTH(cuModuleLoadData, hipModuleLoadData, void **module, const Elf64_Ehdr *image) {
  int file = memfd_create("kernels", 0);
  if (write(file, image, image->e_shoff + image->e_shnum * image->e_shentsize) < 0) return INVALID;
  *module = dlopen(("/proc/self/fd/" + std::to_string(file)).c_str(), RTLD_NOW);
  return *module ? OK : INVALID;
}
BOTH(cuModuleGetFunction, hipModuleGetFunction, void **function, void *module, const char *name) {
  *function = dlsym(module, (std::string("launch_") + name).c_str());
  return *function ? OK : NOT_FOUND;
}
BOTH(cuLaunchKernel, hipModuleLaunchKernel, Launcher function, unsigned gx, unsigned gy, unsigned gz, unsigned bx,
     unsigned by, unsigned bz, unsigned, void *stream, void **parameters, void **) {
  unsigned shape[] = {gx, gy, gz, bx, by, bz};
  return (long)bx * by * bz > 1024 || gy > 65535 || gz > 65535 ? INVALID : queue(stream, function(shape, parameters));
}
