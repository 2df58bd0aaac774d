"""The problems of Operations.java in PyLops-MPI, or MDD in plain CuPy: peer.py PROBLEM SIZE...

Each prints a norm, which must equal Ringway's, and the time of its fastest repetition.
"""

import math
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

ITERATIONS = 10
SECONDS = 3
DT, DR = 0.004, 25.0


def report(work: Callable[[], float], steps: int, agree: Callable[[float], float], prints: bool) -> None:
    times: list[float] = []
    while len(times) < 3 or sum(times[1:]) < SECONDS:
        start = time.perf_counter()
        norm = work()
        times.append(agree(time.perf_counter() - start))
    if prints:
        print(f"norm {norm:.4e}\n{1000 * min(times) / steps:.3f} ms")


def wave(c: float, j: Any) -> Any:
    return np.sin(c * j) + j * j % 17 / 17 + 1j * np.cos(c * j / 2)


def mdd_inputs(nt: int, ns: int, nr: int, nv: int, bits: int, frequencies: Any) -> tuple[Any, Any]:
    f, s, r = np.ix_(frequencies, np.arange(ns), np.arange(nr))
    kernel = np.exp(-1j * (0.3 + 2 * np.pi * f * (2 + s / 2 + r / 3) / nt)) / ((1 + f / 8) * (1 + abs(s - r)))
    t, r, v = np.ix_(np.arange(nt), np.arange(nr), np.arange(nv))
    a = ((t - (nt - 1) / 2 - r / 2 - 3 * v) / 3) ** 2
    return kernel.astype(f"complex{2 * bits}"), ((1 - 2 * a) * np.exp(-a)).astype(f"float{bits}")


def cupy_mdd(nt: int, nf: int, ns: int, nr: int, nv: int, bits: int) -> None:
    import cupy as cp

    kernel, model = map(cp.asarray, mdd_inputs(nt, ns, nr, nv, bits, np.arange(nf)))
    kernel *= DT * DR * math.sqrt(nt)
    kernel_h = cp.ascontiguousarray(kernel.transpose(0, 2, 1).conj())

    def forward(x: Any) -> Any:
        return cp.fft.irfft(kernel @ cp.fft.rfft(cp.fft.ifftshift(x, 0), axis=0)[:nf], nt, axis=0)

    def adjoint(y: Any) -> Any:
        return cp.fft.fftshift(cp.fft.irfft(kernel_h @ cp.fft.rfft(y, axis=0)[:nf], nt, axis=0), 0)

    data = forward(model)

    def solve() -> float:
        x = cp.zeros_like(model)
        residual = data - forward(x)
        direction = adjoint(residual)
        squares = cp.vdot(direction, direction)
        for _ in range(ITERATIONS):
            image = forward(direction)
            step = squares / cp.vdot(image, image)
            x += step * direction
            residual -= step * image
            gradient = adjoint(residual)
            previous, squares = squares, cp.vdot(gradient, gradient)
            direction = gradient + squares / previous * direction
        return float(cp.linalg.norm(x))

    report(solve, ITERATIONS, lambda seconds: seconds, True)


def pylops(problem: str, sizes: list[int]) -> None:
    import pylops_mpi as pm
    from mpi4py import MPI
    from pylops_mpi.basicoperators.MatrixMult import active_grid_comm, local_block_split

    world = MPI.COMM_WORLD

    def own(extent: int) -> Any:
        return np.array_split(np.arange(extent), world.size)[world.rank]

    def flat(block: Any, comm: Any) -> Any:
        shapes = comm.allgather((block.size,))
        array = pm.DistributedArray(sum(n for (n,) in shapes), comm, local_shapes=shapes, dtype=block.dtype)
        array[:] = block.ravel()
        return array

    def run(work: Callable[[], Any], steps: int, comm: Any) -> None:
        report(lambda: work().norm().item(), steps, lambda seconds: comm.allreduce(seconds, MPI.MAX), comm.rank == 0)

    if problem == "mdd":
        nt, nf, ns, nr, nv, bits = sizes
        kernel, values = mdd_inputs(nt, ns, nr, nv, bits, own(nf))
        kernel *= DT * DR * math.sqrt(nt)
        a = pm.waveeqprocessing.MPIMDC(kernel, nt, nv, nf, fftengine="scipy", prescaled=True)
        model = pm.DistributedArray.to_dist(values.ravel(), partition=pm.Partition.BROADCAST)
        data = a @ model
        run(lambda: pm.cgls(a, data, model.zeros_like(), niter=ITERATIONS, tol=0)[0], ITERATIONS, world)
    elif problem == "fft":
        f = pm.signalprocessing.MPIFFTND(sizes, axes=(0, 1, 2))
        x = flat(wave(0.37, own(sizes[0])[:, None] * sizes[1] * sizes[2] + np.arange(sizes[1] * sizes[2])), world)
        run(lambda: f @ x, 1, world)
    else:
        n, k, m, parts = sizes
        comm, rank, _, _, active = active_grid_comm(world, n, m)
        if active:

            def tile(c: float, shape: tuple[int, int]) -> Any:
                values = wave(c, np.arange(math.prod(shape)).reshape(shape)[local_block_split(shape, rank, comm)])
                return values if parts == 2 else values.real.copy()

            x = flat(tile(0.11, (k, m)), comm)
            a = pm.MPIMatrixMult(tile(0.37, (n, k)), m, base_comm=comm, kind="summa", dtype=x.dtype)
            run(lambda: a @ x, 1, comm)


if __name__ == "__main__":
    numbers = [int(word) for word in sys.argv[2:]]
    if sys.argv[1] == "cupy-mdd":
        cupy_mdd(*numbers)
    else:
        pylops(sys.argv[1], numbers)
