#!/usr/bin/env bash
# The suite on one rank with Ringway's own dense kernels; the known norms; the garbage.
java=(java --enable-native-access=ALL-UNNAMED -cp "libraries/arrays/target/test-classes:.build/lib/*:test-lib/*")
suite=(dev.ringway.arrays.Suite "$(mktemp -d)" gpu FLOAT64 COMPLEX64 FLOAT32 COMPLEX128)
status=0
for families in array,stencil,solver,movement,proximal operator,signal fourier; do
  echo "$families"
  RINGWAY_BLAS=off "${java[@]}" -Dlarge=true -Dfamilies=$families "${suite[@]}" || status=1
done
for size in 1 2; do
  [[ $(ranks $size "${java[@]}" examples/Inversion.java 128 10 --gpu | tee /dev/stderr) == *317.4845769*723.6539478* ]] || status=1
done
[[ $("${java[@]}" dev.ringway.arrays.HostTest\$Garbage gpu | tee /dev/stderr) == *"[0, 0, 0, 0, 0, 0]" ]] || status=1
exit $status
