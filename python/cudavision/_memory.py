# SPDX-License-Identifier: LGPL-2.1-or-later
"""The planes of a GstBuffer as NumPy arrays, with no copy."""

import ctypes
import weakref
from ctypes import c_int, c_size_t, c_void_p
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import PipelineError
from ._gst import Gst, GstVideo, address_of, blocking, c_function

READ, WRITE = 1, 2
# As map_on_device in gst/backend/cuda/mirror_allocator.h.
READ_ON_DEVICE = READ | 1 << 28
UNREADABLE = "A frame could not be read: memory ran out, or CUDA has failed."


class _MapInfo(ctypes.Structure):
    _fields_ = (
        ("memory", c_void_p),
        ("flags", c_int),
        ("data", c_void_p),
        ("size", c_size_t),
        ("maxsize", c_size_t),
        ("reserved", c_void_p * 8),
    )


_map = c_function("gst_buffer_map", c_int, c_void_p, c_void_p, c_int, library=blocking)
_unmap = c_function("gst_buffer_unmap", None, c_void_p, c_void_p, library=blocking)


def is_on_gpu(buffer: Gst.Buffer) -> bool:
    return bool(buffer.n_memory() == 1 and buffer.peek_memory(0).is_type("CudaVisionMemory"))


class BufferMap:
    """Keeps a buffer mapped for as long as any array is made of it."""

    def __init__(self, buffer: Gst.Buffer, flags: int) -> None:
        info = _MapInfo()
        if not _map(address_of(buffer), ctypes.byref(info), flags):
            raise PipelineError(UNREADABLE)
        self.__array_interface__ = {
            "version": 3,
            "typestr": "|u1",
            "shape": (info.size,),
            "data": (info.data, False),
        }
        self.close = weakref.finalize(self, lambda: _unmap(address_of(buffer), ctypes.byref(info)))
        self.close.atexit = False


def plane_of(
    mapping: BufferMap, buffer: Gst.Buffer, info: GstVideo.VideoInfo, index: int
) -> NDArray[Any]:
    """Rows of samples, or rows of pixels where a pixel has several samples in this plane."""
    form, flags = info.finfo, GstVideo.VideoFormatFlags
    if form.flags & (flags.COMPLEX | flags.TILED | flags.PALETTE):
        raise BufferError(
            f"{form.name} frames are not rows of samples. Ask for another format at the end of "
            "the chain, as in '... ! video/x-raw,format=RGB'."
        )
    layout = GstVideo.buffer_get_video_meta(buffer) or info
    component = form.plane.index(index)
    sample = np.dtype("u1" if form.bits <= 8 else "<u2" if form.flags & flags.LE else ">u2")
    pixel_stride = form.pixel_stride[component]
    plane = np.ndarray(
        (
            -(-info.height >> form.h_sub[component]),
            -(-info.width >> form.w_sub[component]),
            pixel_stride // sample.itemsize,
        ),
        sample,
        np.asarray(mapping),
        layout.offset[index],
        (layout.stride[index], pixel_stride, sample.itemsize),
    )
    return plane[..., 0] if plane.shape[2] == 1 else plane
