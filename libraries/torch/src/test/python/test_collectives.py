"""Each collective against the same arithmetic on one process. TEST_DEVICE=cuda runs them on a GPU."""

import functools
import os
import unittest

import ranks
import torch
import torch.distributed as dist
from torch.distributed import ReduceOp
from torch.testing import assert_close

DEVICE = os.environ.get("TEST_DEVICE", "cpu")
SIZE = 3 if DEVICE == "cpu" else 2
ORACLES = [
    (ReduceOp.SUM, torch.add),
    (ReduceOp.PRODUCT, torch.mul),
    (ReduceOp.MIN, torch.minimum),
    (ReduceOp.MAX, torch.maximum),
    (ReduceOp.BAND, torch.bitwise_and),
    (ReduceOp.BOR, torch.bitwise_or),
    (ReduceOp.BXOR, torch.bitwise_xor),
]
INTEGERS = [
    torch.bool,
    torch.int8,
    torch.uint8,
    torch.int16,
    torch.uint16,
    torch.int32,
    torch.uint32,
    torch.int64,
    torch.uint64,
]
FLOATS = [torch.float16, torch.bfloat16, torch.float32, torch.float64]


def data(rank, *shape):
    return ((torch.arange(torch.Size(shape).numel()) * 7 + rank * 3) % 5).reshape(shape).float().to(DEVICE)


def strided(tensor):
    """Returns the same elements with gaps between them."""
    return torch.stack([tensor, -tensor], -1)[..., 0]


def total(*shape):
    return sum(data(rank, *shape) for rank in range(SIZE))


def check_types_and_operators(rank):
    for dtype in INTEGERS + FLOATS:
        for op, oracle in ORACLES if dtype in INTEGERS else ORACLES[:4]:
            tensor = data(rank, 11).cpu().to(dtype).to(DEVICE)
            dist.all_reduce(tensor, op)
            exact = torch.bool if dtype == torch.bool else torch.int64
            expected = functools.reduce(oracle, [data(r, 11).cpu().to(exact) for r in range(SIZE)])
            assert_close(tensor.cpu().to(exact), expected, msg=f"{op} of {dtype}")
    mean, scaled, waves = data(rank, 9), data(rank, 9), data(rank, 9) * (1 + 2j)
    dist.all_reduce(mean, ReduceOp.AVG)
    dist.all_reduce(scaled, dist._make_nccl_premul_sum(0.5))
    dist.all_reduce(waves)
    assert_close([mean, scaled, waves], [total(9) / SIZE, total(9) / 2, total(9) * (1 + 2j)])


def check_forms(rank, lay_out):
    def fresh(*shape):
        return lay_out(torch.zeros(shape, device=DEVICE))

    for shape in [(), (0,), (4, 3), (300_000,)]:
        tensor = lay_out(data(rank, *shape))
        dist.all_reduce(tensor, async_op=True).wait()
        assert_close(tensor, total(*shape))
    tensor = lay_out(data(rank, 4, 3))
    dist.broadcast(tensor, 1)
    assert_close(tensor, data(1, 4, 3))
    tensor = lay_out(data(rank, 6))
    dist.reduce(tensor, 1)
    assert_close(tensor, total(6) if rank == 1 else data(rank, 6))

    everyone = range(SIZE)
    for lengths in ([2] * SIZE, list(everyone)):
        parts = [fresh(length, 2) for length in lengths]
        dist.all_gather(parts, lay_out(data(rank, lengths[rank], 2)))
        assert_close(parts, [data(r, lengths[r], 2) for r in everyone])
        own = fresh(lengths[rank])
        dist.reduce_scatter(own, [lay_out(data(rank, length)) for length in lengths])
        assert_close(own, total(lengths[rank]))
    whole, own = fresh(SIZE, 4), fresh(4)
    dist.all_gather_into_tensor(whole, lay_out(data(rank, 1, 4)))
    dist.reduce_scatter_tensor(own, lay_out(data(rank, SIZE * 4)))
    assert_close([whole, own], [torch.stack([data(r, 4) for r in everyone]), total(SIZE, 4)[rank]])

    parts = [fresh(5) for _ in everyone]
    dist.gather(lay_out(data(rank, 5)), parts if rank == 1 else None, 1)
    own = fresh(5)
    dist.scatter(own, parts if rank == 1 else None, 1)
    assert_close(own, data(rank, 5))

    parts = [fresh(r + rank) for r in everyone]
    dist.all_to_all(parts, [lay_out(data(rank + 2 * r, r + rank)) for r in everyone])
    assert_close(parts, [data(r + 2 * rank, r + rank) for r in everyone])
    rows, whole = [r + rank for r in everyone], fresh(sum(everyone) + SIZE * rank, 2)
    dist.all_to_all_single(whole, lay_out(torch.cat([data(rank, n, 2) for n in rows])), rows, rows)
    assert_close(whole, torch.cat([data(r, r + rank, 2) for r in everyone]))

    tensors = [lay_out(data(rank, n)) for n in (1, 5, 40_000)]
    with dist._coalescing_manager(async_ops=True) as manager:
        for tensor in tensors:
            dist.all_reduce(tensor)
    manager.wait()
    assert_close(tensors, [total(n) for n in (1, 5, 40_000)])
    future = dist.all_reduce(lay_out(data(rank, 3)), async_op=True).get_future()
    assert_close(future.then(lambda done: done.value()[0] * 2).wait(), 2 * total(3))
    first = dist.all_reduce(data(rank, 3), async_op=True).get_future()
    nested = first.then(lambda done: dist.all_reduce(done.value()[0], async_op=True).get_future().wait()[0])
    assert_close(nested.wait(), SIZE * total(3))


def check_messages(rank):
    ahead, behind = (rank + 1) % SIZE, (rank - 1) % SIZE
    got = strided(torch.zeros(100_000, device=DEVICE))
    ops = [dist.P2POp(dist.isend, data(rank, 100_000), ahead), dist.P2POp(dist.irecv, got, behind)]
    for work in dist.batch_isend_irecv(ops):
        work.wait()
    assert_close(got, data(behind, 100_000))
    for tag in (1, 2):
        dist.send(data(rank + tag, 3), ahead, tag=tag)
    for tag in (2, 1):
        assert dist.recv(got[:3], tag=tag) == behind
        assert_close(got[:3], data(behind + tag, 3))
    objects = [None] * SIZE
    dist.all_gather_object(objects, {"rank": "x" * rank})
    assert objects == [{"rank": "x" * r} for r in range(SIZE)]
    dist.monitored_barrier()


class CollectivesTest(unittest.TestCase):
    def test_every_collective_type_and_operator(self):
        def body(rank):
            check_types_and_operators(rank)
            check_forms(rank, lambda tensor: tensor)
            check_forms(rank, strided)
            check_messages(rank)

        ranks.run(SIZE, body, method="tcp")

    def test_groups_and_meshes(self):
        def body(rank):
            from torch.distributed._functional_collectives import all_reduce
            from torch.distributed.device_mesh import init_device_mesh

            mesh = init_device_mesh("cpu", (2, 2), mesh_dim_names=("row", "column"))
            ends = dist.new_group([0, 3])
            tensor = torch.tensor([rank + 1.0])
            if rank in (0, 3):
                dist.all_reduce(tensor, group=ends)
            return all_reduce(tensor, "sum", mesh["column"]).item()

        self.assertEqual(ranks.run(4, body), [7, 7, 8, 8])

    def test_a_blocking_wait_can_be_asked_for(self):
        def body(rank):
            work = dist.all_reduce(data(rank, 1 << 20), async_op=True)
            return work.wait() and work.is_completed()

        self.assertEqual(ranks.run(2, body, variables={"RINGWAY_TORCH_BLOCKING_WAIT": "all_reduce"}), [True, True])
