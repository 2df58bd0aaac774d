#!/usr/bin/env bash
# The process group on CUDA tensors: every collective, and training against NCCL, on two ranks.
ln -sfn "$PWD/.build/lib" libraries/torch/target/native/ringway/lib
export PYTHONPATH=libraries/torch/target/native:libraries/torch/src/test/python TEST_DEVICE=cuda PYTORCH_NVML_BASED_CUDA_CHECK=1
python3 -c 'import torch; print("PyTorch", torch.__version__)'
python3 -m unittest --verbose test_collectives test_training
