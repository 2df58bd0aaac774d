#!/usr/bin/env bash
# PyTorch's allreduce through the plugin and through NCCL's own sockets, in turns.
export LD_LIBRARY_PATH=$PWD/.build/lib:${LD_LIBRARY_PATH:-}
for _ in 1 2; do
  NCCL_NET_PLUGIN=none NCCL_NET=Socket ranks 2 python3 bench/plugin/allreduce.py
  NCCL_NET_PLUGIN=ringway NCCL_NET=Ringway ranks 2 python3 bench/plugin/allreduce.py
done
