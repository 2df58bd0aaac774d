"""One rank's Ringway group, and the calls that are in progress on it."""

import atexit
import multiprocessing.util
import os
import sys
from collections import deque
from collections.abc import Sequence
from datetime import timedelta
from functools import partial

import torch
import torch.distributed as dist
from torch import Tensor

from ._call import Call
from ._join import join
from ._jvm import jvm
from ._work import BatchWork, Completer, HostWork, Request, StreamWork

_BLOCKING_WAIT = "RINGWAY_TORCH_BLOCKING_WAIT"
_FLAGS = {"": False, "0": False, "false": False, "none": False, "1": True, "true": True, "all": True}


class Connection:
    """Starts calls, and ends the group in good order even if the program never destroys it. Any thread may use one."""

    def __init__(self, store: dist.Store, rank: int, size: int, timeout: timedelta) -> None:
        self._jvm = jvm()
        self._blocking = _blocking_operations(set(self._jvm.operations))
        self._group = join(self._jvm, store, rank, size, timeout)
        self._completer = Completer()
        self._streams: dict[torch.device, torch.cuda.Stream] = {}
        # A program may drop a Work, and the memory of its call must live on.
        self._requests: deque[Request] = deque()
        self._batch: list[dist.Work] | None = None
        self.calls = 0
        atexit.register(self._close_at_exit)
        # A process that multiprocessing has forked ends without running atexit's functions.
        self._finalizer = multiprocessing.util.Finalize(None, self._close_at_exit, exitpriority=0)

    def start(self, calls: Sequence[Call], outputs: list[Tensor], waits: bool = False) -> dist.Work:
        """Starts calls as one Work. `waits` says that the program will wait for it at once."""
        self.calls += 1
        if calls and torch.autograd._profiler_enabled():
            work = self._start_profiled(calls, outputs, waits)
        else:
            work = self._start(calls, outputs, waits)
        if self._batch is not None:
            self._batch.append(work)
        return work

    def begin_batch(self) -> None:
        """Collects the calls from now on into one Work. They start at once, as none needs another to be started with it."""
        self._batch = []

    def end_batch(self) -> dist.Work:
        works, self._batch = self._batch or [], None
        return BatchWork(works)

    def _start_profiled(self, calls: Sequence[Call], outputs: list[Tensor], waits: bool) -> dist.Work:
        """Records the whole of a call that the program waits for, and the start of any other."""
        with torch.profiler.record_function(f"ringway:{calls[0].operation.lower()}"):
            work = self._start(calls, outputs, waits)
            if waits:
                work.wait()
        return work

    def _start(self, calls: Sequence[Call], outputs: list[Tensor], waits: bool) -> dist.Work:
        device = calls[0].device if calls else None
        if device is not None and device.type == "cuda":
            if calls[0].operation not in ("SEND", "RECEIVE"):
                return self._enqueue(calls, outputs, device, waits)
            # A message has a tag and may come from any rank, so the host has to match it.
            torch.cuda.current_stream(device).synchronize()
        requests = []
        for call in calls:
            requests.append(Request(self._jvm, self._group, call, waits and self._batch is None))
            self._requests.append(requests[-1])
        self._forget_some()
        return HostWork(requests, outputs, self._completer, self.abort)

    def _forget_some(self) -> None:
        """Looks at more of the oldest requests than a call adds, so those that have ended never pile up."""
        for _ in range(min(2, len(self._requests) - 1)):
            try:
                oldest = self._requests.popleft()
            except IndexError:
                return
            if not oldest.poll():
                self._requests.append(oldest)

    def _enqueue(self, calls: Sequence[Call], outputs: list[Tensor], device: torch.device, waits: bool) -> dist.Work:
        stream = current = torch.cuda.current_stream(device)
        if not waits:
            if device not in self._streams:
                self._streams[device] = torch.cuda.Stream(device)
            stream = self._streams[device]
            stream.wait_stream(current)
        for call in calls:
            self._jvm.call("ENQUEUE", self._group, stream.cuda_stream, *call.words(self._jvm))
            with torch.cuda.stream(stream):
                call.finish()
        if not waits:
            for tensor in [*outputs, *(buffer for call in calls for buffer in call.buffers)]:
                tensor.record_stream(stream)
        confirm = partial(self._synchronize, stream) if calls[0].operation in self._blocking else None
        return StreamWork(stream, outputs, confirm)

    def _synchronize(self, stream: torch.cuda.Stream) -> None:
        self._jvm.call("SYNCHRONIZE", self._group, stream.device.index, stream.cuda_stream)

    def abort(self, cause: str) -> None:
        self._jvm.give("ABORT", self._group, data=cause.encode(errors="replace"))

    def close(self) -> None:
        atexit.unregister(self._close_at_exit)
        self._finalizer.cancel()
        if not self._jvm.forked:
            self._jvm.call("CLOSE", self._group)
            while self._requests:
                self._requests.pop().poll()

    def _close_at_exit(self) -> None:
        uncaught = getattr(sys, "last_value", None)
        if uncaught is not None and not self._jvm.forked and not hasattr(sys, "ps1"):
            self.abort(repr(uncaught))
        self.close()


def _blocking_operations(operations: set[str]) -> set[str]:
    """Reads the setting: true, false, or the collectives whose wait blocks the host, such as allreduce,broadcast."""
    text = os.environ.get(_BLOCKING_WAIT, "").strip().lower()
    if text in _FLAGS:
        return operations if _FLAGS[text] else set()
    by_spelling = {name.replace("_", "").lower(): name for name in operations}
    try:
        return {by_spelling[word.strip().replace("_", "")] for word in text.split(",")}
    except KeyError as unknown:
        raise ValueError(
            f"{_BLOCKING_WAIT} has {unknown}; expected all, none or some of {', '.join(by_spelling)}"
        ) from None
