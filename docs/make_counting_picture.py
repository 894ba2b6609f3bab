#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Makes counting.jpg from a generated conveyor. The plugin must be on GST_PLUGIN_PATH."""

import pathlib
import subprocess

import cv2
import numpy as np

WIDTH, HEIGHT = 960, 400
FRAMES, SPEED = 60, 12
CHAIN = (
    "cudathreshold method=otsu ! cudamorphology operation=open size=5"
    " ! cudalabel min-area=50 count-line=640,0,640,400 ! cudadraw"
)


def main() -> None:
    random = np.random.default_rng(4)
    belt = np.full((HEIGHT, WIDTH + FRAMES * SPEED, 3), (58, 52, 48), np.uint8)
    for n, x in enumerate(range(60, belt.shape[1] - 60, 62)):
        centre = np.array([x, 80 + n % 3 * 125]) + random.integers(-18, 18, 2)
        metal = [(205, 200, 195), (110, 185, 220)][random.integers(2)]
        sides, radius = [(6, 34), (40, 28), (4, 38)][random.integers(3)]
        angles = random.uniform(0, np.pi) + np.arange(sides) * 2 * np.pi / sides
        outline = centre + radius * np.stack([np.cos(angles), np.sin(angles)], axis=1)
        cv2.fillPoly(belt, [outline.round().astype(np.int32)], metal, cv2.LINE_AA)
        cv2.circle(belt, centre.tolist(), 12, (58, 52, 48), -1, cv2.LINE_AA)
    belt = (belt + random.normal(0, 5, (*belt.shape[:2], 1))).clip(0, 255).astype(np.uint8)

    clip = b"".join(belt[:, n * SPEED :][:, :WIDTH].tobytes() for n in range(FRAMES, 0, -1))
    source = f"fdsrc ! rawvideoparse format=bgr width={WIDTH} height={HEIGHT}"
    command = f"gst-launch-1.0 -q {source} ! {CHAIN} ! fdsink".split()
    drawn = subprocess.run(command, input=clip, stdout=subprocess.PIPE, check=True).stdout
    last = np.frombuffer(drawn[-HEIGHT * WIDTH * 3 :], np.uint8).reshape(HEIGHT, WIDTH, 3)
    cv2.imwrite(
        str(pathlib.Path(__file__).with_name("counting.jpg")), last, [cv2.IMWRITE_JPEG_QUALITY, 85]
    )


if __name__ == "__main__":
    main()
