"""An ordinary PyTorch rank, beside WithPyTorch.java. docs/gpu.md shows how to start both."""

import os

import torch
import torch.distributed as dist

device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", "0")) % torch.cuda.device_count())
dist.init_process_group("nccl", device_id=device)
rank = dist.get_rank()
values = torch.tensor([1.0, rank, 10 * (rank + 1)], device=device)
dist.all_reduce(values)
print(f"PyTorch rank {rank} has the sums {values.tolist()}", flush=True)
dist.barrier()
dist.destroy_process_group()
