"""Training ends with the weights that PyTorch's own back end gives. TEST_DEVICE=cuda compares with NCCL."""

import os
import unittest

import ranks
import torch
from torch import nn
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.fsdp import fully_shard

DEVICE = os.environ.get("TEST_DEVICE", "cpu")


def train(rank, model):
    optimizer = torch.optim.SGD(model.parameters(), lr=0.05, momentum=0.9)
    generator = torch.Generator().manual_seed(rank)
    for _ in range(10):
        inputs = torch.randn(16, 10, generator=generator).to(DEVICE)
        optimizer.zero_grad()
        nn.functional.mse_loss(model(inputs), inputs[:, :3].sin()).backward()
        optimizer.step()
    whole = [p.full_tensor() if hasattr(p, "full_tensor") else p for p in model.parameters()]
    return torch.cat([p.detach().flatten() for p in whole]).tolist()


def both_ways(rank):
    def network(seed):
        torch.manual_seed(seed)
        return nn.Sequential(nn.Linear(10, 17), nn.Tanh(), nn.Linear(17, 3)).to(DEVICE)

    if DEVICE == "cuda":
        torch.cuda.set_device(0)
    replicated = nn.parallel.DistributedDataParallel(network(rank), bucket_cap_mb=0.0002)
    mesh = init_device_mesh(DEVICE, (torch.distributed.get_world_size(),))
    sharded = network(0)
    for module in (sharded[0], sharded):
        fully_shard(module, mesh=mesh)
    return train(rank, replicated) + train(rank, sharded)


class TrainingTest(unittest.TestCase):
    def test_ddp_and_fully_shard(self):
        for size in (2, 3) if DEVICE == "cpu" else (2,):
            expected = ranks.run(size, both_ways, backend="gloo" if DEVICE == "cpu" else "nccl")
            torch.testing.assert_close(torch.tensor(ranks.run(size, both_ways)), torch.tensor(expected))
