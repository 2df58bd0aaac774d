// The kernels that only some programs need, which are compiled when the first of them runs.

KERNEL divide(element* out, const element* x, const element* y, int64 n) {
    FOR_EACH(i, n) {
        element a = x[i], b = y[i];
        if (PARTS == 1) {
            out[i] = make(re(a) / re(b), 0);
            continue;
        }
        // Scaling the divisor first keeps its square from overflowing.
        double size = fmax(fabs((double) re(b)), fabs((double) im(b)));
        double b_re = size == 0 ? 1 : re(b) / size, b_im = size == 0 ? 0 : im(b) / size;
        double divisor = size * (b_re * b_re + b_im * b_im);
        out[i] = make((re(a) * b_re + im(a) * b_im) / divisor, (im(a) * b_re - re(a) * b_im) / divisor);
    }
}

KERNEL magnitude(real* out, const element* x, int64 n) {
    FOR_EACH(i, n) out[i] = PARTS == 1 ? size_of(x[i]) : hypot((double) re(x[i]), (double) im(x[i]));
}

KERNEL change_precision(void* out, const real* x, int64 n) {
    FOR_EACH(i, n * PARTS) {
        if (sizeof(real) == sizeof(double)) {
            ((float*) out)[i] = x[i];
        } else {
            ((double*) out)[i] = x[i];
        }
    }
}

KERNEL clip(real* out, const real* x, double low, double high, int64 n) {
    FOR_EACH(i, n) out[i] = x[i] < (real) low ? (real) low : x[i] > (real) high ? (real) high : x[i];
}

// Dense products where there is no cuBLAS. Each block takes square tiles of the result.
KERNEL product(element* c, const element* a, const element* b, int64 batch, int64 rows, int64 depth, int64 columns,
               int64 adjoint, int64 adding) {
    __shared__ element left[SIDE][SIDE + 1], right[SIDE][SIDE];
    const int down = threadIdx.x / SIDE, across = threadIdx.x % SIDE;
    const int64 tiles_down = (rows + SIDE - 1) / SIDE, tiles_across = (columns + SIDE - 1) / SIDE;
    for (int64 tile = blockIdx.x; tile < batch * tiles_down * tiles_across; tile += gridDim.x) {
        int64 slice = tile / tiles_across / tiles_down, top = tile / tiles_across % tiles_down * SIDE;
        int64 column = tile % tiles_across * SIDE + across;
        const element* matrix = a + slice * rows * depth;
        element sum = make(0, 0);
        for (int64 k = 0; k < depth; k += SIDE) {
            if (adjoint) {
                bool exists = k + down < depth && top + across < rows;
                left[across][down] = exists ? conjugate_of(matrix[(k + down) * rows + top + across]) : make(0, 0);
            } else {
                bool exists = top + down < rows && k + across < depth;
                left[down][across] = exists ? matrix[(top + down) * depth + k + across] : make(0, 0);
            }
            bool exists = k + down < depth && column < columns;
            right[down][across] = exists ? b[(slice * depth + k + down) * columns + column] : make(0, 0);
            __syncthreads();
            for (int j = 0; j < SIDE; j++) sum = sum + left[down][j] * right[j][across];
            __syncthreads();
        }
        if (top + down < rows && column < columns) {
            element* result = c + (slice * rows + top + down) * columns + column;
            *result = adding ? *result + sum : sum;
        }
    }
}

// Products with a few columns, whose cost is that of reading A once. A block takes SIDE rows of the result, and SIDE
// threads share each. Neighbouring threads read neighbouring entries, whichever way A is stored.
template <int COLUMNS>
INLINE void thin_products(element* c, const element* a, const element* b, int64 batch, int64 rows, int64 depth, bool adjoint,
                          bool adding) {
    __shared__ element partial[SIDE][SIDE + 1];
    const int own = adjoint ? threadIdx.x % SIDE : threadIdx.x / SIDE;
    const int lane = adjoint ? threadIdx.x / SIDE : threadIdx.x % SIDE;
    const int64 tiles = (rows + SIDE - 1) / SIDE, step = adjoint ? rows : 1;
    for (int64 tile = blockIdx.x; tile < batch * tiles; tile += gridDim.x) {
        // An adjoint usually follows its operator, whose last matrices are still in the cache.
        const int64 slice = adjoint ? batch - 1 - tile / tiles : tile / tiles, row = tile % tiles * SIDE + own;
        const element* entries = a + slice * rows * depth + (adjoint ? row : row * depth);
        const element* right = b + slice * depth * COLUMNS;
        element sums[COLUMNS] = {};
#pragma unroll 4
        for (int64 k = row < rows ? lane : depth; k < depth; k += SIDE) {
            element entry = adjoint ? conjugate_of(entries[k * step]) : entries[k * step];
#pragma unroll
            for (int j = 0; j < COLUMNS; j++) sums[j] = sums[j] + entry * right[k * COLUMNS + j];
        }
#pragma unroll
        for (int j = 0; j < COLUMNS; j++) {
            partial[own][lane] = sums[j];
            __syncthreads();
            if (threadIdx.x < SIDE && row - own + threadIdx.x < rows) {
                element* result = c + (slice * rows + row - own + threadIdx.x) * COLUMNS + j;
                element sum = adding ? *result : make(0, 0);
                for (int k = 0; k < SIDE; k++) sum = sum + partial[threadIdx.x][k];
                *result = sum;
            }
            __syncthreads();
        }
    }
}

KERNEL thin_product(element* c, const element* a, const element* b, int64 batch, int64 rows, int64 depth, int64 columns,
                    int64 adjoint, int64 adding) {
    if (columns == 1) thin_products<1>(c, a, b, batch, rows, depth, adjoint, adding);
    if (columns == 2) thin_products<2>(c, a, b, batch, rows, depth, adjoint, adding);
    if (columns == 3) thin_products<3>(c, a, b, batch, rows, depth, adjoint, adding);
    if (columns == 4) thin_products<4>(c, a, b, batch, rows, depth, adjoint, adding);
}

// Moves lines between an array of (outer, length, inner) elements and a tile of (tile_lines, tile_length), as AxisFft.java
// describes. What the array lacks becomes zero in the tile. Where lines lie side by side in the array, a warp takes
// `abreast` of them at once, so that it touches whole sectors of memory on both sides.
KERNEL move_lines(element* array, element* tile, int64 to_tile, int64 first_line, int64 lines, int64 tile_lines,
                  int64 abreast, int64 length, int64 inner, int64 tile_length, int64 shift, double weight, int64 paired_end,
                  double paired_weight, int64 hermitian) {
    const int64 moved = to_tile ? tile_length : length;
    FOR_EACH(i, (tile_lines + abreast - 1) / abreast * abreast * moved) {
        int64 step = i / abreast, bundle = step / moved;
        int64 k = step - bundle * moved, line = bundle * abreast + (i - step * abreast);
        if (line >= tile_lines) continue;
        element* in_tile = tile + line * tile_length + k;
        if (line >= lines || k >= length) {
            if (to_tile) *in_tile = make(0, 0);
            continue;
        }
        int64 slab = (first_line + line) / inner, place = k + shift < length ? k + shift : k + shift - length;
        element* in_array = array + (slab * length + place) * inner + (first_line + line - slab * inner);
        bool paired = k >= 1 && k < paired_end;
        element value = (real) (paired ? paired_weight : weight) * (to_tile ? *in_array : *in_tile);
        // A complex-to-real transform is undefined unless the bins without a mirror image are real.
        *(to_tile ? in_tile : in_array) = hermitian && !paired ? make(re(value), 0) : value;
    }
}

// The next two follow VaryingFilter.java.
struct filter_axis {
    int64 in_first, in_count, out_first, out_count, filters, origin, spacing, taps;

    // Returns the last filter at or before a sample, and sets the share of the next.
    __device__ int64 before(int64 sample, real& share) const {
        double position = fmin(fmax((double) (sample - origin) / spacing, 0.0), (double) (filters - 1));
        share = position - floor(position);
        return (int64) position;
    }
};

#define AXIS(a) \
    int64 a##0, int64 a##1, int64 a##2, int64 a##3, int64 a##4, int64 a##5, int64 a##6, int64 a##7

KERNEL convolve(element* y, const element* x, const real* filters, int64 outer, int64 middle, int64 inner,
                int64 complex_filters, int64 adjoint, AXIS(r), AXIS(c)) {
    const filter_axis rows = {r0, r1, r2, r3, r4, r5, r6, r7}, columns = {c0, c1, c2, c3, c4, c5, c6, c7};
    const int64 size = rows.taps * columns.taps, sign = adjoint ? 1 : -1;
    auto weight = [&](int64 i) { return complex_filters ? make(filters[2 * i], filters[2 * i + 1]) : make(filters[i], 0); };
    FOR_EACH(i, outer * rows.out_count * middle * columns.out_count * inner) {
        int64 line = i / inner / columns.out_count, plane = line % middle, slab = line / middle / rows.out_count;
        int64 row = rows.out_first + line / middle % rows.out_count, column = columns.out_first + i / inner % columns.out_count;
        element sum = make(0, 0);
        for (int64 p = 0; p < rows.taps; p++) {
            int64 in_row = row + sign * (p - rows.taps / 2);
            if (in_row < rows.in_first || in_row >= rows.in_first + rows.in_count) continue;
            real lower, further;
            int64 filter_row = rows.before(adjoint ? row : in_row, lower);
            int64 in_line = (slab * rows.in_count + in_row - rows.in_first) * middle + plane;
            for (int64 q = 0; q < columns.taps; q++) {
                int64 in_column = column + sign * (q - columns.taps / 2);
                if (in_column < columns.in_first || in_column >= columns.in_first + columns.in_count) continue;
                int64 filter = filter_row * columns.filters + columns.before(adjoint ? column : in_column, further);
                int64 tap = filter * size + p * columns.taps + q;
                int64 below = lower == 0 ? 0 : columns.filters * size, beside = further == 0 ? 0 : size;
                element g = (1 - lower) * ((1 - further) * weight(tap) + further * weight(tap + beside)) +
                            lower * ((1 - further) * weight(tap + below) + further * weight(tap + below + beside));
                element value = x[(in_line * columns.in_count + in_column - columns.in_first) * inner + i % inner];
                sum = sum + (adjoint ? conjugate_of(g) : g) * value;
            }
        }
        y[i] = sum;
    }
}

// The next two follow Spreading.java. Many points meet in one sample, so the traces are added to atomically.
KERNEL spread(real* traces, const real* image, const double* source_times, const double* receiver_times, int64 sources,
              int64 receivers, int64 points, int64 samples, double interval) {
    FOR_EACH(i, sources * receivers * points) {
        int64 trace = i / points, point = i % points;
        double time =
            (source_times[trace / receivers * points + point] + receiver_times[trace % receivers * points + point]) / interval;
        if (!(time >= 0 && time < samples - 1)) continue;
        real late = time - floor(time);
        for (int part = 0; part < PARTS; part++) {
            real* early = traces + (trace * samples + (int64) time) * PARTS + part;
            atomicAdd(early, (1 - late) * image[point * PARTS + part]);
            atomicAdd(early + PARTS, late * image[point * PARTS + part]);
        }
    }
}

KERNEL stack(const element* traces, element* image, const double* source_times, const double* receiver_times, int64 sources,
             int64 receivers, int64 points, int64 samples, double interval) {
    FOR_EACH(point, points) {
        element sum = make(0, 0);
        for (int64 source = 0; source < sources; source++) {
            for (int64 receiver = 0; receiver < receivers; receiver++) {
                double time = (source_times[source * points + point] + receiver_times[receiver * points + point]) / interval;
                if (!(time >= 0 && time < samples - 1)) continue;
                real late = time - floor(time);
                const element* early = traces + (source * receivers + receiver) * samples + (int64) time;
                sum = sum + (1 - late) * early[0] + late * early[1];
            }
        }
        image[point] = sum;
    }
}
