#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Feeds NumPy frames to cudanormxcorr, and reads each displacement field back into NumPy."""

import sys
import warnings

import gi
import numpy as np
from numpy.typing import NDArray

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402

WIDTH, HEIGHT = 256, 192


def specimen(stretch: float, drop: float) -> NDArray[np.uint8]:
    """Stands for a camera: speckles, stretched along x about the middle and moved down."""
    spots = np.random.default_rng(1).uniform(-10, (WIDTH + 10, HEIGHT + 10), (2500, 2))
    x = (np.arange(WIDTH) - WIDTH / 2) / (1 + stretch) + WIDTH / 2
    y = np.arange(HEIGHT) - drop
    across = np.exp(-((x - spots[:, :1]) ** 2) / 6)
    down = np.exp(-((y - spots[:, 1:]) ** 2) / 6)
    frame: NDArray[np.uint8] = (255 * np.tanh(down.T @ across / 2)).astype(np.uint8)
    return frame


def column_names(result: Gst.Structure) -> list[str]:
    """With gst-python installed, `list(result["columns"])` does the same."""
    _, names = result.get_array("columns")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        return [names.get_nth(i) for i in range(names.n_values)]


def field_of(result: Gst.Structure) -> NDArray[np.void]:
    """The table as a 2-D grid of records, with a field for each column: `field["u"][row, col]`."""
    record = np.dtype([(name, "<f8") for name in column_names(result)])
    points = np.frombuffer(result.get_value("table").get_data(), record)
    return points.reshape(-1, len(np.unique(points["x"])))


def describe(frame: int, field: NDArray[np.void]) -> str:
    u, v, exx = field["u"], field["v"], field["exx"]
    return (
        f"frame={frame} rows={u.shape[0]} columns={u.shape[1]} found={field['found'].sum():.0f}"
        f" left_u={np.nanmean(u[:, 0]):.3f} right_u={np.nanmean(u[:, -1]):.3f}"
        f" v={np.nanmean(v):.3f} exx={np.nanmean(exx):.5f}"
    )


def main() -> None:
    Gst.init(sys.argv)
    pipeline = Gst.parse_launch(
        f"appsrc name=source caps=video/x-raw,format=GRAY8,width={WIDTH},height={HEIGHT}"
        " ! cudanormxcorr roi=16,16,225,161 grid-step=16 max-items=0 post-messages=true"
        " ! fakesink"
    )
    source = pipeline.get_by_name("source")
    pipeline.set_state(Gst.State.PLAYING)
    for n in range(5):
        frame = specimen(stretch=0.002 * n, drop=0.3 * n)
        source.emit("push-buffer", Gst.Buffer.new_wrapped(frame.tobytes()))
    source.emit("end-of-stream")

    wanted = Gst.MessageType.ELEMENT | Gst.MessageType.ERROR | Gst.MessageType.EOS
    try:
        while True:
            message = pipeline.get_bus().timed_pop_filtered(Gst.CLOCK_TIME_NONE, wanted)
            if message.type == Gst.MessageType.EOS:
                return
            if message.type == Gst.MessageType.ERROR:
                sys.exit(f"Error: {message.parse_error()[0].message}")
            if message.has_name("cudanormxcorr"):
                result = message.get_structure()
                print(describe(result.get_value("frame"), field_of(result)))
    finally:
        pipeline.set_state(Gst.State.NULL)


if __name__ == "__main__":
    main()
