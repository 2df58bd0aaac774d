"""Describes a call on tensors as the words that TensorCall.java reads."""

import struct
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.distributed import ReduceOp

from ._jvm import Jvm

_TYPES = {
    torch.bool: "BOOL",
    torch.int8: "INT8",
    torch.uint8: "UINT8",
    torch.int16: "INT16",
    torch.int32: "INT32",
    torch.uint32: "UINT32",
    torch.int64: "INT64",
    torch.uint64: "UINT64",
    torch.float8_e4m3fn: "FLOAT8_E4M3",
    torch.float8_e5m2: "FLOAT8_E5M2",
    torch.float16: "FLOAT16",
    torch.bfloat16: "BFLOAT16",
    torch.float32: "FLOAT32",
    torch.float64: "FLOAT64",
    torch.complex64: "COMPLEX64",
    torch.complex128: "COMPLEX128",
}

# Ringway lacks these types. They are reduced in a wider one, and any type can be moved as integers of its size.
_WIDER = {torch.uint16: torch.int32, torch.complex32: torch.complex64}
_SAME_SIZE = {1: "UINT8", 2: "INT16", 4: "INT32", 8: "INT64"}

_OPERATORS = {
    "SUM": "SUM",
    "AVG": "AVERAGE",
    "PRODUCT": "PRODUCT",
    "MIN": "MIN",
    "MAX": "MAX",
    "BAND": "AND",
    "BOR": "OR",
    "BXOR": "XOR",
    "PREMUL_SUM": "SCALED_SUM",
}
_KINDS = {kind.value: _OPERATORS.get(name) for name, kind in ReduceOp.RedOpType.__members__.items()}
_ON_BOOLEANS = {"SUM": "OR", "PRODUCT": "AND"}


class Call:
    """Collects one call's buffers. A tensor is used where it lies if it is dense, and otherwise through a copy."""

    def __init__(self, operation: str, peer: int = 0, tag: int = 0, op: Any = None, is_list: bool = False) -> None:
        self.operation = operation
        self.device: torch.device | None = None
        self.buffers: list[Tensor] = []
        self.in_counts: Sequence[int] = ()
        self.out_counts: Sequence[int] = ()
        self._header = (int(is_list), peer, tag)
        self._op = op
        self._copies_back: list[tuple[Tensor, Tensor]] = []

    def read(self, tensor: Tensor) -> Tensor:
        """Adds a buffer with a tensor's elements, and returns it."""
        if tensor.layout != torch.strided:
            raise ValueError(f"only all_reduce takes sparse tensors, and this one's layout is {tensor.layout}")
        buffer = tensor
        if not tensor.is_contiguous() or tensor.is_conj() or tensor.is_neg():
            buffer = tensor.detach().resolve_conj().resolve_neg().contiguous()
        if self._op is not None and tensor.dtype not in _TYPES:
            buffer = buffer.detach().to(_WIDER.get(tensor.dtype, torch.float32))
        if self.device is None:
            self.device = tensor.device
        if tensor.device != self.device or not (tensor.is_cpu or tensor.is_cuda):
            raise ValueError(
                f"a call's tensors must be on the CPU or on one GPU, not on {self.device} and {tensor.device}"
            )
        if tensor.numel() and not buffer.data_ptr():
            raise ValueError(f"a {type(tensor).__name__} without memory of its own cannot be sent or received")
        self.buffers.append(buffer)
        return buffer

    def write(self, tensor: Tensor) -> None:
        """Adds a buffer that has a tensor's elements before the call, and whose elements the tensor has afterwards."""
        buffer = self.read(tensor)
        if buffer is not tensor:
            self._copies_back.append((tensor, buffer))

    def read_parts(self, parts: Sequence[Tensor]) -> None:
        """Adds a buffer with the elements of several tensors."""
        _require_one_type(parts)
        self.read(torch.cat([part.detach().reshape(-1) for part in parts]))

    def write_parts(self, parts: Sequence[Tensor]) -> None:
        """Adds a buffer whose elements several tensors have afterwards."""
        _require_one_type(parts)
        counts = [part.numel() for part in parts]
        whole = self.read(torch.empty(sum(counts), dtype=parts[0].dtype, device=parts[0].device))
        self._copies_back += zip(parts, whole.split(counts), strict=True)

    def finish(self) -> None:
        """Copies the results that could not be written in place."""
        if self._copies_back:
            with torch.inference_mode():
                for tensor, buffer in self._copies_back:
                    tensor.data.copy_(buffer.view(tensor.shape))

    def words(self, jvm: Jvm) -> list[int]:
        kind, factor = self._operator()
        gpu = self.device.index if self.device is not None and self.device.type == "cuda" else -1
        words = [jvm.operations[self.operation], *self._header, jvm.operators[kind], factor, gpu, len(self.buffers)]
        for buffer in self.buffers:
            type_name = _TYPES.get(buffer.dtype) or _SAME_SIZE[buffer.element_size()]
            words += (buffer.data_ptr(), buffer.numel(), jvm.types[type_name])
        return [*words, len(self.in_counts), *self.in_counts, len(self.out_counts), *self.out_counts]

    def _operator(self) -> tuple[str, int]:
        """Returns Ringway's name of the operator, and the bits of its factor."""
        if self._op is None:
            return "SUM", 0
        kind = _KINDS[int(getattr(self._op, "op", self._op))]
        if kind is None:
            raise ValueError(f"Ringway has no operator like {self._op}")
        if kind == "SCALED_SUM":
            return kind, struct.unpack("q", struct.pack("d", float(self._op.__getstate__()[1])))[0]
        if self.buffers and self.buffers[0].dtype == torch.bool:
            return _ON_BOOLEANS.get(kind, kind), 0
        return kind, 0


def _require_one_type(parts: Sequence[Tensor]) -> None:
    if len({(part.dtype, part.device) for part in parts}) != 1:
        raise ValueError(
            f"the tensors of a list must have one type and one device, not {[part.type() for part in parts]}"
        )
