"""A barrier in which rank 0 names the ranks that are late. Its errors start as Gloo's do, as programs look for that."""

import functools
import time
from datetime import timedelta
from typing import Any

import torch
import torch.distributed as dist
from torch.distributed import distributed_c10d

_TAG = 2**31 - 1


def monitored_barrier(group: Any, timeout: timedelta, wait_all_ranks: bool) -> None:
    token = torch.empty(0)
    if group.rank() > 0:
        try:
            group.send([token], 0, _TAG).wait()
            group.recv([token], 0, _TAG).wait()
        except dist.DistBackendError as error:
            raise dist.DistBackendError(
                f"Rank {group.rank()} successfully reached monitoredBarrier, but received errors while waiting for "
                f"send/recv from rank 0: {error}"
            ) from None
        return
    deadline = time.monotonic() + timeout.total_seconds()
    arrivals = {rank: group.recv([token], rank, _TAG) for rank in range(1, group.size())}
    late, cause = [], ""
    for rank, arrival in arrivals.items():
        try:
            arrival.wait(timedelta(seconds=max(deadline - time.monotonic(), 1e-3)))
        except dist.DistBackendError as error:
            late.append(rank)
            cause = "" if arrival.exception() is None else f": {error}"
    if late:
        who = f"Ranks {', '.join(map(str, late))}" if wait_all_ranks else f"Rank {late[0]}"
        message = f"{who} failed to pass monitoredBarrier in {timeout // timedelta(milliseconds=1)} ms{cause}"
        group.connection.abort(message)
        raise dist.DistBackendError(message)
    for release in [group.send([token], rank, _TAG) for rank in arrivals]:
        release.wait()


def allow_monitored_barrier(backend: str) -> None:
    """Before 2.14, PyTorch refuses the call on any back end but Gloo, by its name."""
    if torch.__version__ >= "2.14":
        return
    original = distributed_c10d.monitored_barrier

    @functools.wraps(original)
    def dispatch(group: Any = None, timeout: timedelta | float | None = None, wait_all_ranks: bool = False) -> Any:
        target: Any = distributed_c10d._get_default_group() if group is None else group
        if not hasattr(target, "name") or target.name() != backend:
            return original(group, timeout, wait_all_ranks)
        limit = timedelta(seconds=timeout) if isinstance(timeout, float | int) else timeout
        return target.monitored_barrier(limit, wait_all_ranks)

    for module in (dist, distributed_c10d):
        module.__dict__["monitored_barrier"] = dispatch
