#!/usr/bin/env bash
# `ringway tune` times NCCL over its own sockets, where every protocol is allowed, and PyTorch then runs by that table.
export LD_LIBRARY_PATH=$PWD/.build/lib:${LD_LIBRARY_PATH:-} NCCL_NET_PLUGIN=none NCCL_NET=Socket
export GLOO_SOCKET_IFNAME=lo NCCL_SOCKET_IFNAME=lo RINGWAY_TIMEOUT=40s NCCL_DEBUG=WARN
table=$(mktemp)
trap 'rm -f "$table"' EXIT

ringway info | sed -n '/^plugin/,/^ucc/p' || true
ranks 2 timeout 100 ringway tune allreduce allgather --sizes 4K,256K,16M --output "$table"
cat "$table"
grep -q '^allgather,2,2,4096,' "$table"

output=$(NCCL_TUNER_PLUGIN=ringway RINGWAY_TUNER_FILE=$table NCCL_DEBUG=INFO NCCL_DEBUG_SUBSYS=INIT \
  ranks 2 timeout 70 python3 native/nccl-net/src/test/gpu/sums.py 2>&1) || { tail -n 100 <<<"$output"; exit 1; }
grep -oE 'TUNER/Ringway: .*|rank . has the right sums' <<<"$output" | sort -u
[[ $output == *'TUNER/Ringway: line '*' gives allreduce'* ]]
