#!/usr/bin/env bash
# CGLS beside CuPy, and the kernels beside a copy.
bench/arrays/run gpu
