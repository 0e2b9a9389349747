#!/usr/bin/env bash
# Calls on PyTorch's tensors, through ctypes, agree with PyTorch and NumPy; and the example gives its sum.
set -euo pipefail
library=${BUILD:-build}/libwarptune.so

if ! python3 -c 'import importlib.util as u, sys; sys.exit(not (u.find_spec("torch") and u.find_spec("numpy")))'; then
    echo "this test needs python3 with PyTorch and NumPy" >&2
    exit 1
fi
python3 docs/examples/torch_sum.py "$library" | diff - <(echo 200000000) &
example=$!
python3 -B tests/gpu/torch_agreement.py "$library"
wait $example
