#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Makes tensile-test.jpg: runs that page's last pipeline on generated photographs.

The plugin must be on GST_PLUGIN_PATH.
"""

import pathlib
import re
import subprocess
import tempfile

import cv2
import numpy as np

WIDTH, HEIGHT, PHOTOGRAPHS = 720, 400, 30
MIDDLE, HALF_WIDTH, NECK = 160, 72, 250
PAGE = pathlib.Path(__file__).with_name("tensile-test.md")


def write_photographs(folder: pathlib.Path) -> None:
    random = np.random.default_rng(1)
    smooth = cv2.GaussianBlur(random.normal(size=(HEIGHT, WIDTH)), (0, 0), 1.3)
    first = (140 + 85 * np.tanh(1.5 * smooth / smooth.std())).astype(np.float32)
    first[np.abs(np.arange(HEIGHT) - MIDDLE) > HALF_WIDTH] = 25
    x = np.arange(WIDTH)
    for n, time in enumerate(np.linspace(0, 1, PHOTOGRAPHS)):
        strain = 0.12 * time + 0.55 * time**4 * np.exp(-(((x - NECK) / 60) ** 2) / 2)
        now = np.cumsum(1 + strain) - 1
        narrowing = np.interp(x, now, np.sqrt(1 + strain))
        rows = MIDDLE + np.outer(np.arange(HEIGHT) - MIDDLE, narrowing)
        places = np.dstack(np.broadcast_arrays(np.interp(x, now, x), rows)).astype(np.float32)
        photograph = cv2.remap(first, places, None, cv2.INTER_CUBIC, None, cv2.BORDER_REPLICATE)
        photograph += random.normal(0, 2, photograph.shape)
        cv2.imwrite(f"{folder}/specimen{n:03}.png", photograph.clip(0, 255).astype(np.uint8))


def main() -> None:
    command = re.findall(r"```sh\n(gst-launch.*?)```", PAGE.read_text(), re.DOTALL)[-1]
    command = command.partition("! x264enc")[0] + "! jpegenc ! multifilesink location=last.jpg"
    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name)
        write_photographs(folder)
        subprocess.run(["sh", "-c", command], cwd=folder, check=True)
        PAGE.with_suffix(".jpg").write_bytes((folder / "last.jpg").read_bytes())


if __name__ == "__main__":
    main()
