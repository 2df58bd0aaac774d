"""Ringway as a back end of torch.distributed: `init_process_group("ringway")`."""

import torch.distributed as dist

from ._group import NAME, ProcessGroup
from ._monitored_barrier import allow_monitored_barrier

__all__ = ["register"]


def register() -> None:
    """Makes the name "ringway" known to PyTorch. Importing this package does so."""
    if NAME not in dist.Backend.backend_list:
        dist.Backend.register_backend(NAME, ProcessGroup, devices=["cpu", "cuda"])
        allow_monitored_barrier(NAME)


register()
