// A sum of narrow bands along the axes of a (z, y, x) block of real numbers, in one pass over memory.
// Each thread takes WIDTH adjacent numbers and marches DEPTH steps along z, with that column in registers. Its neighbours
// along y and x are the columns of other threads in its block, and so mostly come from the first-level cache.
// Macros: REAL, THREADS, WIDTH and DEPTH; RESIDENT, the blocks that a multiprocessor must hold; each axis's reach, REACH_Z,
// REACH_Y or REACH_X, which is -1 if it has no band; and X_STEP, the distance between samples along x.
// A table is laid out as in Band.java, with 2 reach + 1 weights in a row, and is zero for samples outside the block.

typedef REAL real;
typedef long long int64;

#define INLINE static __device__ inline

struct alignas(WIDTH * sizeof(real)) pack {
    real lane[WIDTH];
};

struct axis {
    const real* table;
    int size, edge;
};

constexpr int HALO = REACH_Z < 0 ? 0 : REACH_Z;

template <int REACH>
struct weights {
    real of[REACH < 0 ? 1 : 2 * REACH + 1];
};

template <int REACH>
INLINE weights<REACH> weights_of(axis a, int row) {
    const int slot = row < a.edge ? row : row >= a.size - a.edge ? row - (a.size - 2 * a.edge - 1) : a.edge;
    weights<REACH> result = {};
#pragma unroll
    for (int k = 0; k < 2 * REACH + 1; k++) result.of[k] = a.table[slot * (2 * REACH + 1) + k];
    return result;
}

// INSIDE promises that all the steps lie in the interior of z. No address depends on a weight, so no load waits for one:
// a neighbour outside the block is replaced by the thread's own sample. Zero weights are multiplied like any other, as
// skipping them cost 15 points of the copy bandwidth on an H200.
template <bool INSIDE>
INLINE void march(real* __restrict__ out, const real* __restrict__ in, axis zs, axis ys, axis xs, int z, int y, int x) {
    const int row = xs.size * X_STEP;
    const int64 plane = (int64) ys.size * row;
    pack column[DEPTH + 2 * HALO];
#pragma unroll
    for (int k = -HALO; k < DEPTH + HALO; k++) {
        column[k + HALO] = *(const pack*) (in + (INSIDE || (z + k >= 0 && z + k < zs.size) ? k * plane : 0));
    }
    weights<REACH_Z> along_z = weights_of<REACH_Z>(zs, z);
    const weights<REACH_Y> along_y = weights_of<REACH_Y>(ys, y);
    weights<REACH_X> along_x[WIDTH];
#pragma unroll
    for (int j = 0; j < WIDTH; j++) along_x[j] = weights_of<REACH_X>(xs, (x + j) / X_STEP);
#pragma unroll
    for (int step = 0; step < DEPTH; step++) {
        if (!INSIDE && z + step >= zs.size) return;
        if (!INSIDE) along_z = weights_of<REACH_Z>(zs, z + step);
        const real* at = in + step * plane;
        const pack own = column[step + HALO];
        pack sum = {};
#pragma unroll
        for (int k = -REACH_Z; k <= REACH_Z; k++) {
#pragma unroll
            for (int j = 0; j < WIDTH; j++) sum.lane[j] += along_z.of[k + REACH_Z] * column[step + HALO + k].lane[j];
        }
#pragma unroll
        for (int k = -REACH_Y; k <= REACH_Y; k++) {
            const pack other = k == 0 ? own : *(const pack*) (at + (y + k >= 0 && y + k < ys.size ? k * row : 0));
#pragma unroll
            for (int j = 0; j < WIDTH; j++) sum.lane[j] += along_y.of[k + REACH_Y] * other.lane[j];
        }
#pragma unroll
        for (int k = -REACH_X; k <= REACH_X; k++) {
#pragma unroll
            for (int j = 0; j < WIDTH; j++) {
                const int to = j + k * X_STEP;
                const real other = to >= 0 && to < WIDTH ? own.lane[to & (WIDTH - 1)] : at[x + to >= 0 && x + to < row ? to : 0];
                sum.lane[j] += along_x[j].of[k + REACH_X] * other;
            }
        }
        *(pack*) (out + step * plane) = sum;
    }
}

// A block has 2^x_bits threads along x, and so covers THREADS >> x_bits rows.
extern "C" __global__ void __launch_bounds__(THREADS, RESIDENT)
stencil(real* __restrict__ out, const real* __restrict__ in, int64 nz, const real* z_table, int64 z_edge, int64 ny,
        const real* y_table, int64 y_edge, int64 nx, const real* x_table, int64 x_edge, int64 x_bits, int64 x_tiles,
        int64 y_tiles) {
    const axis zs = {z_table, (int) nz, (int) z_edge}, ys = {y_table, (int) ny, (int) y_edge}, xs = {x_table, (int) nx, (int) x_edge};
    const unsigned row_of_tiles = blockIdx.x / (unsigned) x_tiles;
    const int x = (((blockIdx.x % (unsigned) x_tiles) << x_bits) + (threadIdx.x & ((1 << x_bits) - 1))) * WIDTH;
    const int y = row_of_tiles % (unsigned) y_tiles * (THREADS >> x_bits) + (threadIdx.x >> x_bits);
    const int z = row_of_tiles / (unsigned) y_tiles * DEPTH;
    if (x >= xs.size * X_STEP || y >= ys.size) return;
    const int64 at = ((int64) z * ys.size + y) * (xs.size * X_STEP) + x;
    if (z >= zs.edge && z + DEPTH <= zs.size - zs.edge) {
        march<true>(out + at, in + at, zs, ys, xs, z, y, x);
    } else {
        march<false>(out + at, in + at, zs, ys, xs, z, y, x);
    }
}
