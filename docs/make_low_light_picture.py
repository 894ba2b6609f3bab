#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Makes restoration/low-light.jpg from a generated pan. The plugin must be on GST_PLUGIN_PATH."""

import pathlib
import subprocess
from typing import Any

import cv2
import numpy as np

WIDTH, HEIGHT = 300, 200
FRAMES, SPEED, NOISE = 20, 3, 14
FONT = cv2.FONT_HERSHEY_SIMPLEX
ELEMENTS = {
    "input": "identity",
    "cudabilateral": "cudabilateral sigma-color=35",
    "cudadenoise": "cudadenoise",
}


def street(frame: int) -> Any:
    """A brick wall with a sign, which the camera pans over, and a ball that rolls the other way."""
    random = np.random.default_rng(1)
    wall = np.full((HEIGHT, WIDTH + FRAMES * SPEED, 3), (62, 66, 72), np.uint8)
    for y in range(0, 150, 10):
        for x in range(-y % 20 - 20, wall.shape[1], 24):
            brick = (np.array([48, 56, 84]) + random.integers(-7, 8)).tolist()
            cv2.rectangle(wall, (x, y), (x + 21, y + 7), brick, -1)
    wall[150:] = (52, 48, 46)
    cv2.rectangle(wall, (130, 45), (290, 110), (104, 74, 40), -1)
    for text, y, size in (("LOADING BAY", 72, 0.7), ("Keep clear at all times", 97, 0.4)):
        cv2.putText(wall, text, (137, y), FONT, size, (130, 120, 105), 1, cv2.LINE_AA)
    cv2.circle(wall, (10 + 11 * frame, 158), 22, (50, 115, 135), -1, cv2.LINE_AA)
    return wall[:, frame * SPEED :][:, :WIDTH]


def main() -> None:
    clean = np.array([street(frame) for frame in range(FRAMES)])
    noisy = (clean + np.random.default_rng(2).normal(0, NOISE, clean.shape)).clip(0, 255)
    clip = noisy.round().astype(np.uint8).tobytes()
    source = f"fdsrc ! rawvideoparse format=bgr width={WIDTH} height={HEIGHT}"
    panels = []
    for caption, element in ELEMENTS.items():
        command = f"gst-launch-1.0 -q {source} ! {element} ! fdsink".split()
        result = subprocess.run(command, input=clip, stdout=subprocess.PIPE, check=True).stdout
        last = np.frombuffer(result, np.uint8).reshape(clean.shape)[-1]
        panel = cv2.convertScaleAbs(last, alpha=1.6)
        cv2.putText(panel, caption, (6, 18), FONT, 0.55, (255,) * 3, 1, cv2.LINE_AA)
        panels.append(panel)
    path = pathlib.Path(__file__).with_name("restoration") / "low-light.jpg"
    cv2.imwrite(str(path), np.hstack(panels), [cv2.IMWRITE_JPEG_QUALITY, 88])


if __name__ == "__main__":
    main()
