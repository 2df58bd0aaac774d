"""The Work that each call returns."""

import queue
import threading
import time
from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor
from torch.futures import Future

from ._call import Call
from ._jvm import SLICE_NANOS, Jvm

_NO_LIMIT = timedelta(0)
_NO_WAIT = -1


class Request:
    """A call that Java is carrying out in the background. It keeps the call's memory alive. Any thread may use one."""

    def __init__(self, jvm: Jvm, group: int, call: Call, waits: bool) -> None:
        self._jvm = jvm
        self._call: Call | None = call
        self._lock = threading.RLock()
        self.is_message = call.operation in ("SEND", "RECEIVE")
        self.source = -1
        self.error: Exception | None = None
        self._number = jvm.call("START", group, SLICE_NANOS if waits else 0, *call.words(jvm))
        if not self._number:
            self._call = None
            call.finish()

    def poll(self, nanos: int = _NO_WAIT) -> bool:
        """Waits for some time, and returns whether the call has ended, well or badly."""
        if not self._number:
            return True
        if not self._lock.acquire(timeout=max(0, nanos) / 1e9):
            return False
        try:
            if self._call is not None and (ended := self._jvm.call("AWAIT", self._number, nanos)):
                call, self._call = self._call, None
                self.source = ended - 1
                call.finish()
        except dist.DistBackendError as error:
            self._call = None
            self.error = error
        finally:
            self._lock.release()
        return self._call is None


class Completer:
    """Completes futures in order, on a thread that lives only while there are some."""

    _current = threading.local()

    def __init__(self) -> None:
        self._tasks: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._lock = threading.Lock()
        self._running = False

    def add(self, task: Callable[[], None]) -> None:
        if getattr(self._current, "completes", False):
            # A callback may wait for a future that it makes, as the PowerSGD hook does.
            task()
            return
        with self._lock:
            self._tasks.put(task)
            if not self._running:
                self._running = True
                threading.Thread(target=self._run, name="ringway-futures", daemon=True).start()

    def _run(self) -> None:
        self._current.completes = True
        while True:
            try:
                self._tasks.get(timeout=1)()
            except queue.Empty:
                with self._lock:
                    if self._tasks.empty():
                        self._running = False
                        return


class HostWork(dist.Work):
    """Calls whose end the host waits for: those on CPU tensors, and all messages."""

    def __init__(
        self,
        requests: Sequence[Request],
        outputs: list[Tensor],
        completer: Completer,
        abort: Callable[[str], None],
    ) -> None:
        super().__init__()
        self._requests = requests
        self._outputs = outputs
        self._completer = completer
        self._abort = abort
        self._future: Future[list[Tensor]] | None = None

    def wait(self, timeout: timedelta = _NO_LIMIT) -> bool:
        deadline = time.monotonic() + timeout.total_seconds() if timeout else None
        for request in self._requests:
            if not self._await(request, deadline):
                raise dist.DistBackendError(f"TIMEOUT: the call did not end within {timeout}, and goes on")
            if request.error is not None:
                raise dist.DistBackendError(*request.error.args)
        return True

    def _await(self, request: Request, deadline: float | None) -> bool:
        try:
            while not request.poll(SLICE_NANOS):
                if deadline is not None and time.monotonic() >= deadline:
                    return False
        except BaseException as interruption:
            # A signal handler has raised. The call must not outlive this wait, or the other ranks wait for ever.
            self._abort(repr(interruption))
            request.poll(20 * SLICE_NANOS)
            raise
        return True

    def is_completed(self) -> bool:
        return all(request.poll(0) for request in self._requests)

    def exception(self) -> Any:
        return next((request.error for request in self._requests if request.error is not None), None)

    def is_success(self) -> bool:
        return self.is_completed() and self.exception() is None

    def result(self) -> list[Tensor]:
        self.wait()
        return self._outputs

    def _source_rank(self) -> int:
        return self._requests[0].source

    source_rank = _source_rank

    def get_future(self) -> Future[list[Tensor]]:
        if self._future is None:
            ended: Future[None] = Future()
            # Only an exception from a callback becomes an error that C++ sees too.
            self._future = ended.then(lambda _: self.result())

            def complete() -> None:
                for request in self._requests:
                    self._await(request, None)
                ended.set_result(None)

            # Collectives end in order, but a message may take any time.
            (Completer() if any(request.is_message for request in self._requests) else self._completer).add(complete)
        return self._future


class StreamWork(dist.Work):
    """Collectives on CUDA tensors, which run on the group's own stream. Waiting for them orders the current stream."""

    def __init__(self, stream: torch.cuda.Stream, outputs: list[Tensor], confirm: Callable[[], None] | None) -> None:
        """`confirm` raises the group's failure once the stream is idle. With it, a wait blocks the host."""
        super().__init__()
        self._stream = stream
        self._outputs = outputs
        self._confirm = confirm
        self._event = stream.record_event()

    def wait(self, timeout: timedelta = _NO_LIMIT) -> bool:
        torch.cuda.current_stream(self._stream.device).wait_event(self._event)
        start = time.monotonic()
        while (self._confirm is not None or timeout) and not self._event.query():
            waited = time.monotonic() - start
            if timeout and waited >= timeout.total_seconds():
                raise dist.DistBackendError(f"TIMEOUT: the call did not end within {timeout}, and goes on")
            time.sleep(min(waited / 16, 0.001))
        if self._confirm is not None:
            self._confirm()
        return True

    def is_completed(self) -> bool:
        return bool(self._event.query())

    def result(self) -> list[Tensor]:
        return self._outputs

    def get_future(self) -> Future[list[Tensor]]:
        future: Future[list[Tensor]] = Future(devices=[self._stream.device])
        with torch.cuda.stream(self._stream):
            future.set_result(self._outputs)
        return future


class BatchWork(dist.Work):
    """The calls of one coalescing manager."""

    def __init__(self, works: Sequence[dist.Work]) -> None:
        super().__init__()
        self._works = works

    def wait(self, timeout: timedelta = _NO_LIMIT) -> bool:
        return all(work.wait(timeout) for work in self._works)

    def is_completed(self) -> bool:
        return all(work.is_completed() for work in self._works)
