#!/usr/bin/env bash
# The conformance suite through UCC on device buffers, blocking and on a stream. RINGWAY_LIBRARY_PATH must lead to a UCC
# that was built for the GPU.
if ringway info | grep '^ucc *not usable'; then
  exit 77
fi
export RINGWAY_BACKEND=ucc UCX_TLS=sm,self,cuda UCC_COLL_TRACE=info RINGWAY_UCC_BLOCKING_WAIT=none
java=(java --enable-native-access=ALL-UNNAMED -cp "native/ucc/target/test-classes:test-lib/*:.build/lib/*")
UCC_COLL_TRACE=warn ranks 2 "${java[@]}" dev.ringway.ucc.StreamsDuringKernel
for trial in devices stream; do
  ranks 2 "${java[@]}" dev.ringway.natives.contract.ContractRanks "$trial" >"ucc-$trial.txt" || { tail "ucc-$trial.txt" && false; }
  grep ' cases$' "ucc-$trial.txt"
  echo "collectives that UCC ran on device memory: $(grep -ci 'coll_init:.*cuda' "ucc-$trial.txt")"
  grep -qi 'coll_init:.*cuda' "ucc-$trial.txt"
done
