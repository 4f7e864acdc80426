"""Test processes that run side by side get one thread each. Sharing cores slows PyTorch badly."""

import os

if "PYTEST_XDIST_WORKER" in os.environ:  # Their notebooks' kernels inherit it.
    os.environ["OMP_NUM_THREADS"] = "1"
