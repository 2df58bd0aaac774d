#!/usr/bin/env bash
# A Java rank and a PyTorch rank sum together: first with PyTorch as rank 0, then under torchrun with Java as rank 0.
export RINGWAY_TIMEOUT=60s
CLASSPATH=$(ringway classpath)
export CLASSPATH
# shellcheck disable=SC2016 # Each rank's shell expands it.
rank='if [ "$RANK" = "$0" ]; then exec java --enable-native-access=ALL-UNNAMED examples/WithPyTorch.java; fi
exec python3 examples/with_pytorch.py'

both_sum() {
  [[ $(tee /dev/stderr | grep -c 'has the sums \[2.0, 1.0, 30.0\]') == 2 ]]
}

ranks 2 sh -c "$rank" 1 | both_sum
NCCL_SOCKET_IFNAME=lo NCCL_IB_DISABLE=1 python3 -m torch.distributed.run --nproc-per-node 2 --master-addr 127.0.0.1 \
  --master-port "$(free-port)" --no-python sh -c "export NCCL_HOSTID=rank\$RANK; $rank" 0 | both_sum
