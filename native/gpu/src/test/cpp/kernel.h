// Lets the host compiler build GPU kernels. A block's threads run one after another, as fibers if they synchronise.
#include <ucontext.h>

#include <cmath>
#include <functional>
#include <tuple>
#include <vector>

#define __device__
#define __host__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __shared__ static thread_local

struct Extent {
  unsigned x, y, z;
};

static thread_local Extent gridDim, blockDim, blockIdx, threadIdx;

namespace fibers {
constexpr size_t STACK_BYTES = 32 << 10;
static thread_local ucontext_t scheduler, *running;
static thread_local const std::function<void()> *body;
static thread_local bool synchronised;

static Extent indexOf(unsigned flat, Extent extent) {
  return {flat % extent.x, flat / extent.x % extent.y, flat / extent.x / extent.y};
}

// Runs a thread up to its next barrier, and returns whether it met one.
static bool resume(ucontext_t *context, unsigned thread) {
  threadIdx = indexOf(thread, blockDim);
  synchronised = false;
  swapcontext(&scheduler, running = context);
  return synchronised;
}

static void runBlock(unsigned threads) {
  static thread_local std::vector<ucontext_t> contexts(1024);
  static thread_local char *stacks = new char[1024 * STACK_BYTES];
  std::vector<unsigned> waiting;
  for (unsigned thread = 0; thread < threads; thread++) {
    // Every thread meets a barrier or none does, so the first one shows whether the rest need fibers.
    if (thread > 0 && waiting.empty()) {
      threadIdx = indexOf(thread, blockDim);
      (*body)();
      continue;
    }
    getcontext(&contexts[thread]);
    contexts[thread].uc_stack = {stacks + thread * STACK_BYTES, 0, STACK_BYTES};
    contexts[thread].uc_link = &scheduler;
    makecontext(&contexts[thread], [] { (*body)(); }, 0);
    if (resume(&contexts[thread], thread)) waiting.push_back(thread);
  }
  while (!waiting.empty()) std::erase_if(waiting, [](unsigned thread) { return !resume(&contexts[thread], thread); });
}

template <class... Parameters>
static std::function<void()> bind(void (*kernel)(Parameters...), const unsigned *shape, void **values) {
  std::tuple<Parameters...> arguments{*(Parameters *)*values++...};
  return [=, grid = Extent{shape[0], shape[1], shape[2]}, block = Extent{shape[3], shape[4], shape[5]}] {
    std::function<void()> thread = [&] { std::apply(kernel, arguments); };
    body = &thread;
    gridDim = grid;
    blockDim = block;
    for (unsigned flat = 0; flat < grid.x * grid.y * grid.z; flat++) {
      blockIdx = indexOf(flat, grid);
      runBlock(block.x * block.y * block.z);
    }
  };
}
}  // namespace fibers

inline void __syncthreads() {
  fibers::synchronised = true;
  swapcontext(fibers::running, &fibers::scheduler);
}

inline void __threadfence() {}
inline void __threadfence_system() { __sync_synchronize(); }

template <class T, class U>
inline T atomicAdd(T *address, U value) {
  T old = *address;
  *address += value;
  return old;
}

#define LAUNCHER(name)                                                                   \
  extern "C" std::function<void()> launch_##name(const unsigned *shape, void **values) { \
    return fibers::bind(name, shape, values);                                            \
  }
