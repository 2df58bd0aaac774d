"""The CGLS of examples/Inversion.java, written plainly: plain.py numpy|cupy N K. It times the fastest solve."""

import importlib
import sys
import time

ROUNDS = 3

xp = importlib.import_module(sys.argv[1])
n, iterations = int(sys.argv[2]), int(sys.argv[3])


def laplacian(x):
    y = xp.zeros_like(x)
    y[1:-1] += x[:-2] - 2 * x[1:-1] + x[2:]
    y[:, 1:-1] += x[:, :-2] - 2 * x[:, 1:-1] + x[:, 2:]
    y[:, :, 1:-1] += x[:, :, :-2] - 2 * x[:, :, 1:-1] + x[:, :, 2:]
    return y


def adjoint(y):
    x = xp.zeros_like(y)
    for axis in range(3):
        target, inner = xp.moveaxis(x, axis, 0), xp.moveaxis(y, axis, 0)[1:-1]
        target[:-2] += inner
        target[1:-1] -= 2 * inner
        target[2:] += inner
    return x


def squares(x):
    return float(xp.dot(x.ravel(), x.ravel()))


def cgls(y):
    """Returns x and the seconds that each iteration took, without the set-up."""
    x, s = xp.zeros_like(y), y.copy()
    c = adjoint(s)
    gamma = squares(c)
    start = time.perf_counter()
    for _ in range(iterations):
        q = laplacian(c)
        step = gamma / squares(q)
        x += step * c
        s -= step * q
        g = adjoint(s)
        previous, gamma = gamma, squares(g)
        c = g + gamma / previous * c
    float(c[0, 0, 0])  # Waits for a GPU.
    return x, (time.perf_counter() - start) / iterations


index = xp.arange(n**3)
data = (xp.sin(0.001 * index) + 7919 * index % 1000 / 1000).reshape(n, n, n)
solution, _ = cgls(data)
millis = 1000 * min(cgls(data)[1] for _ in range(ROUNDS))
misfit = squares(data - laplacian(solution)) ** 0.5
print(f"|x| = {squares(solution) ** 0.5:.7f}\n|y - Ax| = {misfit:.7f}\n{millis:.2f} ms per iteration")
