#!/usr/bin/env bash
# The suite on two ranks over NCCL with cuBLAS, and on one with Ringway's own dense kernel; the known norms; the garbage.
java=(java --enable-native-access=ALL-UNNAMED -cp "libraries/arrays/target/test-classes:.build/lib/*:test-lib/*")
suite=(dev.ringway.arrays.Suite "$(mktemp -d)" gpu FLOAT64 COMPLEX64 FLOAT32 COMPLEX128)
status=0
RINGWAY_BLAS=off "${java[@]}" "${suite[@]}" || status=1
ranks 2 "${java[@]}" "${suite[@]}" || status=1
for size in 1 2; do
  [[ $(ranks $size "${java[@]}" examples/Inversion.java 128 10 --gpu | tee /dev/stderr) == *317.4845769*723.6539478* ]] || status=1
done
[[ $("${java[@]}" dev.ringway.arrays.HostTest\$Garbage gpu | tee /dev/stderr) == *"[0, 0, 0, 0, 0, 0]" ]] || status=1
exit $status
