// A sum of narrow bands along the axes of a (z, y, x) block of real numbers, in one pass over memory.
// Each thread marches DEPTH steps along z with its column in registers. Its neighbours along y and x are the columns of
// other threads in its block, and so come from the first-level cache.
// Macros: REAL, THREADS, DEPTH, and for each axis the band's reach, RZ, RY or RX, which is -1 if it has no band.
// A table is laid out as in Band.java, with 2 R + 1 weights in a row, and is zero for samples outside the block.

typedef REAL real;
typedef long long int64;

#define INLINE static __device__ inline

template <int R>
INLINE const real* weights_of(const real* table, int row, int size, int edge) {
    return table + (row < edge ? row : row >= size - edge ? row - (size - 2 * edge - 1) : edge) * (2 * R + 1);
}

// One thread's weights along y or x. A tap without weight points at the thread's own sample, which is sure to exist.
template <int R>
struct taps {
    static constexpr int COUNT = 2 * R + 1;
    real weight[R < 0 ? 1 : COUNT];
    int distance[R < 0 ? 1 : COUNT];

    __device__ taps(const real* __restrict__ table, int row, int size, int edge, int stride) {
#pragma unroll
        for (int k = 0; k < COUNT; k++) {
            weight[k] = weights_of<R>(table, row, size, edge)[k];
            distance[k] = weight[k] != 0 ? (k - R) * stride : 0;
        }
    }

    __device__ real added_to(real sum, const real* __restrict__ at, real own) const {
#pragma unroll
        for (int k = 0; k < COUNT; k++) {
            real sample = k == R ? own : at[distance[k]];
            sum = weight[k] != 0 ? sum + weight[k] * sample : sum;
        }
        return sum;
    }
};

constexpr int HALO = RZ < 0 ? 0 : RZ;

// INSIDE promises that all the steps lie in the interior of z, so that nothing needs a test.
template <bool INSIDE>
INLINE void march(real* __restrict__ out, const real* __restrict__ in, int64 plane, int z0, int nz,
                  const real* __restrict__ z_table, int z_edge, const taps<RY>& y_taps, const taps<RX>& x_taps) {
    real column[DEPTH + 2 * HALO];
#pragma unroll
    for (int k = -HALO; k < DEPTH + HALO; k++) {
        column[k + HALO] = INSIDE || (z0 + k >= 0 && z0 + k < nz) ? in[k * plane] : 0;
    }
#pragma unroll
    for (int step = 0; step < DEPTH; step++) {
        if (!INSIDE && z0 + step >= nz) return;
        real sum = 0;
#pragma unroll
        for (int k = 0; k < 2 * RZ + 1; k++) {
            real weight = INSIDE ? z_table[z_edge * (2 * RZ + 1) + k] : weights_of<RZ>(z_table, z0 + step, nz, z_edge)[k];
            sum = weight != 0 ? sum + weight * column[step + k] : sum;
        }
        sum = y_taps.added_to(sum, in + step * plane, column[step + HALO]);
        out[step * plane] = x_taps.added_to(sum, in + step * plane, column[step + HALO]);
    }
}

// Samples along x are x_step numbers apart. A block covers 2^x_bits numbers of a row, and so THREADS >> x_bits rows.
extern "C" __global__ void __launch_bounds__(THREADS)
stencil(real* __restrict__ out, const real* __restrict__ in, int64 nz, const real* __restrict__ z_table, int64 z_edge,
        int64 ny, const real* __restrict__ y_table, int64 y_edge, int64 nx, const real* __restrict__ x_table,
        int64 x_edge, int64 x_step, int64 x_bits, int64 x_tiles, int64 y_tiles) {
    const unsigned row_of_tiles = blockIdx.x / (unsigned) x_tiles;
    const int x = ((blockIdx.x % (unsigned) x_tiles) << x_bits) + (threadIdx.x & ((1 << x_bits) - 1));
    const int y = row_of_tiles % (unsigned) y_tiles * (THREADS >> x_bits) + (threadIdx.x >> x_bits);
    const int z0 = row_of_tiles / (unsigned) y_tiles * DEPTH;
    const int row = (int) (nx * x_step);
    if (x >= row || y >= ny) return;
    const taps<RY> y_taps(y_table, y, ny, y_edge, row);
    const taps<RX> x_taps(x_table, (unsigned) x / (unsigned) x_step, nx, x_edge, x_step);
    const int64 plane = ny * row, at = z0 * plane + (int64) y * row + x;
    if (z0 >= z_edge && z0 + DEPTH <= nz - z_edge) {
        march<true>(out + at, in + at, plane, z0, nz, z_table, z_edge, y_taps, x_taps);
    } else {
        march<false>(out + at, in + at, plane, z0, nz, z_table, z_edge, y_taps, x_taps);
    }
}
