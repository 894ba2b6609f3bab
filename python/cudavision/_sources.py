# SPDX-License-Identifier: LGPL-2.1-or-later
"""Turns a source into the first element of a pipeline."""

import fractions
import os
import pathlib
import re
import threading
import urllib.parse
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import SourceError
from ._gst import Gst, GstVideo
from ._memory import WRITE, BufferMap, plane_of
from ._pictures import find_pictures, is_picture, pixels_of, read_pictures

Source: TypeAlias = str | os.PathLike[str] | Iterable[ArrayLike | os.PathLike[str]]
Warn: TypeAlias = Callable[[str], None]

DEFAULT_RATE = 30
SOURCE_NAME = "cudavision-source"
_LARGEST_SIDE = 16384
# The sound may go on for a little longer than the picture.
_SHORTFALL_ALLOWED = 2 * Gst.SECOND
# By the bytes of a sample and the samples of a pixel.
_FORMATS = {
    (1, 1): "GRAY8",
    (1, 3): "RGB",
    (1, 4): "RGBA",
    (2, 1): "GRAY16_LE",
    (2, 3): "ARGB64",
    (2, 4): "RGBA64_LE",
}


def is_uri(text: str) -> bool:
    return re.match(r"[a-zA-Z][\w+.-]*://", text) is not None


class Decoder:
    """Decodes the first video stream at a URI."""

    # The filter keeps sound out of a chain that starts with an element that takes anything.
    description = f'uridecodebin name={SOURCE_NAME} ! capsfilter caps="video/x-raw(ANY)"'
    failure: BaseException | None = None

    def __init__(self, uri: str) -> None:
        self._uri = uri

    def configure(self, element: Gst.Element) -> None:
        element.set_property("uri", self._uri)
        self._element = element

    def shortfall(self, frames: int) -> str | None:
        """Demuxers end without a word where a file is cut off."""
        has_length, length = self._element.query_duration(Gst.Format.TIME)
        has_end, end = self._element.query_position(Gst.Format.TIME)
        # The position may be where the last frame starts, which in a time lapse is long before.
        slack = _SHORTFALL_ALLOWED + 2 * end / max(frames, 1)
        if not (has_length and has_end) or end + slack > length:
            return None
        return f"The video ends at {end / 1e9:.1f} s of {length / 1e9:.1f} s: it may be cut short."

    def start(self) -> None:
        pass

    def join(self) -> None:
        pass


class Feeder:
    """Pushes arrays from a thread of its own, so that reading them overlaps the chain."""

    description = f"appsrc name={SOURCE_NAME} format=time block=true max-bytes=0 max-buffers=2"

    def __init__(self, pictures: Iterable[tuple[str, ArrayLike]], rate: float) -> None:
        if not 1e-6 <= rate <= 1e6:
            raise ValueError(f"The rate must be from 1e-6 to 1e6 frames a second, not {rate}.")
        self._pictures = pictures
        self._rate = fractions.Fraction(float(rate)).limit_denominator(int(min(2e9 / rate, 1e6)))
        self._thread = threading.Thread(target=self._feed, name="cudavision source", daemon=True)
        self.failure: BaseException | None = None

    def configure(self, element: Gst.Element) -> None:
        self._appsrc = element

    def shortfall(self, frames: int) -> None:
        pass

    def start(self) -> None:
        self._thread.start()

    def join(self) -> None:
        # An iterable may wait for ever, as for a camera that is gone.
        if self._thread.is_alive() and self._thread is not threading.current_thread():
            self._thread.join(timeout=1)

    def _feed(self) -> None:
        try:
            for index, (name, picture) in enumerate(self._pictures):
                sample = self._sample(_checked(name, np.asarray(picture)), index)
                if self._appsrc.push_sample(sample) != Gst.FlowReturn.OK:
                    return
        except BaseException as failure:
            self.failure = failure
        self._appsrc.end_of_stream()

    def _sample(self, pixels: NDArray[Any], index: int) -> Gst.Sample:
        height, width, channels = pixels.shape
        name = _FORMATS[pixels.itemsize, channels]
        caps = Gst.Caps.from_string(
            f"video/x-raw,format={name},width={width},height={height},pixel-aspect-ratio=1/1,"
            f"framerate={self._rate.numerator}/{self._rate.denominator}"
        )
        info = GstVideo.VideoInfo.new_from_caps(caps)
        buffer = Gst.Buffer.new_allocate(None, info.size, None)
        buffer.pts = round(index * Gst.SECOND / self._rate)
        buffer.duration = round((index + 1) * Gst.SECOND / self._rate) - buffer.pts
        mapping = BufferMap(buffer, WRITE)
        target = np.atleast_3d(plane_of(mapping, buffer, info, 0))
        if name == "ARGB64":
            target[..., 0] = 0xFFFF
        target[..., -channels:] = pixels
        mapping.close()
        return Gst.Sample.new(buffer, caps, None, None)


def _checked(name: str, pixels: NDArray[Any]) -> NDArray[Any]:
    if pixels.dtype == bool:
        pixels = pixels * np.uint8(255)
    if pixels.dtype.kind != "u" or pixels.itemsize > 2:
        raise SourceError(f"{name} is {pixels.dtype}: scale it to uint8 or uint16.")
    if pixels.ndim != 2 and pixels.shape[2:] not in ((1,), (3,), (4,)):
        raise SourceError(
            f"{name} has the shape {pixels.shape}. A frame is (height, width), "
            "or (height, width, 3) for RGB, or (height, width, 4) for RGBA."
        )
    if not all(1 <= side <= _LARGEST_SIDE for side in pixels.shape[:2]):
        raise SourceError(f"{name} has the shape {pixels.shape}: a side is 1 to {_LARGEST_SIDE}.")
    return np.atleast_3d(pixels)


def _named(source: Iterable[Any]) -> Iterator[tuple[str, ArrayLike]]:
    from PIL import Image

    for index, item in enumerate(source):
        if isinstance(item, str | os.PathLike):
            yield from read_pictures([pathlib.Path(item)])
        else:
            yield f"Frame {index}", pixels_of(item) if isinstance(item, Image.Image) else item


def open_source(source: Source, rate: float, warn: Warn) -> Decoder | Feeder:
    if isinstance(source, np.ndarray):
        if source.shape[2:] in ((1,), (3,), (4,)):
            warn(
                f"An array of shape {source.shape} is read as {len(source)} grey frames. "
                "For one picture, pass [picture]."
            )
        return Feeder(_named([source] if source.ndim == 2 else source), rate)
    if not isinstance(source, str | os.PathLike):
        return Feeder(_named(source), rate)
    if source == "":
        raise FileNotFoundError("The name of the source is empty.")
    if isinstance(source, str) and source.startswith("file:///"):
        source = urllib.parse.unquote(source.removeprefix("file://"), errors="surrogateescape")
    elif isinstance(source, str) and is_uri(source):
        return Decoder(source)
    path = pathlib.Path(source).expanduser().absolute()
    if path.exists() and not path.is_dir():
        return Feeder(read_pictures([path]), rate) if is_picture(path) else Decoder(path.as_uri())
    return Feeder(read_pictures(find_pictures(path, warn)), rate)
