#!/usr/bin/env bash
# Two PyTorch processes, and then two Java ranks, sum through the plugin. NCCL_NET forbids any other network.
export LD_LIBRARY_PATH=$PWD/.build/lib:${LD_LIBRARY_PATH:-} NCCL_NET_PLUGIN=ringway NCCL_NET=Ringway
export NCCL_DEBUG=INFO NCCL_DEBUG_SUBSYS=INIT,NET GLOO_SOCKET_IFNAME=lo RINGWAY_TIMEOUT=60s

both_sum() {
  local output
  output=$(ranks 2 "$@" 2>&1) || { echo "$output"; return 1; }
  grep -E 'NET/Ringway: |WARN|right sums' <<<"$output"
  [[ $output == *'via NET/Ringway'* && $(grep -c 'has the right sums' <<<"$output") == 2 ]]
}

both_sum python3 native/nccl-net/src/test/gpu/sums.py
both_sum java --enable-native-access=ALL-UNNAMED -cp "$(ringway classpath)" native/nccl-net/src/test/gpu/Sums.java
