# SPDX-License-Identifier: LGPL-2.1-or-later
"""A frame that has left the chain. Nothing is downloaded, converted or read until it is used."""

import ctypes
import functools
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _cuda
from ._convert import converted
from ._gst import Gst, GstVideo, capsule_name, capsule_pointer
from ._memory import READ, READ_ON_DEVICE, BufferMap, is_on_gpu, plane_of
from ._results import Results, seconds

_DLPACK_CPU, _DLPACK_CUDA = 1, 2
# Where the DLDevice lies in each of DLPack's structures.
_DEVICE_OFFSETS = {b"dltensor": 8, b"dltensor_versioned": 40}

# The formats that need no conversion, and where their grey, RGB or RGBA lies in a pixel.
_CHANNELS: dict[str, Any] = {
    "GRAY8": np.s_[:],
    "GRAY16_LE": np.s_[:],
    "GRAY16_BE": np.s_[:],
    "RGB": np.s_[:],
    "RGBA": np.s_[:],
    "RGBx": np.s_[..., :3],
    "ARGB64": np.s_[..., 1:],
    "RGBA64_LE": np.s_[:],
}


class _Picture:
    """A sample and its mappings. A frame's planes share it, and it refers to none of them, so the
    buffer is given back without waiting for the garbage collector."""

    def __init__(self, sample: Gst.Sample) -> None:
        self.sample = sample
        self.buffer = sample.get_buffer()
        self.info = GstVideo.VideoInfo.new_from_caps(sample.get_caps())
        self._mappings: dict[int, BufferMap] = {}

    def plane(self, index: int, flags: int) -> NDArray[Any]:
        if flags not in self._mappings:
            self._mappings[flags] = BufferMap(self.buffer, flags)
        return plane_of(self._mappings[flags], self.buffer, self.info, index)

    def image(self) -> NDArray[Any]:
        form = self.info.finfo
        if form.name not in _CHANNELS:
            return self._converted().image()
        image: NDArray[Any] = self.plane(0, READ)[_CHANNELS[form.name]]
        image = image.astype(image.dtype.newbyteorder("="), copy=False)
        image.flags.writeable = False
        return image

    def _converted(self) -> "_Picture":
        info, flags = self.info, GstVideo.VideoFormatFlags
        is_deep = info.finfo.depth[0] > 8
        if info.finfo.flags & flags.GRAY:
            name = "GRAY16_LE"
        elif info.finfo.flags & flags.ALPHA and not info.finfo.flags & flags.PALETTE:
            name = "RGBA64_LE" if is_deep else "RGBA"
        else:
            name = "ARGB64" if is_deep else "RGB"
        return _Picture(converted(self.sample, name))


class Plane:
    """One plane of a frame, as it is stored. `torch.from_dlpack()` and `cupy.from_dlpack()` take it
    with no copy, and `numpy.asarray()` gives it in host memory."""

    def __init__(self, picture: _Picture, index: int) -> None:
        self._picture, self._index = picture, index

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        plane = self._picture.plane(self._index, READ)
        plane.flags.writeable = False
        return np.array(plane, dtype) if copy else np.asarray(plane, dtype)

    def __dlpack_device__(self) -> tuple[int, int]:
        if not is_on_gpu(self._picture.buffer):
            return _DLPACK_CPU, 0
        plane = self._picture.plane(self._index, READ_ON_DEVICE)
        return _DLPACK_CUDA, _cuda.device_of(plane.ctypes.data)

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        """The picture is finished before it is handed over, so it suits every `stream`."""
        # Before 2.1 NumPy refuses a version, and the protocol has the consumer ask again without.
        options: dict[str, Any] = {"max_version": max_version} if max_version else {}
        device = self.__dlpack_device__()
        wanted = device if dl_device is None else (int(dl_device[0]), dl_device[1])
        if wanted == (_DLPACK_CPU, 0) and (wanted == device or copy is not False):
            plane = self._picture.plane(self._index, READ)
            return (plane.copy() if copy else plane).__dlpack__(**options)
        if wanted != device or copy:
            raise BufferError("Take the plane where it is, and then copy or move the tensor.")

        # NumPy makes the capsule, with a deleter that any thread may call, and never reads the
        # samples. Only the device that it states is wrong.
        capsule = self._picture.plane(self._index, READ_ON_DEVICE).__dlpack__(**options)
        field = capsule_pointer(capsule) + _DEVICE_OFFSETS[capsule_name(capsule) or b""]
        (ctypes.c_int32 * 2).from_address(field)[:] = list(device)
        return capsule


class Frame:
    """A frame and its results. It stays valid after the loop, as does all that is taken from it."""

    def __init__(self, sample: Gst.Sample, index: int) -> None:
        self._sample = sample
        self.index = index
        """Counts the frames that leave the chain, from 0."""

    @functools.cached_property
    def _picture(self) -> _Picture:
        return _Picture(self._sample)

    @property
    def time(self) -> float:
        """Stream time in seconds, or NaN."""
        timestamp = self._sample.get_buffer().pts
        return seconds(self._sample.get_segment().to_stream_time(Gst.Format.TIME, timestamp))

    @property
    def format(self) -> str:
        """GStreamer's name for the layout of `planes`, such as "NV12"."""
        return str(self._picture.info.finfo.name)

    @functools.cached_property
    def image(self) -> NDArray[Any]:
        """A read-only array of grey, RGB or RGBA pixels, as uint8 or uint16."""
        return self._picture.image()

    @property
    def planes(self) -> tuple[Plane, ...]:
        return tuple(Plane(self._picture, n) for n in range(self._picture.info.finfo.n_planes))

    @functools.cached_property
    def results(self) -> Mapping[str, NDArray[np.void]]:
        """A structured array for each analyser, with a field for each column."""
        return Results(self._sample.get_buffer())

    def __repr__(self) -> str:
        size = f"{self._picture.info.width}x{self._picture.info.height}"
        return f"<Frame {self.index} at {self.time:.3f} s, {size} {self.format}>"
