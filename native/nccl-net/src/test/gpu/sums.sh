#!/usr/bin/env bash
# PyTorch processes sum through the plugin by both protocols, over a device that NCCL merges from two rails and under
# the tuner. Then two Java ranks do. NCCL_NET forbids any other network.
export LD_LIBRARY_PATH=$PWD/.build/lib:${LD_LIBRARY_PATH:-} NCCL_NET_PLUGIN=ringway NCCL_NET=Ringway
export NCCL_DEBUG=INFO NCCL_DEBUG_SUBSYS=INIT,NET,GRAPH,TUNING GLOO_SOCKET_IFNAME=lo RINGWAY_TIMEOUT=40s
here=native/nccl-net/src/test/gpu
status=0

# Usage: both_sum PATTERN... -- COMMAND... Each pattern has to match a line of NCCL's log.
both_sum() {
  local output patterns=('via NET/Ringway' 'rank 0 has the right sums' 'rank 1 has the right sums') missing=()
  while [[ $1 != -- ]]; do
    patterns+=("$1")
    shift
  done
  shift
  echo "-- $*"
  output=$(ranks 2 timeout 70 env "$@" 2>&1) || missing+=("an exit status of 0")
  for pattern in "${patterns[@]}"; do
    grep -E -m 1 -e "$pattern" <<<"$output" || missing+=("$pattern")
  done
  if ((${#missing[@]} > 0)); then
    grep -v 'Bytes -> Algo' <<<"$output" | cut -c 1-250 | sed -n 1,300p
    tail -n 40 <<<"$output"
    printf 'FAILED, for want of %s\n' "${missing[@]}"
    status=1
  fi
}

for protocol in tagged write; do
  both_sum "merged device 2 is lo\+lo#2, .* protocol $protocol" 'Made vNic 2' \
    'via NET/Ringway/2' 'rails sent \[[1-9][0-9]*, [1-9]' \
    'TUNER/Ringway: line 3 gives allreduce .* tree .* simple' 'AllReduce: 67108864 Bytes -> Algo TREE proto SIMPLE' \
    'AllReduce: 4000 Bytes -> Algo RING proto SIMPLE' -- \
    RINGWAY_OFI_PROTOCOL=$protocol RINGWAY_OFI_DEVICES=lo+lo \
    NCCL_TUNER_PLUGIN=ringway RINGWAY_TUNER_FILE=$here/tuning.csv python3 $here/sums.py
done
both_sum 'device 0 is lo, .* 1 rail, protocol write' -- RINGWAY_OFI_PROTOCOL=write python3 $here/sums.py
both_sum 'device 0 is lo, .* 1 rail, protocol tagged' -- \
  java --enable-native-access=ALL-UNNAMED -cp "$(ringway classpath)" $here/Sums.java
exit "$status"
