"""Puts Ringway's store through PyTorch's client, and then serves PyTorch's store to Ringway's client."""

import sys
from datetime import timedelta

from torch.distributed import DistStoreError, TCPStore

store = TCPStore("127.0.0.1", int(sys.argv[1]), timeout=timedelta(seconds=60))
store.set("a", "1")
store.append("a", "2")
assert store.add("a", 3) == 15
assert store.compare_set("b", "x", "y") == b"x"
assert store.compare_set("b", "", "y") == b"y"
assert store.compare_set("b", "x", "z") == b"y"
store.multi_set(["c", "d"], ["", "4" * 1_000_000])
assert store.multi_get(["c", "d"]) == [b"", b"4" * 1_000_000]
assert store.check(["a", "b"]) and not store.check(["a", "e"])
assert sorted(store.list_keys()) == ["a", "b", "c", "d"]
assert store.delete_key("a") and not store.delete_key("a")
assert store.num_keys() == 3
store.queue_push("q", "first")
store.queue_push("q", "second")
assert store.queue_len("q") == 2
assert store.queue_pop("q") == b"first"
try:
    store.wait(["e"], timedelta(milliseconds=50))
    sys.exit("a wait for a missing key ended")
except DistStoreError:
    assert store.get("b") == b"y"

server = TCPStore("127.0.0.1", 0, is_master=True, wait_for_workers=False, timeout=timedelta(seconds=60))
server.set("greeting", "from torch")
server.add("count", 2)
print("serving on", server.port, flush=True)
print("got", server.get("reply").decode(), flush=True)
input()
