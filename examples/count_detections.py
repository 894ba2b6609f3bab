#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Attaches a detector's boxes to frames as region metas, and has cudacount count them."""

import sys
import time
from collections.abc import Callable, Iterable
from typing import NamedTuple

import gi
import numpy as np
from numpy.typing import NDArray

gi.require_version("Gst", "1.0")
gi.require_version("GstVideo", "1.0")
from gi.repository import Gst, GstVideo  # noqa: E402


class Detection(NamedTuple):
    label: str
    left: float
    top: float
    right: float
    bottom: float
    confidence: float = 1


# Takes a frame as rows of RGB pixels.
Detector = Callable[[NDArray[np.uint8]], Iterable[Detection]]


def attach(buffer: Gst.Buffer, detection: Detection) -> None:
    # PyGObject takes no negative position for a region.
    left, top, right, bottom = (max(round(edge), 0) for edge in detection[1:5])
    region = GstVideo.buffer_add_video_region_of_interest_meta(
        buffer, detection.label, left, top, right - left, bottom - top
    )
    region.add_param(Gst.Structure.new_from_string(f"detection,confidence=(double){detection[5]}"))


def with_detections(sample: Gst.Sample, detect: Detector) -> Gst.Sample:
    # Only a buffer that nothing else holds can take metas, so a pad probe will not do.
    buffer = sample.get_buffer().copy_deep()
    shape = sample.get_caps().get_structure(0)
    pixels = np.frombuffer(buffer.extract_dup(0, buffer.get_size()), np.uint8)
    frame = pixels.reshape(shape.get_value("height"), shape.get_value("width"), 4)
    for detection in detect(frame[:, :, :3]):
        attach(buffer, detection)
    return Gst.Sample.new(buffer, sample.get_caps(), sample.get_segment(), None)


def has_ended(pipeline: Gst.Pipeline) -> bool:
    """Prints its warnings, and raises its error."""
    wanted = Gst.MessageType.WARNING | Gst.MessageType.ERROR | Gst.MessageType.EOS
    while message := pipeline.get_bus().pop_filtered(wanted):
        if message.type == Gst.MessageType.EOS:
            return True
        if message.type == Gst.MessageType.ERROR:
            raise RuntimeError(message.parse_error()[0].message)
        print("Warning:", message.parse_warning()[0].message, file=sys.stderr)
    return False


def count(video: str, detect: Detector, settings: str, sink: str = "fakesink") -> str:
    """Returns cudacount's totals. The strings are written as for gst-launch-1.0."""
    Gst.init([])
    reader = Gst.parse_launch(
        f"{video} ! videoconvert ! video/x-raw,format=RGBx"
        " ! appsink name=frames sync=false max-buffers=2"
    )
    counter = Gst.parse_launch(
        f"appsrc name=boxes format=time ! cudacount name=count {settings} ! {sink}"
    )
    frames, boxes = reader.get_by_name("frames"), counter.get_by_name("boxes")
    try:
        counter.set_state(Gst.State.PLAYING)
        reader.set_state(Gst.State.PLAYING)
        while not has_ended(counter):
            if has_ended(reader):
                boxes.emit("end-of-stream")
            elif boxes.get_property("current-level-bytes") > 0 or frames.get_property("eos"):
                time.sleep(0.001)
            elif sample := frames.emit("try-pull-sample", 100 * Gst.MSECOND):
                boxes.emit("push-sample", with_detections(sample, detect))
        return str(counter.get_by_name("count").get_property("totals") or "")
    finally:
        reader.set_state(Gst.State.NULL)
        counter.set_state(Gst.State.NULL)


def find_ball(frame: NDArray[np.uint8]) -> list[Detection]:
    """Stands for a neural network."""
    rows, columns = np.nonzero(frame[:, :, 1] > 127)
    return [Detection("ball", columns.min(), rows.min(), columns.max() + 1, rows.max() + 1, 0.9)]


if __name__ == "__main__":
    ball = "videotestsrc pattern=ball num-buffers=200"
    print("totals", count(ball, find_ball, "source=ball lines=100,0,100,240"))
