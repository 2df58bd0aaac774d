"""Calls dev.ringway.torch.Entry, in a JVM that starts inside this process on first use."""

import ctypes
import os
import struct
import threading
from pathlib import Path

from torch.distributed import DistBackendError

# A wait returns to Python this often, so that signal handlers run.
SLICE_NANOS = 50_000_000

_BAD_ARGUMENT = -1
_MAX_TEXT_BYTES = 1 << 16


class Jvm:
    """The functions of the Java side, and the numbers of its constants. The GIL is free during each call."""

    def __init__(self) -> None:
        package = Path(__file__).resolve().parent
        library = ctypes.CDLL(str(package / "libbridge.so"))
        jars = [os.fsencode(jar) for jar in sorted((package / "lib").iterdir())]
        self._start_arguments = (os.fsencode(package / "runtime"), (ctypes.c_char_p * len(jars))(*jars), len(jars))
        library.ringway_start.restype = ctypes.c_char_p
        if trouble := library.ringway_start(*self._start_arguments):
            raise DistBackendError(trouble.decode())
        self._call = library.ringway_call
        self._call.restype = ctypes.c_int64
        self.forked = False
        os.register_at_fork(after_in_child=lambda: setattr(self, "forked", True))

        self._functions = {"NAMES": 0}
        self._functions, self.operations, self.types, self.operators = (
            {name: number for number, name in enumerate(line.split())}
            for line in self.fetch("NAMES").decode().splitlines()
        )

    def call(self, function: str, *words: int) -> int:
        if self.forked:
            raise DistBackendError("a forked child cannot use its parent's Ringway; start it with the spawn method")
        result: int = self._call(struct.pack(f"{len(words) + 1}q", self._functions[function], *words))
        if result < 0:
            message = self.fetch("ERROR_TEXT").decode(errors="replace")
            raise ValueError(message) if result == _BAD_ARGUMENT else DistBackendError(message)
        return result

    def give(self, function: str, *words: int, data: bytes) -> int:
        """Calls a function whose last argument is some bytes."""
        memory = ctypes.create_string_buffer(data)
        return self.call(function, *words, ctypes.addressof(memory), len(data))

    def fetch(self, function: str, *words: int) -> bytes:
        """Calls a function whose result is some bytes."""
        memory = ctypes.create_string_buffer(_MAX_TEXT_BYTES)
        length = self.call(function, *words, ctypes.addressof(memory), len(memory))
        return memory.raw[:length]


_lock = threading.Lock()
_started: Jvm | None = None


def jvm() -> Jvm:
    global _started
    with _lock:
        if _started is None:
            _started = Jvm()
        return _started
