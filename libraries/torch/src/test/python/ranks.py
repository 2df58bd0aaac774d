"""Runs a function on forked ranks, which saves importing PyTorch for each."""

import multiprocessing
import os
import socket
import tempfile
import traceback
from datetime import timedelta

import ringway  # noqa: F401
import torch
import torch.distributed as dist

os.environ["GLOO_SOCKET_IFNAME"] = "lo"
FORK = multiprocessing.get_context("fork")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def run(size, body, backend="ringway", method="file", timeout=timedelta(minutes=1), dies=(), variables=None):
    """Returns what the body returns on each rank, which must be small and plain. Rank 0 ends without destroying its group."""

    def rank_main(rank, init_method, pipe):
        try:
            torch.set_num_threads(1)
            os.environ.update(WORLD_SIZE=str(size), LOCAL_WORLD_SIZE=str(size), RANK=str(rank), **(variables or {}))
            if backend == "nccl" or torch.cuda.is_available():
                os.environ.update(NCCL_HOSTID=f"rank{rank}", NCCL_SOCKET_IFNAME="lo", NCCL_IB_DISABLE="1")
            dist.init_process_group(backend, init_method, timeout, size, rank)
            result = body(rank)
            if rank > 0 or backend != "ringway":
                dist.destroy_process_group()
            pipe.send((True, result))
        except BaseException:  # noqa: BLE001 The parent reports it.
            pipe.send((False, f"rank {rank}: {traceback.format_exc()}"))

    with tempfile.TemporaryDirectory() as folder:
        init_method = f"file://{folder}/store" if method == "file" else f"tcp://127.0.0.1:{free_port()}"
        pipes = [FORK.Pipe(duplex=False) for _ in range(size)]
        processes = [FORK.Process(target=rank_main, args=(r, init_method, pipes[r][1])) for r in range(size)]
        for process in processes:
            process.start()
        try:
            ends = [pipe for rank, (pipe, _) in enumerate(pipes) if rank not in dies]
            outcomes = [pipe.recv() if pipe.poll(120) else (False, "a rank hangs or has crashed") for pipe in ends]
        finally:
            for process in processes:
                process.join(5)
                process.kill()
    assert all(good for good, _ in outcomes), "\n".join(str(text) for good, text in outcomes if not good)
    return [result for _, result in outcomes]
