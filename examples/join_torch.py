"""A PyTorch rank that sums with the Java rank of JoinTorch.java. docs/pytorch.md says how to start them."""

import ringway  # noqa: F401
import torch
import torch.distributed as dist

dist.init_process_group("ringway")
rank = dist.get_rank()
values = torch.tensor([1.0, rank, rank * rank])
dist.all_reduce(values)
print(f"Python rank {rank} has the sums {values.tolist()}")
