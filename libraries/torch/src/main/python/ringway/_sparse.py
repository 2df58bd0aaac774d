"""The sum of sparse tensors, which DistributedDataParallel needs for sparse embeddings."""

from typing import Any

import torch
from torch import Tensor


def all_reduce_sparse(group: Any, tensor: Tensor) -> None:
    """Gathers every rank's entries and adds them, before it returns."""
    own = tensor.detach().coalesce()
    sizes = torch.empty(group.size(), dtype=torch.int64)
    group.all_gather_single(sizes, torch.tensor([own.values().shape[0]])).wait()
    indices = [own.indices().new_empty(own.sparse_dim(), count) for count in sizes.tolist()]
    values = [own.values().new_empty(count, *own.values().shape[1:]) for count in sizes.tolist()]
    group.allgather([indices], [own.indices()]).wait()
    group.allgather([values], [own.values()]).wait()
    total = torch.sparse_coo_tensor(torch.cat(indices, 1), torch.cat(values), own.shape, check_invariants=False)
    with torch.no_grad():
        tensor.copy_(total.coalesce())
