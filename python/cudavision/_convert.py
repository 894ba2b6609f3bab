# SPDX-License-Identifier: LGPL-2.1-or-later
"""GstVideoConverter, which PyGObject cannot construct."""

import contextlib
import ctypes
from ctypes import c_int, c_void_p

from ._errors import PipelineError
from ._gst import Gst, GstVideo, address_of, c_function
from ._memory import READ, UNREADABLE, WRITE

_video = ctypes.CDLL("libgstvideo-1.0.so.0")
_map = c_function("gst_video_frame_map", c_int, *[c_void_p] * 3, c_int, library=_video)
_unmap = c_function("gst_video_frame_unmap", None, c_void_p, library=_video)
_new = c_function("gst_video_converter_new", c_void_p, *[c_void_p] * 3, library=_video)
_convert = c_function("gst_video_converter_frame", None, *[c_void_p] * 3, library=_video)
_free = c_function("gst_video_converter_free", None, c_void_p, library=_video)


def converted(sample: Gst.Sample, video_format: str) -> Gst.Sample:
    old = GstVideo.VideoInfo.new_from_caps(sample.get_caps())
    caps = Gst.Caps.from_string(
        f"video/x-raw,format={video_format},width={old.width},height={old.height}"
    )
    new = GstVideo.VideoInfo.new_from_caps(caps)
    # The converter insists that these agree.
    new.fps_n, new.fps_d, new.interlace_mode = old.fps_n, old.fps_d, old.interlace_mode
    result = Gst.Buffer.new_allocate(None, new.size, None)
    source, target = GstVideo.VideoFrame(), GstVideo.VideoFrame()
    with contextlib.ExitStack() as cleanup:
        for frame, info, buffer, flags in (
            (source, old, sample.get_buffer(), READ),
            (target, new, result, WRITE),
        ):
            if not _map(address_of(frame), address_of(info), address_of(buffer), flags):
                raise PipelineError(UNREADABLE)
            cleanup.callback(_unmap, address_of(frame))
        converter = _new(address_of(old), address_of(new), None)
        if converter is None:
            raise PipelineError(f"GStreamer cannot convert {old.finfo.name} frames.")
        cleanup.callback(_free, converter)
        _convert(converter, address_of(source), address_of(target))
    return Gst.Sample.new(result, caps, None, None)
