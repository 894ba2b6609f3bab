# SPDX-License-Identifier: LGPL-2.1-or-later
"""Times the CPU back end beside OpenCV, and writes the JSON that make_tables.py reads.

    cpu_against_opencv.py PHOTO > cpu.json

The plugin must be on GST_PLUGIN_PATH. Both get the same two cores. A time is processor time a
frame, the median of three runs; ours is that of a whole pipeline less that of a shorter run of it.
"""

import argparse
import functools
import json
import os
import pathlib
import re
import resource
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import cv2
import numpy as np

WIDTH, HEIGHT = 1920, 1080
CORES, RUNS = 2, 3
RUN_SECONDS = 0.15
WARM_FRAMES = 1


class Work(NamedTuple):
    name: str
    element: str
    opencv: Callable[[], object]
    video_format: str = "gray8"


def works(color: Any, grey: Any, folder: pathlib.Path) -> list[Work]:
    mask = cv2.threshold(grey, 127, 255, cv2.THRESH_BINARY)[1]
    square = cv2.getStructuringElement(cv2.MORPH_RECT, (3, 3))
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (15, 15))
    clahe = cv2.createCLAHE(2, (8, 8))
    background = cv2.createBackgroundSubtractorMOG2(detectShadows=False)
    tilt = np.array([[1.05, 0.06, -60], [-0.03, 1.08, -10], [1e-5, 3e-5, 1]])

    def bilateral(radius: int) -> Work:
        return Work(
            f"Bilateral, radius {radius}",
            f"cudabilateral radius={radius} sigma-space={radius / 1.5}",
            lambda: cv2.bilateralFilter(grey, 2 * radius + 1, 25, radius / 1.5),
        )

    def median(size: int) -> Work:
        return Work(
            f"Median, {size}x{size}", f"cudamedian size={size}", lambda: cv2.medianBlur(grey, size)
        )

    def gaussian(sigma: int) -> Work:
        window = (6 * sigma + 1,) * 2
        return Work(
            f"Gaussian, sigma {sigma}",
            f"cudagaussian sigma={sigma}",
            lambda: cv2.GaussianBlur(grey, window, sigma, borderType=cv2.BORDER_REPLICATE),
        )

    def matching(size: str, template: Any) -> Work:
        path = folder / f"template-{len(template)}.png"
        cv2.imwrite(str(path), template)
        return Work(
            f"Template matching, {size}",
            f"cudatemplatematch template={path}",
            lambda: cv2.minMaxLoc(cv2.matchTemplate(grey, template, cv2.TM_CCOEFF_NORMED)),
        )

    return [
        *map(bilateral, (2, 4, 7)),
        *map(median, (3, 5, 15)),
        *map(gaussian, (1, 10)),
        Work(
            "Denoising, beside NL-means of five frames",
            "cudadenoise noise=5",
            lambda: cv2.fastNlMeansDenoisingMulti([grey] * 5, 2, 5, None, 5, 5, 11),
        ),
        Work(
            "Mean shift, RGB",
            "cudameanshift",
            lambda: cv2.pyrMeanShiftFiltering(color, 5, 30, maxLevel=0),
            "bgr",
        ),
        Work(
            "Histogram equalisation",
            "cudaequalize method=histogram",
            lambda: cv2.equalizeHist(grey),
        ),
        Work("CLAHE", "cudaequalize", lambda: clahe.apply(grey)),
        Work(
            "A border of 32 pixels",
            f"cudapad x=32 y=32 width={WIDTH + 64} height={HEIGHT + 64}",
            lambda: cv2.copyMakeBorder(grey, 32, 32, 32, 32, cv2.BORDER_CONSTANT),
        ),
        *(
            Work(
                f"Perspective warp, {name}",
                f"cudawarp interpolation={name} matrix={','.join(map(str, tilt.flat))}",
                functools.partial(cv2.warpPerspective, grey, tilt, (WIDTH, HEIGHT), flags=flags),
            )
            for name, flags in (("linear", cv2.INTER_LINEAR), ("cubic", cv2.INTER_CUBIC))
        ),
        Work(
            "Resize to 1280x720, by area",
            "cudawarp width=1280 height=720",
            lambda: cv2.resize(grey, (1280, 720), interpolation=cv2.INTER_AREA),
        ),
        Work(
            "Otsu's threshold",
            "cudathreshold method=otsu",
            lambda: cv2.threshold(grey, 0, 255, cv2.THRESH_OTSU),
        ),
        Work(
            "Adaptive threshold",
            "cudathreshold method=adaptive",
            lambda: cv2.adaptiveThreshold(
                grey, 255, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY, 31, 5
            ),
        ),
        Work("Background, of a still scene", "cudabackground", lambda: background.apply(grey)),
        Work("Dilation, 3x3", "cudamorphology", lambda: cv2.dilate(grey, square)),
        Work(
            "Dilation, disc of 15",
            "cudamorphology shape=disc size=15",
            lambda: cv2.dilate(grey, disc),
        ),
        Work(
            "Labelling, with statistics",
            "cudalabel",
            lambda: cv2.connectedComponentsWithStats(mask),
        ),
        matching("32x32", grey[HEIGHT // 3 :, WIDTH // 3 :][:32, :32]),
        matching("960x540", grey[: HEIGHT // 2, : WIDTH // 2]),
        Work(
            "Histogram", "cudahistogram", lambda: cv2.calcHist([grey], [0], None, [256], [0, 256])
        ),
    ]


def opencv_seconds(work: Work, frames: int) -> float:
    start = time.process_time()
    for _ in range(frames):
        work.opencv()
    return (time.process_time() - start) / frames


def pipeline_seconds(work: Work, folder: pathlib.Path, frames: int) -> float:
    description = (
        f"filesrc location={folder / work.video_format} blocksize={3 * WIDTH * HEIGHT}"
        f" ! rawvideoparse format={work.video_format} width={WIDTH} height={HEIGHT}"
        f" ! imagefreeze num-buffers={frames} ! {work.element} backend=cpu ! fakesink"
    )
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(["gst-launch-1.0", "-q", *description.split()], check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(work: Work, folder: pathlib.Path) -> dict[str, object]:
    frames = 1 + int(RUN_SECONDS / opencv_seconds(work, 1))
    theirs, long, short = [], [], []
    for _ in range(RUNS):
        theirs.append(opencv_seconds(work, frames))
        long.append(pipeline_seconds(work, folder, WARM_FRAMES + frames))
        short.append(pipeline_seconds(work, folder, WARM_FRAMES))
    ours = (statistics.median(long) - statistics.median(short)) / frames
    return {"work": work.name, "ours_ms": 1e3 * ours, "opencv_ms": 1e3 * statistics.median(theirs)}


def main() -> None:
    parser = argparse.ArgumentParser(description="Times the CPU back end beside OpenCV.")
    parser.add_argument("photo", help="a colour photograph, which is tiled")
    photo = cv2.imread(parser.parse_args().photo)
    if photo is None:
        parser.error("the photograph cannot be read")
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    cv2.setNumThreads(CORES)

    color = cv2.copyMakeBorder(photo, 0, HEIGHT, 0, WIDTH, cv2.BORDER_WRAP)[:HEIGHT, :WIDTH].copy()
    grey = cv2.cvtColor(color, cv2.COLOR_BGR2GRAY)
    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name)
        color.tofile(folder / "bgr")
        grey.tofile(folder / "gray8")
        rows = [measure(work, folder) for work in works(color, grey, folder)]
    processor = re.findall(r"model name\s*: (.*)", pathlib.Path("/proc/cpuinfo").read_text())
    setup = {"processor": next(iter(processor), os.uname().machine), "opencv": cv2.__version__}
    print(json.dumps({**setup, "rows": rows}, indent=1))


if __name__ == "__main__":
    main()
