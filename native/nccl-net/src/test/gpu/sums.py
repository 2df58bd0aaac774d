"""An ordinary PyTorch program, which knows nothing of the network under NCCL."""

import torch
import torch.distributed as dist


def values(rank, count):
    return (torch.arange(count, device="cuda") % 1021 * (rank + 1) + rank).float()


def check(group):
    rank, size = dist.get_rank(), dist.get_world_size()
    for count in (1, 2, 61, 1000, 65_537, 1_000_003, 16 << 20):
        data = values(rank, count)
        dist.all_reduce(data, group=group)
        assert torch.equal(data, sum(values(r, count) for r in range(size))), count
        blocks = torch.empty(size, count, device="cuda")
        dist.all_to_all_single(blocks, values(rank, count).repeat(size, 1), group=group)
        assert all(torch.equal(blocks[r], values(r, count)) for r in range(size))


torch.cuda.set_device(0)
dist.init_process_group("gloo")
# The last communicator takes the plugin with it, and the next loads it again.
for _ in range(2):
    groups = [dist.new_group(backend="nccl") for _ in range(2)]
    for group in groups:
        check(group)
    for group in groups:
        dist.destroy_process_group(group)
print(f"rank {dist.get_rank()} has the right sums", flush=True)
dist.destroy_process_group()
