"""One rank of compare.py. Rank 0 prints microseconds as JSON.

An allreduce is of float32, in place, on four tensors in turn. A figure is the median of 9 batches of the slowest rank's
mean, after half a second of the same calls. With a second argument, "cold", it times only a new job's first DDP steps.
"""

import json
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial

SIZES = {
    "8 B": 8,
    "256 B": 256,
    "4 KiB": 4 << 10,
    "64 KiB": 64 << 10,
    "1 MiB": 1 << 20,
    "16 MiB": 16 << 20,
    "64 MiB": 64 << 20,
}
BATCHES = 9
BATCH_SECONDS = 0.02
WARM_UP_SECONDS = 0.5
COLD_STEPS = 15


def mean_seconds(turns: Sequence[Callable[[], object]], calls: int, slowest: Callable[[float], float]) -> float:
    slowest(0)
    start = time.perf_counter()
    for call in range(calls):
        turns[call % len(turns)]()
    return slowest((time.perf_counter() - start) / calls)


def measure(turns: Sequence[Callable[[], object]], slowest: Callable[[float], float]) -> float:
    calls, spent = len(turns), 0.0
    while spent < WARM_UP_SECONDS:
        seconds = mean_seconds(turns, calls, slowest)
        spent += seconds * calls
        calls = int(BATCH_SECONDS / seconds) + len(turns)
    return statistics.median(mean_seconds(turns, calls, slowest) for _ in range(BATCHES)) * 1e6


def on_mpi4py() -> tuple[int, dict[str, float]]:
    import numpy
    from mpi4py import MPI

    world = MPI.COMM_WORLD
    figures = {}
    for label, size in SIZES.items():
        turns = [partial(world.Allreduce, MPI.IN_PLACE, numpy.zeros(size // 4, "f")) for _ in range(4)]
        figures[label] = measure(turns, partial(world.allreduce, op=MPI.MAX))
    return world.rank, figures


def on_torch(backend: str, cold: bool) -> tuple[int, dict[str, float]]:
    import torch
    import torch.distributed as dist

    def slowest(seconds: float) -> float:
        value = torch.tensor(seconds, dtype=torch.float64)
        dist.all_reduce(value, dist.ReduceOp.MAX)
        return value.item()

    start = time.perf_counter()
    dist.init_process_group(backend)
    figures = {}
    if not cold:
        # The rank that came last has waited for no other.
        figures["`init_process_group`"] = -slowest(start - time.perf_counter()) * 1e6
        for label, size in SIZES.items():
            figures[label] = measure([partial(dist.all_reduce, torch.zeros(size // 4)) for _ in range(4)], slowest)

    layers = [layer for _ in range(4) for layer in (torch.nn.Linear(1024, 1024), torch.nn.ReLU())]
    model = torch.nn.parallel.DistributedDataParallel(torch.nn.Sequential(*layers))
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    inputs = torch.randn(32, 1024)

    def step() -> None:
        optimizer.zero_grad()
        model(inputs).square().mean().backward()
        optimizer.step()

    if cold:
        figures[f"a DDP step of the first {COLD_STEPS}"] = mean_seconds([step], COLD_STEPS, slowest) * 1e6
    else:
        figures["a DDP step"] = measure([step], slowest)
    rank = dist.get_rank()
    dist.destroy_process_group()
    return rank, figures


if __name__ == "__main__":
    own_rank, result = on_mpi4py() if sys.argv[1] == "mpi4py" else on_torch(sys.argv[1], "cold" in sys.argv[2:])
    if own_rank == 0:
        print(json.dumps(result))
