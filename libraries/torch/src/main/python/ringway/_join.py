"""Joins a Ringway group, with PyTorch's store to carry rank 0's invitation."""

import os
from datetime import timedelta

from torch.distributed import DistError, Store

from ._jvm import SLICE_NANOS, Jvm

# TorchJob.java reads and writes this key too.
_KEY = "ringway"
_FIRST_POLL_NANOS = 1_000_000
_MAX_TIMEOUT = timedelta(days=365)


def join(jvm: Jvm, store: Store, rank: int, size: int, timeout: timedelta) -> int:
    """Returns the number of the group, once all ranks have joined."""
    variables = "".join(f"{name}\0{value}\0" for name, value in _variables(rank, size, timeout).items())
    joining = jvm.give("JOIN", data=os.fsencode(variables))
    try:
        carried = size == 1
        nanos = _FIRST_POLL_NANOS
        while True:
            if rank == 0 and not carried:
                carried = _publish(jvm, joining, store)
            elif rank > 0:
                # The store may still hold the invitation of an earlier attempt, so this looks until the join ends.
                carried = _fetch(jvm, joining, store, carried)
            if group := jvm.call("AWAIT_JOIN", joining, nanos):
                return group
            nanos = min(nanos * 5 // 4, SLICE_NANOS)
    except BaseException:
        jvm.call("CANCEL_JOIN", joining)
        raise


def _variables(rank: int, size: int, timeout: timedelta) -> dict[str, str]:
    # The launcher's local numbers are those of the whole job, and tell a smaller group only if it is on one host.
    on_one_host = os.environ.get("LOCAL_WORLD_SIZE", "unknown") == os.environ.get("WORLD_SIZE")
    return {name: value for name, value in os.environ.items() if name.upper().startswith("RINGWAY_")} | {
        "RINGWAY_LAUNCHER": "env",
        "RINGWAY_TIMEOUT": f"{max(1, min(timeout, _MAX_TIMEOUT) // timedelta(milliseconds=1))}ms",
        "RANK": str(rank),
        "WORLD_SIZE": str(size),
        "LOCAL_RANK": "",
        "LOCAL_WORLD_SIZE": str(size) if on_one_host else "",
    }


def _publish(jvm: Jvm, joining: int, store: Store) -> bool:
    invitation = jvm.fetch("TAKE_INVITATION", joining, SLICE_NANOS)
    if invitation:
        store.set(_KEY, invitation)  # type: ignore[arg-type]
    return bool(invitation)


def _fetch(jvm: Jvm, joining: int, store: Store, had_one: bool) -> bool:
    try:
        if not store.check([_KEY]):
            return had_one
        jvm.give("PUT_INVITATION", joining, data=store.get(_KEY))
    except DistError:
        # A rank 0 that serves the store may have joined and ended already.
        if not had_one:
            raise
    return True
