#!/usr/bin/env bash
# PyTorch's allreduce through NCCL's own sockets and through the plugin by each protocol, in turns.
export LD_LIBRARY_PATH=$PWD/.build/lib:${LD_LIBRARY_PATH:-}
status=0

time_with() {
  printf '%-70s' "$*"
  ranks 2 timeout 40 env NCCL_NET_PLUGIN=ringway NCCL_NET=Ringway "$@" python3 bench/plugin/allreduce.py || status=1
}

for _ in 1 2; do
  time_with NCCL_NET_PLUGIN=none NCCL_NET=Socket
  time_with RINGWAY_OFI_PROTOCOL=tagged
  time_with RINGWAY_OFI_PROTOCOL=write
done
# NCCL has this many bytes under way on each connection; its default is half as many.
time_with NCCL_BUFFSIZE=8388608 NCCL_NET_PLUGIN=none NCCL_NET=Socket
time_with NCCL_BUFFSIZE=8388608 RINGWAY_OFI_PROTOCOL=tagged
time_with NCCL_BUFFSIZE=8388608 RINGWAY_OFI_PROTOCOL=write
exit "$status"
