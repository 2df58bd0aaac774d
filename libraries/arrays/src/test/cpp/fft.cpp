// A double of cuFFT and hipFFT for the simulated GPU. It is as strict as they are: it needs its work area, and destroys the
// input of a complex-to-real transform, which must be Hermitian.
#include <cmath>
#include <complex>
#include <cstring>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

extern "C" int cuStreamQuery(void *stream);

#ifdef HIP
typedef long Handle;
#define API(name) extern "C" int hipfft##name
// A pointer does not fit an int.
constexpr Handle FIRST = 1L << 40;
#else
typedef int Handle;
#define API(name) extern "C" int cufft##name
constexpr Handle FIRST = 1;
#endif

constexpr int INVALID = 4, NOT_READY = 600;
constexpr size_t WORK_BYTES = 1000;

struct Plan {
  long length, stride, distance, batch;
  int type;
  void *stream, *work;
};

static Plan &planOf(Handle *handle, bool create = false) {
  static std::mutex lock;
  static std::deque<Plan> plans;
  std::lock_guard guard(lock);
  if (create) *handle = FIRST + plans.size(), plans.emplace_back();
  return plans.at(*handle - FIRST);
}

template <class Real>
static int transform(Handle handle, int type, Real *in, Real *out, int sign, bool realIn, bool realOut) {
  const Plan &plan = planOf(&handle);
  if (plan.type != type || !plan.work) return INVALID;
  while (cuStreamQuery(plan.stream) == NOT_READY) std::this_thread::yield();
  memset(plan.work, 0xff, WORK_BYTES);
  const long n = plan.length, half = n / 2 + 1, inCount = realOut ? half : n, outCount = realIn ? half : n;
  for (long line = 0; line < plan.batch; line++) {
    std::vector<std::complex<double>> x(n);
    for (long t = 0; t < inCount; t++) {
      Real *at = in + (line * (plan.distance ? plan.distance : inCount) + t * plan.stride) * (realIn ? 1 : 2);
      x[t] = {at[0], realIn ? 0 : at[1]};
      if (realOut && (t == 0 || 2 * t == n) && at[1] != 0) return INVALID;
      if (realOut) x[(n - t) % n] = conj(x[t]), at[0] = at[1] = NAN;
    }
    for (long k = 0; k < outCount; k++) {
      std::complex<double> sum;
      for (long t = 0; t < n; t++) sum += x[t] * std::polar(1.0, sign * 2 * M_PI * (k * t % n) / n);
      Real *at = out + (line * (plan.distance ? plan.distance : outCount) + k * plan.stride) * (realOut ? 1 : 2);
      at[0] = sum.real();
      if (!realOut) at[1] = sum.imag();
    }
  }
  return 0;
}

API(Create)(Handle *handle) { return planOf(handle, true), 0; }
API(Destroy)(Handle handle) { return planOf(&handle).type = 0; }
API(SetAutoAllocation)(Handle, int automatic) { return automatic ? INVALID : 0; }
API(SetStream)(Handle handle, void *stream) { return planOf(&handle).stream = stream, 0; }
API(SetWorkArea)(Handle handle, void *work) { return planOf(&handle).work = work, 0; }
API(MakePlanMany64)
(Handle handle, int rank, long *n, long *embedding, long stride, long distance, long *, long, long, int type, long batch,
 size_t *workBytes) {
  if (rank != 1 || *n < 1 || batch < 1) return INVALID;
  planOf(&handle) = {*n, embedding ? stride : 1, embedding ? distance : 0, batch, type};
  return *workBytes = WORK_BYTES, 0;
}
API(ExecC2C)(Handle plan, float *in, float *out, int sign) { return transform(plan, 0x29, in, out, sign, false, false); }
API(ExecR2C)(Handle plan, float *in, float *out) { return transform(plan, 0x2a, in, out, -1, true, false); }
API(ExecC2R)(Handle plan, float *in, float *out) { return transform(plan, 0x2c, in, out, 1, false, true); }
API(ExecZ2Z)(Handle plan, double *in, double *out, int sign) { return transform(plan, 0x69, in, out, sign, false, false); }
API(ExecD2Z)(Handle plan, double *in, double *out) { return transform(plan, 0x6a, in, out, -1, true, false); }
API(ExecZ2D)(Handle plan, double *in, double *out) { return transform(plan, 0x6c, in, out, 1, false, true); }
