"""Failures are named, and the JVM does the Python process no harm."""

import faulthandler
import gc
import os
import signal
import threading
import time
import unittest
from datetime import timedelta

import ranks
import torch
import torch.distributed as dist


def failure_of(call):
    try:
        call()
    except dist.DistBackendError as error:
        return str(error)
    raise AssertionError("it did not fail")


class ProcessTest(unittest.TestCase):
    def test_a_mismatch_names_both_calls(self):
        for message in ranks.run(2, lambda rank: failure_of(lambda: dist.all_reduce(torch.ones(3 + rank)))):
            self.assertRegex(message, r"MISMATCH: .*FLOAT32 x 3.*FLOAT32 x 4")

    def test_a_lost_rank_fails_a_backward_pass(self):
        def body(rank):
            model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(2, 2))
            loss = model(torch.ones(2)).sum()
            dist.barrier()
            if rank == 1:
                time.sleep(0.5)
                os.kill(os.getpid(), signal.SIGKILL)
            with self.assertRaisesRegex(RuntimeError, "PEER_LOST: rank 1"):
                loss.backward()
            return failure_of(dist.barrier)

        self.assertIn("PEER_LOST: rank 1", ranks.run(2, body, dies=[1])[0])

    def test_the_time_out_is_the_groups(self):
        def body(rank):
            brief = dist.new_group(timeout=timedelta(seconds=2))
            message = failure_of(lambda: dist.barrier(brief)) if rank == 0 else ""
            dist.barrier()
            return message

        self.assertRegex(ranks.run(2, body)[0], "TIMEOUT: rank 0 has waited 2.* for rank 1")

    def test_a_monitored_barrier_names_the_late_ranks(self):
        def body(rank):
            if rank == 0:
                return failure_of(lambda: dist.monitored_barrier(timeout=timedelta(seconds=1), wait_all_ranks=True))
            return failure_of(lambda: dist.recv(torch.ones(1), 0))

        for message in ranks.run(3, body):
            self.assertIn("Ranks 1, 2 failed to pass", message)

    def test_threads_and_handlers_run_during_a_wait_and_ctrl_c_ends_it(self):
        def body(rank):
            if rank == 1:
                return failure_of(lambda: dist.recv(torch.ones(1), 0))
            signal.signal(signal.SIGINT, signal.default_int_handler)
            signal.signal(signal.SIGUSR2, lambda *_: os.kill(os.getpid(), signal.SIGINT))
            threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGUSR2)).start()
            with self.assertRaises(KeyboardInterrupt):
                dist.all_reduce(torch.ones(1))
            return failure_of(dist.barrier)

        for message in ranks.run(2, body):
            self.assertRegex(message, "ABORTED: rank 0 .*KeyboardInterrupt")

    def test_data_loaders_and_the_fault_handler_are_unharmed(self):
        def body(rank):
            faulthandler.enable()
            sums = []
            for batch in torch.utils.data.DataLoader(range(40), 10, num_workers=2, multiprocessing_context="fork"):
                for _ in range(5000):
                    dist.all_reduce(torch.ones(1), async_op=True)
                gc.collect()
                dist.all_reduce(batch)
                sums.append(batch.sum().item())
            return sums

        self.assertEqual(ranks.run(2, body), [[90, 290, 490, 690]] * 2)

    def test_a_rank_may_end_before_its_message_is_received(self):
        def body(rank):
            tensor = torch.tensor(7 * (1 - rank))
            time.sleep(rank)
            (dist.recv if rank else dist.send)(tensor, 1 - rank)
            return tensor.item()

        self.assertEqual(ranks.run(2, body), [7, 7])

    def test_calls_appear_in_the_profiler(self):
        def body(rank):
            with torch.autograd.profiler.profile() as profile:
                dist.all_reduce(torch.ones(3))
                dist.barrier()
            return [event.name for event in profile.function_events]

        self.assertIn("ringway:all_reduce", ranks.run(2, body)[0])

    def test_a_group_can_be_made_again_on_a_store_with_an_old_invitation(self):
        def body(rank):
            store = dist.distributed_c10d._get_default_store()
            sums = []
            for _ in range(3):
                dist.destroy_process_group()
                dist.init_process_group("ringway", store=store, rank=rank, world_size=2)
                tensor = torch.tensor(rank + 1)
                dist.all_reduce(tensor)
                sums.append(tensor.item())
            return sums

        self.assertEqual(ranks.run(2, body, method="tcp"), [[3, 3, 3]] * 2)
