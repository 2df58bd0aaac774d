"""Turns each method of PyTorch's ProcessGroup into Ringway's calls."""

import math
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor
from torch.distributed import ReduceOp, Work

from ._call import Call
from ._connection import Connection
from ._monitored_barrier import monitored_barrier
from ._sparse import all_reduce_sparse

NAME = "ringway"

_ANY_SOURCE = -1

Tensors = Tensor | Sequence[Tensor]

# PyTorch's methods are overloaded in C++, in ways that differ between releases, so mypy is not asked to match them.
_Base: Any = dist.ProcessGroup


class ProcessGroup(_Base):  # type: ignore[misc]
    """Stands for the whole process group, as only PyTorch 2.14 and later let Python be one back end inside it.

    Where PyTorch's own overloads allow it, a tensor may stand for a list of one, and an operator or a root for options.
    """

    supports_coalescing = False
    supports_splitting = False

    def __init__(self, store: dist.Store, rank: int, size: int, timeout: timedelta) -> None:
        super().__init__(rank, size)
        self._store = store
        self.connection = Connection(store, rank, size, timeout)
        self._timeout = timeout
        self._name = ""
        self._description = ""

    def _start(self, calls: Sequence[Call], outputs: Sequence[Tensor], opts: Any = None) -> Work:
        return self.connection.start(calls, list(outputs), waits=not getattr(opts, "asyncOp", True))

    def allreduce(self, tensors: Tensors, opts: Any = ReduceOp.SUM) -> Work:
        tensor = _only(tensors)
        if tensor.is_sparse:
            if _operator(opts) != ReduceOp.SUM:
                raise ValueError("sparse tensors can only be summed")
            all_reduce_sparse(self, tensor)
            return self._start([], [tensor])
        call = Call("ALL_REDUCE", op=_operator(opts))
        call.write(tensor)
        return self._start([call], [tensor], opts)

    def allreduce_coalesced(self, tensors: Sequence[Tensor], opts: Any = ReduceOp.SUM) -> Work:
        # A sum of booleans is another operator than a sum of numbers.
        calls = {kind: Call("ALL_REDUCE", op=_operator(opts), is_list=True) for kind in (False, True)}
        for tensor in tensors:
            calls[tensor.dtype == torch.bool].write(tensor)
        return self._start([call for call in calls.values() if call.buffers], tensors, opts)

    def broadcast(self, tensors: Tensors, opts: Any = 0) -> Work:
        tensor = _only(tensors)
        call = Call("BROADCAST", _root(opts))
        (call.read if self.rank() == _root(opts) else call.write)(tensor)
        return self._start([call], [tensor], opts)

    def reduce(self, tensors: Tensors, opts: Any = 0, op: Any = None) -> Work:
        tensor = _only(tensors)
        call = Call("REDUCE", _root(opts), op=getattr(opts, "reduceOp", ReduceOp.SUM) if op is None else op)
        (call.write if self.rank() == _root(opts) else call.read)(tensor)
        return self._start([call], [tensor], opts)

    def allgather(self, outputs: Sequence[Any], inputs: Tensors, opts: Any = None) -> Work:
        parts = self._one_for_each_rank(outputs)
        return self._start([_gather_parts(parts, _only(inputs))], parts, opts)

    def allgather_coalesced(
        self, outputs: Sequence[Sequence[Tensor]], inputs: Sequence[Tensor], opts: Any = None
    ) -> Work:
        by_input = zip(*outputs, strict=True)
        calls = [
            _gather_parts(self._one_for_each_rank(parts), own) for parts, own in zip(by_input, inputs, strict=True)
        ]
        return self._start(calls, [part for parts in outputs for part in parts], opts)

    def all_gather_single(self, output: Tensor, input: Tensor, opts: Any = None) -> Work:
        return self.all_gather_single_coalesced([output], [input], opts)

    def all_gather_single_coalesced(
        self, outputs: Sequence[Tensor], inputs: Sequence[Tensor], opts: Any = None
    ) -> Work:
        calls = [_between(Call("ALL_GATHER"), own, whole) for own, whole in zip(inputs, outputs, strict=True)]
        return self._start(calls, outputs, opts)

    def gather(self, outputs: Sequence[Any], inputs: Tensors, opts: Any = 0) -> Work:
        call = Call("GATHER", _root(opts))
        own = call.read(_only(inputs))
        parts = self._one_for_each_rank(outputs, own.numel()) if self.rank() == _root(opts) else []
        if parts:
            call.write_parts(parts)
        return self._start([call], parts, opts)

    def gather_single(self, output: Tensor, input: Tensor, opts: Any = 0) -> Work:
        call = Call("GATHER", _root(opts))
        call.read(input)
        if self.rank() == _root(opts):
            call.write(output)
        return self._start([call], [output], opts)

    def scatter(self, outputs: Tensors, inputs: Sequence[Any], opts: Any = 0) -> Work:
        output = _only(outputs)
        call = Call("SCATTER", _root(opts))
        if self.rank() == _root(opts):
            call.read_parts(self._one_for_each_rank(inputs, output.numel()))
        call.write(output)
        return self._start([call], [output], opts)

    def reduce_scatter(self, outputs: Tensors, inputs: Sequence[Any], opts: Any = ReduceOp.SUM) -> Work:
        output, parts = _only(outputs), self._one_for_each_rank(inputs)
        call = Call("REDUCE_SCATTER", op=_operator(opts))
        call.read_parts(parts)
        call.write(output)
        call.in_counts = _counts_if_uneven(parts)
        return self._start([call], [output], opts)

    def reduce_scatter_single(self, output: Tensor, input: Tensor, opts: Any = ReduceOp.SUM) -> Work:
        return self.reduce_scatter_single_coalesced([output], [input], opts)

    def reduce_scatter_single_coalesced(
        self, outputs: Sequence[Tensor], inputs: Sequence[Tensor], opts: Any = ReduceOp.SUM
    ) -> Work:
        pairs = zip(inputs, outputs, strict=True)
        return self._start(
            [_between(Call("REDUCE_SCATTER", op=_operator(opts)), *pair) for pair in pairs], outputs, opts
        )

    # A rank cannot tell from its own sizes whether the others' are even, so every all-to-all gives its counts.

    def alltoall(self, outputs: Sequence[Tensor], inputs: Sequence[Tensor], opts: Any = None) -> Work:
        call = Call("ALL_TO_ALL")
        call.read_parts(self._one_for_each_rank(inputs))
        call.write_parts(self._one_for_each_rank(outputs))
        call.in_counts = [part.numel() for part in inputs]
        call.out_counts = [part.numel() for part in outputs]
        return self._start([call], outputs, opts)

    def all_to_all_single(
        self, output: Tensor, input: Tensor, output_rows: Sequence[int], input_rows: Sequence[int], opts: Any = None
    ) -> Work:
        call = _between(Call("ALL_TO_ALL"), input, output)
        call.in_counts = self._counts_of_rows(input, input_rows)
        call.out_counts = self._counts_of_rows(output, output_rows)
        return self._start([call], [output], opts)

    # These are the names of the flat forms before PyTorch 2.13.
    _allgather_base = all_gather_single
    allgather_into_tensor_coalesced = all_gather_single_coalesced
    _reduce_scatter_base = reduce_scatter_single
    reduce_scatter_tensor_coalesced = reduce_scatter_single_coalesced
    alltoall_base = all_to_all_single
    gather_into_tensor = gather_single

    def barrier(self, opts: Any = None) -> Work:
        work = self._start([Call("BARRIER")], [])
        limit = getattr(opts, "timeout", timedelta(0))
        if limit > timedelta(0) and not opts.asyncOp:
            work.wait(limit)
        return work

    def monitored_barrier(self, timeout: timedelta | None = None, wait_all_ranks: bool = False) -> None:
        monitored_barrier(self, self._timeout if timeout is None else timeout, wait_all_ranks)

    def send(self, tensors: Tensors, dstRank: int, tag: int = 0) -> Work:
        call = Call("SEND", dstRank, tag)
        call.read(_only(tensors))
        return self._start([call], [_only(tensors)])

    def recv(self, tensors: Tensors, srcRank: int, tag: int = 0) -> Work:
        # Ringway would take -1 for a wildcard.
        if srcRank < 0 or tag < 0:
            raise ValueError(f"a source and a tag must not be negative, but are {srcRank} and {tag}")
        return self._receive(_only(tensors), srcRank, tag)

    def recv_anysource(self, tensors: Tensors, tag: int = 0) -> Work:
        return self._receive(_only(tensors), _ANY_SOURCE, tag)

    recvAnysource = recv_anysource

    def _receive(self, tensor: Tensor, source: int, tag: int) -> Work:
        call = Call("RECEIVE", source, tag)
        call.write(tensor)
        return self._start([call], [tensor])

    def _one_for_each_rank(self, lists: Sequence[Any], count: int | None = None) -> Sequence[Tensor]:
        parts: Sequence[Tensor] = lists[0] if len(lists) == 1 and not isinstance(lists[0], Tensor) else lists
        if len(parts) != self.size():
            raise ValueError(f"the list has {len(parts)} tensors, but the group has {self.size()} ranks")
        if count is not None and any(part.numel() != count for part in parts):
            raise ValueError(
                f"each tensor of the list must have {count} elements, not {[part.numel() for part in parts]}"
            )
        return parts

    def _counts_of_rows(self, tensor: Tensor, rows: Sequence[int]) -> list[int]:
        total = tensor.shape[0] if tensor.dim() else 1
        rows = rows or [total // self.size()] * self.size()
        if sum(rows) != total or len(rows) != self.size():
            raise ValueError(f"{total} rows cannot be split among {self.size()} ranks as {list(rows)}")
        return [count * math.prod(tensor.shape[1:]) for count in rows]

    def shutdown(self) -> None:
        self.connection.close()

    def abort(self) -> None:
        self.connection.abort("its process group was aborted")
        self.connection.close()

    # PyTorch's own class asks its back ends for these.

    def getBackendName(self) -> str:
        return NAME

    _get_backend_name = getBackendName

    def getGroupName(self) -> str:
        return self._name

    def setGroupName(self, name: str) -> None:
        self._name = name

    def getGroupDesc(self) -> str:
        return self._description

    def setGroupDesc(self, description: str) -> None:
        self._description = description

    @property
    def _device_types(self) -> list[torch.device]:
        return [torch.device("cpu"), torch.device("cuda")]

    def _get_backend(self, device: torch.device) -> "ProcessGroup":
        return self

    def _get_sequence_number_for_group(self) -> int:
        return self.connection.calls

    def get_group_store(self) -> dist.Store:
        return self._store

    def _has_hooks(self) -> bool:
        return False

    def _start_coalescing(self, device: torch.device) -> None:
        self.connection.begin_batch()

    def _end_coalescing(self, device: torch.device) -> Work:
        return self.connection.end_batch()

    def _wait_for_pending_works(self) -> None:
        pass


def _only(tensors: Tensors) -> Tensor:
    if isinstance(tensors, Tensor):
        return tensors
    if len(tensors) != 1:
        raise ValueError(f"expected one tensor for each rank, not {len(tensors)}")
    return tensors[0]


def _operator(opts: Any) -> Any:
    return getattr(opts, "reduceOp", opts)


def _root(opts: Any) -> int:
    return int(getattr(opts, "rootRank", opts))


def _between(call: Call, input: Tensor, output: Tensor) -> Call:
    call.read(input)
    call.write(output)
    return call


def _counts_if_uneven(parts: Sequence[Tensor]) -> list[int]:
    counts = [part.numel() for part in parts]
    return counts if len(set(counts)) > 1 else []


def _gather_parts(parts: Sequence[Tensor], own: Tensor) -> Call:
    call = Call("ALL_GATHER")
    call.read(own)
    call.write_parts(parts)
    call.out_counts = _counts_if_uneven(parts)
    return call
