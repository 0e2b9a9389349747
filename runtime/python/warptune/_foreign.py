"""Arrays of other libraries, through DLPack or the CUDA array interface."""

from typing import Any, NamedTuple

from . import _core
from ._arrays import c_strides, dtype_of
from ._frameworks import Layout, in_items, on_the_host

LEGACY_STREAM = 1  # as both protocols and the driver number it
DLPACK_GPUS = (2, 13)  # plain and managed memory
DLPACK_KINDS = {0: "int", 1: "uint", 2: "float", 4: "bfloat", 5: "complex"}
DLPACK_BOOL = (6, 8, 1)
INTERFACE_KINDS = {"i": "int", "u": "uint", "f": "float", "c": "complex"}


class Foreign(NamedTuple):
    address: int
    layout: Layout  # an empty array may have a negative device
    read_only: bool
    stream: int | None  # the one that the call must run on
    capsule: object = None  # keeps the memory


def take_foreign(array: Any, name: str, stream: int | None) -> Foreign:
    """`stream` is the call's, if it has one yet."""
    if hasattr(array, "__dlpack__"):
        return through_dlpack(array, name, stream or LEGACY_STREAM)
    if hasattr(array, "__cuda_array_interface__"):
        return through_interface(array.__cuda_array_interface__, name)
    raise TypeError(f"{name} must be an array on a GPU, not {array.__class__.__name__}")


def through_dlpack(array: Any, name: str, stream: int) -> Foreign:
    """The array's library makes `stream` wait for the array's pending work."""
    device_type, device = array.__dlpack_device__()
    if device_type not in DLPACK_GPUS:
        raise on_the_host(name)
    try:
        capsule = array.__dlpack__(stream=stream, max_version=(1, 0))
    except TypeError:  # what the protocol prescribes for libraries from before its 1.0
        capsule = array.__dlpack__(stream=stream)
    address, (code, bits, lanes), shape, strides, read_only = _core.open_capsule(capsule)
    text = DLPACK_KINDS[code] + str(bits) if code in DLPACK_KINDS and lanes == 1 else f"of DLPack's type {code}"
    dtype = dtype_of("bool" if (code, bits, lanes) == DLPACK_BOOL else text, name)
    return Foreign(address, Layout(device, dtype, shape, strides or c_strides(shape)), read_only, stream, capsule)


def through_interface(interface: dict[str, Any], name: str) -> Foreign:
    text, shape, (address, read_only) = interface["typestr"], tuple(interface["shape"]), interface["data"]
    if text[0] != ">" and text[1] in INTERFACE_KINDS:
        text = INTERFACE_KINDS[text[1]] + str(8 * int(text[2:]))
    dtype = dtype_of("bool" if text[1:] == "b1" else text, name)
    if interface.get("mask") is not None:
        raise TypeError(f"{name} is a masked array, and must be a plain one")
    device = _core.device_of(address) if all(shape) else -1
    if device < 0 and all(shape):
        raise on_the_host(name)
    strides = in_items(name, interface["strides"], dtype) if interface.get("strides") else c_strides(shape)
    return Foreign(address or 0, Layout(device, dtype, shape, strides), read_only, interface.get("stream"))
