#!/usr/bin/env bash
# MDD beside CuPy, and with Ringway's own dense kernel in place of cuBLAS.
status=0
bench/arrays/pylops gpu || status=1
for problem in "1599 400 201 121 1 32" "631 210 120 90 2 64" "1023 400 400 300 1 32"; do
  read -ra sizes <<<"$problem"
  echo "mdd $problem"
  for blas in auto off; do
    RINGWAY_BLAS=$blas ./ringway run -n 1 bench/arrays/Operations.java mdd "${sizes[@]}" --gpu | paste -s || status=1
  done
done
python3 bench/arrays/peer.py cupy-mdd "${sizes[@]}" | paste -s || status=1
exit $status
