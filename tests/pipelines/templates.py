# SPDX-License-Identifier: LGPL-2.1-or-later
"""Looks for a template in one frame."""

import cv2
import numpy as np
from launch import play


def find(settings, frame, template, folder):
    """Returns the rows x, y, score for a grey frame. `template` is a file or an array."""
    if isinstance(template, np.ndarray):
        cv2.imwrite(str(folder / "template.png"), template)
        template = folder / "template.png"
    height, width = frame.shape
    frame.tofile(folder / "in.raw")
    play(
        f'filesrc location="{folder}/in.raw" blocksize={frame.nbytes} ! rawvideoparse',
        f"format={'gray8' if frame.itemsize == 1 else 'gray16-le'} width={width} height={height}",
        f"plane-strides=<{frame.strides[0]}> frame-size={frame.nbytes}",
        f'! cudatemplatematch template="{template}" {settings} location="{folder}/out.csv"',
        "! fakesink",
    )
    header, *rows = (folder / "out.csv").read_text().splitlines()
    assert header == "frame,time,x,y,width,height,score"
    return np.loadtxt(rows, delimiter=",", usecols=(2, 3, 6), ndmin=2)
