// Arithmetic, reductions and copies. An accumulator is a double for each block, so sums need no atomics and repeat.

// The next three follow Measure.java.
constexpr double LARGEST = 1.7976931348623157e308;

INLINE double identity(double p) { return p < -LARGEST ? -p : 0; }

INLINE double fold(double p, double a, double b) {
    if (fabs(p) <= LARGEST) return a + b;
    return a != a || (p > 0 ? a > b : a < b) ? a : b;
}

INLINE double term(double p, element a) {
    if (p == 0) return re(a) != 0 || im(a) != 0;
    if (p == 2) return real_product(a, a);
    return p == 1 || fabs(p) > LARGEST ? size_of(a) : p == 0.5 ? sqrt(size_of(a)) : pow(size_of(a), p);
}

// Folds one value from each thread of the block. Only thread 0 gets the result.
INLINE double fold_block(double p, double value) {
    __shared__ double values[THREADS];
    for (unsigned count = THREADS; count > 1; count /= SIDE) {
        values[threadIdx.x] = value;
        __syncthreads();
        for (unsigned i = threadIdx.x + count / SIDE; threadIdx.x < count / SIDE && i < count; i += count / SIDE) {
            value = fold(p, value, values[i]);
        }
        __syncthreads();
    }
    return value;
}

INLINE void accumulate(double* accumulator, double p, double value) {
    if (!accumulator) return;
    value = fold_block(p, value);
    if (threadIdx.x == 0) accumulator[blockIdx.x] = fold(p, accumulator[blockIdx.x], value);
}

struct operands {
    element x, y, z;
};

// Calls use(i, load(i)) for each i below n. An output may be an input, so the compiler could not move a load above a
// store; here each thread has UNROLL loads in flight before its first store.
template <class Load, class Use>
INLINE void sweep(int64 n, Load load, Use use) {
    const int64 tile = THREADS * UNROLL;
    int64 i = blockIdx.x * tile + threadIdx.x;
    for (; i + tile - THREADS < n; i += gridDim.x * tile) {
        decltype(load(i)) loaded[UNROLL];
#pragma unroll
        for (int k = 0; k < UNROLL; k++) loaded[k] = load(i + k * THREADS);
#pragma unroll
        for (int k = 0; k < UNROLL; k++) use(i + k * THREADS, loaded[k]);
    }
    for (; i < n; i += THREADS) use(i, load(i));
}

KERNEL fill(element* out, double re, double im, int64 n) {
    sweep(n, [&](int64) { return make(re, im); }, [&](int64 i, element value) { out[i] = value; });
}

KERNEL scale(element* out, double a, const element* x, int64 n, double* squares) {
    double sum = 0;
    sweep(n, [&](int64 i) { return x[i]; }, [&](int64 i, element in) {
        element value = out[i] = (real) a * in;
        sum += real_product(value, value);
    });
    accumulate(squares, 2, sum);
}

KERNEL combine(element* out, double a, const element* x, double b, const element* y, int64 n, double* squares) {
    double sum = 0;
    sweep(n, [&](int64 i) { return operands{x[i], y[i], {}}; }, [&](int64 i, operands in) {
        element value = out[i] = (real) a * in.x + (real) b * in.y;
        sum += real_product(value, value);
    });
    accumulate(squares, 2, sum);
}

KERNEL combine_complex(element* out, double re, double im, const element* x, const element* y, int64 n) {
    sweep(n, [&](int64 i) { return operands{x[i], y ? y[i] : make(0, 0), {}}; },
          [&](int64 i, operands in) { out[i] = make(re, im) * in.x + in.y; });
}

KERNEL step_and_turn(element* x, double a, element* c, const element* g, double b, int64 n) {
    sweep(n, [&](int64 i) { return operands{x[i], c[i], g[i]}; }, [&](int64 i, operands in) {
        x[i] = in.x + (real) a * in.y;
        c[i] = in.z + (real) b * in.y;
    });
}

KERNEL multiply(element* out, const element* x, const element* y, int64 n) {
    sweep(n, [&](int64 i) { return operands{x[i], y[i], {}}; }, [&](int64 i, operands in) { out[i] = in.x * in.y; });
}

KERNEL conjugate(element* out, const element* x, int64 n) {
    sweep(n, [&](int64 i) { return x[i]; }, [&](int64 i, element in) { out[i] = conjugate_of(in); });
}

// The sign multiplies the imaginary part of x. The imaginary sum may be left out.
KERNEL dot(const element* x, const element* y, double sign, int64 n, double* real_sum, double* imaginary_sum) {
    double real_part = 0, imaginary_part = 0;
    sweep(n, [&](int64 i) { return operands{x[i], y[i], {}}; }, [&](int64, operands in) {
        real_part += (double) re(in.x) * re(in.y);
        if (PARTS == 2) {
            real_part -= sign * im(in.x) * im(in.y);
            imaginary_part += (double) re(in.x) * im(in.y) + sign * im(in.x) * re(in.y);
        }
    });
    accumulate(real_sum, 2, real_part);
    accumulate(imaginary_sum, 2, imaginary_part);
}

// Apart from measure, whose call of pow costs the registers that would keep more loads in flight.
KERNEL squares(const element* x, int64 n, double* accumulator) {
    double sum = 0;
    sweep(n, [&](int64 i) { return x[i]; }, [&](int64, element in) { sum += real_product(in, in); });
    accumulate(accumulator, 2, sum);
}

KERNEL measure(double p, const element* x, int64 n, double* accumulator) {
    double result = identity(p);
    sweep(n, [&](int64 i) { return x[i]; }, [&](int64, element in) { result = fold(p, result, term(p, in)); });
    accumulate(accumulator, p, result);
}

// A block for each accumulator. The totals lie in pinned host memory, which saves a copy.
KERNEL collect(double p, double* totals, double* accumulators, int64 length) {
    double* own = accumulators + blockIdx.x * length;
    double result = identity(p);
    for (int64 i = threadIdx.x; i < length; i += THREADS) result = fold(p, result, own[i]);
    for (int64 i = threadIdx.x; i < length; i += THREADS) own[i] = identity(p);
    result = fold_block(p, result);
    if (threadIdx.x == 0) totals[blockIdx.x] = result;
}

// A block for each line of adjacent elements.
KERNEL measure_rows(double p, double* out, const element* x, int64 rows, int64 length) {
    for (int64 row = blockIdx.x; row < rows; row += gridDim.x) {
        double result = identity(p);
        for (int64 i = threadIdx.x; i < length; i += THREADS) result = fold(p, result, term(p, x[row * length + i]));
        result = fold_block(p, result);
        if (threadIdx.x == 0) out[row] = result;
    }
}

// A thread for each line.
KERNEL measure_columns(double p, double* out, const element* x, int64 outer, int64 length, int64 inner) {
    FOR_EACH(i, outer * inner) {
        const element* line = x + i / inner * length * inner + i % inner;
        double result = identity(p);
        for (int64 k = 0; k < length; k++) result = fold(p, result, term(p, line[k * inner]));
        out[i] = result;
    }
}

// The power names the threshold by its penalty: 1 is soft, 0 is hard and 0.5 is half.
template <bool HALF>
INLINE void shrink_all(double power, double step, double level, double cut_off, double momentum, element* x,
                       const element* from, const element* g, element* ahead, int64 n, double* change, double* penalty) {
    double moved = 0, measured = 0;
    sweep(n, [&](int64 i) { return operands{x[i], from[i], g ? g[i] : make(0, 0)}; }, [&](int64 i, operands in) {
        element value = in.y + (real) step * in.z;
        real size = size_of(value), share = 1;
        if (size <= (real) cut_off) {
            share = 0;
        } else if (HALF) {
            double third = size / 3.0;
            share = 2.0 / 3 * (1 + cos(2.0 / 3 * acos(-level / 8 / (third * sqrt(third)))));
        } else if (power == 1) {
            share = (size - (real) level) / size;
        }
        x[i] = value = share * value;
        element difference = value - in.x;
        if (ahead) ahead[i] = value + (real) momentum * difference;
        moved += real_product(difference, difference);
        measured += HALF ? sqrt((double) share * size) : power == 1 ? (double) share * size : share != 0;
    });
    accumulate(change, 2, moved);
    accumulate(penalty, 1, measured);
}

KERNEL shrink(double power, double step, double level, double cut_off, double momentum, element* x, const element* from,
              const element* g, element* ahead, int64 n, double* change, double* penalty) {
    shrink_all<false>(power, step, level, cut_off, momentum, x, from, g, ahead, n, change, penalty);
}

KERNEL shrink_half(double power, double step, double level, double cut_off, double momentum, element* x,
                   const element* from, const element* g, element* ahead, int64 n, double* change, double* penalty) {
    shrink_all<true>(power, step, level, cut_off, momentum, x, from, g, ahead, n, change, penalty);
}

// Four loops of a StridedCopy, each as its count and two strides, the innermost first.
KERNEL copy_strided(element* to, const element* from, int64 adding, int64 n0, int64 to0, int64 from0, int64 n1, int64 to1,
                    int64 from1, int64 n2, int64 to2, int64 from2, int64 n3, int64 to3, int64 from3) {
    FOR_EACH(i, n0 * n1 * n2 * n3) {
        int64 i0 = i % n0, i1 = i / n0, i2 = 0, i3 = 0;
        if (n2 * n3 > 1) {
            i2 = i1 / n1, i1 %= n1;
            i3 = i2 / n2, i2 %= n2;
        }
        element* target = to + i0 * to0 + i1 * to1 + i2 * to2 + i3 * to3;
        element value = from[i0 * from0 + i1 * from1 + i2 * from2 + i3 * from3];
        *target = adding ? *target + value : value;
    }
}

// Adds a band of any width along one axis. The names are those of Band.java and BandPiece.java.
KERNEL add_band(real* y, const real* x, const real* table, int64 size, int64 edge, int64 low, int64 width, int64 outer,
                int64 inner, int64 source_first, int64 source_count, int64 first, int64 count, int64 first_row, int64 rows) {
    FOR_EACH(i, outer * rows * inner) {
        int64 slab = i / inner / rows, row = first_row + i / inner % rows, within = i % inner;
        const real* weights = table + (row < edge ? row : row >= size - edge ? row - (size - 2 * edge - 1) : edge) * width;
        int64 sample = row + low - source_first;
        int64 end = sample + width > source_count ? source_count - sample : width;
        real sum = 0;
        for (int64 k = sample < 0 ? -sample : 0; k < end; k++) {
            if (weights[k] != 0) sum += weights[k] * x[(slab * source_count + sample + k) * inner + within];
        }
        y[(slab * count + row - first) * inner + within] += sum;
    }
}
