"""Sums a PyTorch tensor through ctypes, on PyTorch's current stream. Usage: torch_sum.py [LIBRARY]"""

import ctypes
import sys
from ctypes import byref, c_char_p, c_int32, c_size_t, c_uint64, c_void_p, sizeof

import torch

WT_U8, WT_U64, WT_SUM = 2, 8, 1


class ReduceArgs(ctypes.Structure):
    """The start of wt_reduce_args. A struct may stop early: the fields that it lacks are zero."""

    _fields_ = [("type", c_int32), ("in_", c_void_p), ("count", c_uint64), ("out", c_void_p), ("op", c_int32),
                ("out_type", c_int32)]


library = ctypes.CDLL(sys.argv[1] if len(sys.argv) > 1 else "libwarptune.so.0")
library.wt_error.restype = c_char_p
handle = c_void_p()


def check(status):
    if status:
        raise RuntimeError(library.wt_error(handle).decode())


pixels = torch.full((1000, 1000), 200, dtype=torch.uint8, device="cuda")
total = torch.empty(1, dtype=torch.int64, device="cuda")
args = ReduceArgs(WT_U8, pixels.data_ptr(), pixels.numel(), total.data_ptr(), WT_SUM, WT_U64)

check(library.wt_create_sized(byref(handle), None, c_size_t(0)))
check(library.wt_set_stream(handle, c_void_p(torch.cuda.current_stream().cuda_stream)))
check(library.wt_reduce_sized(handle, byref(args), c_size_t(sizeof(args))))
print(total.item())
library.wt_destroy(handle)
