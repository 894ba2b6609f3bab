# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs pipelines in each GPU's primary context, which is the one that PyTorch and CuPy use."""

import ctypes
import functools
import threading
from ctypes import byref, c_int, c_uint64, c_void_p

from ._gst import Gst, blocking, c_function, capsule_pointer

_POINTER_ATTRIBUTE_DEVICE_ORDINAL = 9
_creating = threading.Lock()
_set_context = c_function("gst_element_set_context", None, c_void_p, c_void_p, library=blocking)


@functools.cache
def _driver() -> ctypes.CDLL:
    return ctypes.CDLL("libcuda.so.1")


@functools.cache
def _primary_context(device: int) -> int | None:
    """A GstContext that lasts as long as the process."""
    # An element asks for a context only after it has loaded both libraries.
    driver, gstcuda = _driver(), ctypes.CDLL("libgstcuda-1.0.so.0")
    handle, context = c_int(), c_void_p()
    if (
        driver.cuInit(0)
        or driver.cuDeviceGet(byref(handle), device)
        or driver.cuDevicePrimaryCtxRetain(byref(context), handle)
    ):
        return None
    wrap = c_function("gst_cuda_context_new_wrapped", c_void_p, c_void_p, c_int, library=gstcuda)
    offer = c_function("gst_context_new_cuda_context", c_void_p, c_void_p, library=gstcuda)
    offered: int | None = offer(wrap(context, handle))
    return offered


def give_context(_bus: Gst.Bus, request: Gst.Message) -> None:
    """Answers a need-context message. With no answer, the element itself reports the failure."""
    if request.parse_context_type()[1] != "gst.cuda.context":
        return
    element = request.src
    with _creating:
        context = _primary_context(max(getattr(element.props, "cuda_device_id", 0), 0))
    if context is not None:
        _set_context(capsule_pointer(element.__gpointer__), context)


def device_of(address: int) -> int:
    device = c_int()
    if status := _driver().cuPointerGetAttribute(
        byref(device), _POINTER_ATTRIBUTE_DEVICE_ORDINAL, c_uint64(address)
    ):
        raise BufferError(f"The frame's GPU could not be found: CUDA error {status}")
    return device.value
