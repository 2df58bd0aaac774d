#!/usr/bin/env bash
# The conformance suite and the failure scenarios, on one rank and on two.
ringway info
junit gpu dev.ringway.gpu.RealGpuTest
