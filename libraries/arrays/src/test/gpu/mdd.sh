#!/usr/bin/env bash
# MDD beside CuPy.
nvidia-smi --query-gpu=name --format=csv,noheader
bench/arrays/pylops gpu
