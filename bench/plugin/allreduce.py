"""Times PyTorch's allreduce of 64 MiB over whichever network NCCL_NET names."""

import os
import statistics
import time

import torch
import torch.distributed as dist

BYTES, WARM_UP, TIMED = 64 << 20, 10, 30

torch.cuda.set_device(int(os.environ.get("LOCAL_RANK", "0")) % torch.cuda.device_count())
dist.init_process_group("nccl")
data = torch.zeros(BYTES // 4, device="cuda")
seconds = []
for _ in range(WARM_UP + TIMED):
    start = time.perf_counter()
    dist.all_reduce(data)
    torch.cuda.synchronize()
    seconds.append(time.perf_counter() - start)
median = statistics.median(seconds[WARM_UP:])
if dist.get_rank() == 0:
    network = os.environ["NCCL_NET"]
    print(f"{network:8} {median * 1e3:6.1f} ms {BYTES / median / 1e9:5.2f} GB/s")
dist.destroy_process_group()
