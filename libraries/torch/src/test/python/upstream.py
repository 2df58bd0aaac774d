"""Runs PyTorch's own distributed suite: upstream.py BACKEND [PATTERN].

The suite skips many tests by the back end's name, so it is told that it runs on Gloo, and each group that it asks of Gloo
is made on BACKEND. A test that fails is run on Gloo too. It counts against BACKEND only if it passes there.
"""

import os
import re
import signal
import sys
import tempfile
import types
import unittest

import ranks
import torch
from torch.distributed import distributed_c10d

SIZE = 3
SECONDS = 90

# These test Gloo's own name or error texts.
EXCEPTIONS = {
    "test_barrier_timeout_full_group",
    "test_ddp_logging_data_cpu",
    "test_monitored_barrier_gloo_rank_0_timeout",
}

# The suite imports expecttest for features that these tests do not use.
sys.modules["expecttest"] = types.SimpleNamespace(TestCase=unittest.TestCase, ACCEPT=False)
os.environ.update(BACKEND="gloo", WORLD_SIZE=str(SIZE), LOCAL_WORLD_SIZE=str(SIZE), MASTER_ADDR="127.0.0.1")

from torch.testing._internal.common_distributed import TEST_SKIPS
from torch.testing._internal.distributed import distributed_test

SKIPS = {skip.exit_code for skip in TEST_SKIPS.values()}


class Suite(distributed_test.TestDistBackend, distributed_test.DistributedTest._DistTestBase):
    pass


def replace_gloo(backend):
    plugin = distributed_c10d.Backend._plugins[backend.upper()]
    make = distributed_c10d._new_process_group_helper

    def make_instead(size, rank, members, name, *arguments, **options):
        group, store = make(size, rank, members, backend if name == "gloo" else name, *arguments, **options)
        assert store is None or name != "gloo" or isinstance(group, plugin.creator_fn)
        if store is not None:
            distributed_c10d._world.pg_map[group] = (name, store)
        return group, store

    distributed_c10d._new_process_group_helper = make_instead
    # The suite would look for profiler events with Gloo's name.
    distributed_test.PROFILING_SUPPORTED_BACKENDS.clear()
    distributed_test.SEND_RECV_PROFILING_SUPPORTED_BACKENDS.clear()


def rank_main(backend, rank, name, folder, pipe):
    log = os.open(f"{folder}/log", os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    os.dup2(log, 1)
    os.dup2(log, 2)
    os.environ["TEMP_DIR"] = folder
    signal.alarm(SECONDS)
    torch.set_num_threads(1)
    if backend != "gloo":
        replace_gloo(backend)
    Suite._run(rank, name, f"{folder}/store", pipe)


def run(backend, name):
    """Returns passed, skipped or failed, and the ranks' output."""
    if getattr(getattr(Suite, name), "__unittest_skip__", False):
        return "skipped", ""
    with tempfile.TemporaryDirectory() as folder:
        for part in ("barrier", "test_dir", "init_dir"):
            os.mkdir(f"{folder}/{part}")
        pipes = [ranks.FORK.Pipe() for _ in range(SIZE)]
        processes = [
            ranks.FORK.Process(target=rank_main, args=(backend, r, name, folder, pipes[r][1])) for r in range(SIZE)
        ]
        for process in processes:
            process.start()
        while any(process.is_alive() for process in processes):
            if {process.exitcode for process in processes} - {None, 0} - SKIPS:
                break
            next((process for process in processes if process.is_alive()), processes[0]).join(0.05)
        codes = {process.exitcode for process in processes}
        for process in processes:
            process.kill()
            process.join()
        with open(f"{folder}/log") as log:
            return "passed" if codes == {0} else "skipped" if codes <= SKIPS | {0} else "failed", log.read()


def main(backend, pattern=""):
    counts = dict.fromkeys(["passed", "skipped", "failed", "failed on Gloo too", "excepted"], 0)
    for name in unittest.defaultTestLoader.getTestCaseNames(Suite):
        if not re.search(pattern, name):
            continue
        verdict, output = ("excepted", "") if name in EXCEPTIONS else run(backend, name)
        if verdict == "failed" and run("gloo", name)[0] == "failed":
            verdict = "failed on Gloo too"
        counts[verdict] += 1
        if verdict != "skipped":
            print(name, verdict, flush=True)
        if verdict == "failed":
            print(output[-6000:], flush=True)
    print(", ".join(f"{count} {verdict}" for verdict, count in counts.items()))
    sys.exit(counts["failed"] > 0 or counts["passed"] == 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
