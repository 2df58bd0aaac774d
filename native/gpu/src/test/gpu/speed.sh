#!/usr/bin/env bash
# Ringway beside C, and the command's own benchmark with NCCL and with staging.
bench/gpu/compare 1 8 20000 5
bench/gpu/compare 2 $((64 << 20)) 3
bench/gpu/compare 2 8 20
bench/gpu/compare 2 256 200 1 list
ranks 2 ringway bench allreduce --memory device --sizes 8,64M
RINGWAY_BACKEND=engine ranks 2 ringway bench allreduce --memory device --sizes 8,64M
