"""A ctypes binding that is read from warptune.h, so that it cannot drift from it."""

import ctypes
import re

HEADER = re.sub(r"/\*.*?\*/", "", open("runtime/include/warptune.h").read(), flags=re.S)
CONSTANTS = {name: int(number) for name, number in re.findall(r"WT_(\w+) = (\d+)", HEADER)}


class Number(ctypes.Union):
    _fields_ = [("integer", ctypes.c_int64), ("real", ctypes.c_double)]


class Scalar(ctypes.Structure):
    _fields_ = [("kind", ctypes.c_int64), ("value", Number)]


TYPES = {"bool": ctypes.c_bool, "uint32_t": ctypes.c_uint32, "uint64_t": ctypes.c_uint64, "size_t": ctypes.c_size_t,
         "wt_type": ctypes.c_int32, "wt_op": ctypes.c_int32, "wt_compare": ctypes.c_int32, "wt_scalar": Scalar}
for struct, body in re.findall(r"typedef struct (wt_code|wt_segments|wt_\w+_args) \{(.*?)\}", HEADER, flags=re.S):
    fields = [(name, ctypes.c_void_p if star else TYPES[kind])
              for kind, star, name in re.findall(r"(\w+) (\*?)(\w+);", body)]
    TYPES[struct] = type(struct, (ctypes.Structure,), {"_fields_": fields})


def convert(kind, value):
    """A tensor gives its address, a string its constant, a dictionary a struct, and a number a scalar if one is due."""
    if hasattr(value, "data_ptr"):
        return value.data_ptr()
    if isinstance(value, str):
        return CONSTANTS[value]
    if isinstance(value, dict):
        kinds = dict(kind._fields_)
        return kind(**{name: convert(kinds[name], each) for name, each in value.items()})
    if kind is Scalar and isinstance(value, float):
        return Scalar(CONSTANTS["SCALAR_REAL"], Number(real=value))
    return Scalar(CONSTANTS["SCALAR_INT"], Number(integer=value)) if kind is Scalar else value


class Handle:
    def __init__(self, path):
        self.library = ctypes.CDLL(path)
        self.library.wt_error.restype = ctypes.c_char_p
        self.handle = ctypes.c_void_p()
        self.check(self.library.wt_create_sized(ctypes.byref(self.handle), None, ctypes.c_size_t(0)))

    def check(self, status):
        if status:
            raise RuntimeError(self.library.wt_error(self.handle).decode())

    def call(self, name, stream, fields):
        args = convert(TYPES[f"wt_{name}_args"], fields)
        self.check(self.library.wt_set_stream(self.handle, ctypes.c_void_p(stream)))
        function = getattr(self.library, f"wt_{name}_sized")
        self.check(function(self.handle, ctypes.byref(args), ctypes.c_size_t(ctypes.sizeof(args))))

    def close(self):
        self.library.wt_destroy(self.handle)
