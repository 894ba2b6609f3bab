# SPDX-License-Identifier: LGPL-2.1-or-later
"""Looks for a template in one frame."""

import cv2
import numpy as np
from launch import play


def find_table(settings, frame, template, folder, video_format=None):
    """Returns the rows by column. A frame is grey or BGR, and `template` a file or an array."""
    if isinstance(template, np.ndarray):
        cv2.imwrite(str(folder / "template.png"), template)
        template = folder / "template.png"
    height, width = frame.shape[:2]
    frame.tofile(folder / "in.raw")
    own_format = "bgr" if frame.ndim == 3 else "gray8" if frame.itemsize == 1 else "gray16-le"
    play(
        f'filesrc location="{folder}/in.raw" blocksize={frame.nbytes} ! rawvideoparse',
        f"format={own_format} width={width} height={height}",
        f"plane-strides=<{frame.strides[0]}> frame-size={frame.nbytes}",
        *([f"! videoconvert ! video/x-raw,format={video_format}"] if video_format else []),
        f'! cudatemplatematch template="{template}" {settings} location="{folder}/out.csv"',
        "! fakesink",
    )
    header, *lines = (folder / "out.csv").read_text().splitlines()
    columns = [(name, float) for name in header.split(",")[2:]]
    return np.array([tuple(map(float, line.split(",")[2:])) for line in lines], columns)


def find(settings, frame, template, folder):
    """Returns the rows x, y, score of a search of whole pixels."""
    table = find_table(settings, frame, template, folder)
    assert table.dtype.names == ("x", "y", "width", "height", "score")
    return np.column_stack([table["x"], table["y"], table["score"]])
