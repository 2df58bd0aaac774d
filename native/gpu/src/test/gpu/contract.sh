#!/usr/bin/env bash
# The conformance suite and the failure scenarios, on one rank and on two.
ringway info
junit native/gpu dev.ringway.gpu.RealGpuTest
