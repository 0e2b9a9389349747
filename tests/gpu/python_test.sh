#!/usr/bin/env bash
# The package's tests, with both frameworks. They run on your python3, which needs these modules.
set -euo pipefail
python3 -c 'import cupy, expecttest, hypothesis, numpy, pytest, torch, xdist'
PYTHONPATH=${BUILD:-build}/python python3 -B -m pytest -q -n auto --dist loadgroup tests/python tests/gpu/torch_*.py
