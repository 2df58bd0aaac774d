#!/usr/bin/env bash
# The suite on two ranks over NCCL, with cuBLAS.
java=(java --enable-native-access=ALL-UNNAMED -cp "libraries/arrays/target/test-classes:.build/lib/*:test-lib/*")
ranks 2 "${java[@]}" dev.ringway.arrays.Suite "$(mktemp -d)" gpu FLOAT64 COMPLEX64 FLOAT32 COMPLEX128
