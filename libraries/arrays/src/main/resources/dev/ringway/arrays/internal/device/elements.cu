// What kernels.cu and operators.cu begin with. The source suits CUDA and HIP alike: no headers and no warp intrinsics.
// Macros: REAL (float or double), PARTS (1, or 2 for complex numbers), THREADS in a block, and UNROLL.
// All parameters of a kernel are eight bytes wide.

typedef REAL real;
typedef long long int64;

#define KERNEL extern "C" __global__ void __launch_bounds__(THREADS)
#define INLINE static __device__ inline

constexpr int SIDE = 16;
static_assert(SIDE * SIDE == THREADS, "products and folds see a block as a square");

#if PARTS == 2
struct alignas(2 * sizeof(real)) element {
    real re, im;
};
INLINE element make(real re, real im) { return {re, im}; }
INLINE real re(element a) { return a.re; }
INLINE real im(element a) { return a.im; }
INLINE element operator+(element a, element b) { return {a.re + b.re, a.im + b.im}; }
INLINE element operator-(element a, element b) { return {a.re - b.re, a.im - b.im}; }
INLINE element operator*(real a, element b) { return {a * b.re, a * b.im}; }
INLINE element operator*(element a, element b) { return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; }
INLINE double real_product(element a, element b) { return (double) a.re * b.re + (double) a.im * b.im; }
INLINE double size_of(element a) { return sqrt(real_product(a, a)); }
#else
typedef real element;
INLINE element make(real re, real) { return re; }
INLINE real re(element a) { return a; }
INLINE real im(element) { return 0; }
INLINE double real_product(element a, element b) { return (double) a * b; }
INLINE double size_of(element a) { return fabs((double) a); }
#endif

INLINE element conjugate_of(element a) { return make(re(a), -im(a)); }

#define FOR_EACH(i, n) for (int64 i = (int64) blockIdx.x * THREADS + threadIdx.x; i < (n); i += (int64) gridDim.x * THREADS)
