# SPDX-License-Identifier: LGPL-2.1-or-later
"""Loads GStreamer and the plugin.

PyGObject copies every frame and every structure that it reads, so those are read through ctypes.
The hash of one of its boxed objects is the address of the C object.
"""

import ctypes
import functools
import pathlib
from typing import Any

import gi

from ._errors import PipelineError

# GStreamer makes libunwind global. C++ libraries that load later, such as PyTorch, would take it
# for their exceptions while libstdc++ has libgcc's unwinder, and abort. So libgcc's goes first.
ctypes.CDLL("libgcc_s.so.1", ctypes.RTLD_GLOBAL)

gi.require_versions({"Gst": "1.0", "GstApp": "1.0", "GstVideo": "1.0"})
from gi.repository import GLib, Gst, GstApp, GstVideo  # noqa: E402

__all__ = ["GLib", "Gst", "GstVideo"]

# PyGObject makes a class at its first use, and another thread could meet it half made.
_CLASSES = {
    Gst: """Buffer Bus Caps Element ElementFactory FlowReturn Format Memory Message MessageType Pad
        ParseError ParseFlags Pipeline ResourceError Sample Segment State StateChangeReturn""",
    GstApp: "AppSink AppSrc",
    GstVideo: "VideoFormatFlags VideoFormatInfo VideoFrame VideoInfo VideoInterlaceMode VideoMeta",
}
for _module, _names in _CLASSES.items():
    for _name in _names.split():
        getattr(_module, _name)

_INSTALLED_PLUGIN = pathlib.Path(__file__).with_name("plugin") / "libgstcudavision.so"
# For short calls, which keep the interpreter's lock.
_core = ctypes.PyDLL("libgstreamer-1.0.so.0")
# For calls that may wait, or reach Python on another thread.
blocking = ctypes.CDLL("libgstreamer-1.0.so.0")


def c_function(name: str, result: Any, *arguments: Any, library: ctypes.CDLL = _core) -> Any:
    function = library[name]
    function.restype, function.argtypes = result, arguments
    return function


_capsule_name = c_function(
    "PyCapsule_GetName", ctypes.c_char_p, ctypes.py_object, library=ctypes.pythonapi
)
_capsule_pointer = c_function(
    "PyCapsule_GetPointer",
    ctypes.c_void_p,
    ctypes.py_object,
    ctypes.c_char_p,
    library=ctypes.pythonapi,
)


def capsule_name(capsule: object) -> bytes | None:
    name: bytes | None = _capsule_name(capsule)
    return name


def capsule_pointer(capsule: object) -> int:
    return int(_capsule_pointer(capsule, capsule_name(capsule)))


def address_of(boxed: object) -> int:
    return hash(boxed)


@functools.cache
def load_plugin() -> pathlib.Path:
    """Prefers the plugin that pip installed with the package. Returns its folder."""
    Gst.init([])
    try:
        if _INSTALLED_PLUGIN.exists():
            plugin = Gst.Plugin.load_file(str(_INSTALLED_PLUGIN))
        else:
            plugin = Gst.Plugin.load_by_name("cudavision")
    except GLib.Error as error:
        raise PipelineError(f"{error.message}. Build the package again for this system.") from None
    if plugin is None:
        raise PipelineError("The cudavision plugin was not found: put it on GST_PLUGIN_PATH.")
    return pathlib.Path(plugin.get_filename()).parent
