# SPDX-License-Identifier: LGPL-2.1-or-later
"""Times cudavision.frames beside gst-launch-1.0, on the clip of scripts/make-camera-clip.

python_frames.py CLIP [--json GPU.json] [--passes N] [CASE...]

The cases are added to the file that cudavision-bench wrote. Starting is timed on neither side.
"""

import argparse
import concurrent.futures
import functools
import json
import multiprocessing
import pathlib
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import cudavision
import numpy as np

CAMERAS = 16
# As in cases/cameras.cpp.
TRAFFIC = (
    "cudabackground lighting=adapt ! cudamorphology operation=open size=3"
    " ! cudamorphology operation=close size=7 ! cudalabel min-area=62500 max-area=1250000"
    " ! cudacount lines=0,540,1920,540 {location} ! cudadraw"
)


class Times(NamedTuple):
    """In µs a frame."""

    ours: float
    peer: float


class Playback(NamedTuple):
    frames: int
    rows: int
    start: float
    end: float


def play(
    clip: str, chain: str, use: Callable[[cudavision.Frame], object], barrier: Any = None
) -> Playback:
    """Reads each frame's results. The clock runs from the first frame to the last."""
    rows, start, end = 0, 0.0, 0.0
    for frame in cudavision.frames(clip, chain):
        rows += len(frame.results["cudacount"])
        use(frame)
        if frame.index == 0:
            if barrier is not None:
                barrier.wait(timeout=120)
            start = time.monotonic()
        end = time.monotonic()
    return Playback(frame.index, rows, start, end)


def launch_seconds(description: str) -> float:
    printed = subprocess.check_output(["gst-launch-1.0", *description.split()], text=True)
    [(hours, minutes, seconds)] = re.findall(r"(\d+):(\d\d):(\d\d\.\d{9})\n", printed)
    return 3600 * int(hours) + 60 * int(minutes) + float(seconds)


def beside_gst_launch(use: Callable[[cudavision.Frame], object], sink: str, clip: str) -> Times:
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs, link = (pathlib.Path(folder, name) for name in ("a.csv", "b.csv", "clip"))
        link.symlink_to(pathlib.Path(clip).absolute())
        played = play(clip, TRAFFIC.format(location=f"location={ours}"), use)
        chain = TRAFFIC.format(location=f"location={theirs}")
        seconds = launch_seconds(f"filesrc location={link} ! decodebin ! {chain} ! {sink}")
        expected = theirs.read_text()
        if ours.read_text() != expected or not 0 < played.rows == expected.count("\n") - 1:
            raise RuntimeError("The results differ, or there are none")
    return Times(1e6 * (played.end - played.start) / played.frames, 1e6 * seconds / played.frames)


def cameras_us(pool: concurrent.futures.Executor, clip: str, barrier: Any) -> float:
    with pool:
        camera = functools.partial(play, clip, TRAFFIC.format(location=""), id)
        played = list(pool.map(camera, [barrier] * CAMERAS))
    if len({one.rows for one in played}) != 1:
        raise RuntimeError("The cameras' results differ")
    seconds = max(one.end for one in played) - min(one.start for one in played)
    return 1e6 * seconds / sum(one.frames for one in played)


def processes_beside_threads(clip: str) -> Times:
    spawn = multiprocessing.get_context("spawn")
    with spawn.Manager() as manager:
        barrier = manager.Barrier(CAMERAS)
        return Times(
            cameras_us(concurrent.futures.ProcessPoolExecutor(CAMERAS, spawn), clip, barrier),
            cameras_us(concurrent.futures.ThreadPoolExecutor(CAMERAS), clip, barrier),
        )


def against(
    use: Callable[[cudavision.Frame], object], sink: str
) -> tuple[str, Callable[[str], Times]]:
    return f"gst-launch-1.0, into {sink}", functools.partial(beside_gst_launch, use, sink)


CASES = {
    "python-frames": against(id, "fakesink"),
    "python-frames-dlpack": against(lambda frame: frame.planes[0].__dlpack__(), "fakesink"),
    "python-frames-host": against(
        lambda frame: np.asarray(frame.planes[0]), "filesink location=/dev/null"
    ),
    "python-frames-rgb": against(
        lambda frame: frame.image, "videoconvert ! video/x-raw,format=RGB ! fakesink"
    ),
    "cameras-16-processes": ("threads of one Python process", processes_beside_threads),
}


def main() -> None:
    parser = argparse.ArgumentParser(description="Times cudavision.frames.")
    parser.add_argument("clip")
    parser.add_argument("cases", nargs="*", default=list(CASES), help=", ".join(CASES))
    parser.add_argument("--json", type=pathlib.Path, help="from cudavision-bench, to add to")
    parser.add_argument("--passes", type=int, default=3)
    given = parser.parse_args()
    if unknown := set(given.cases) - set(CASES):
        parser.error(f"there is no case {', '.join(unknown)}")

    print("| case | ours, us | peer | peer, us | ratio |\n|---|--:|---|--:|--:|")
    for case in given.cases:
        peer, run = CASES[case]
        passes = [run(given.clip) for _ in range(given.passes)]
        ours, theirs = (round(statistics.median(side), 1) for side in zip(*passes, strict=True))
        print(f"| {case} | {ours} | {peer} | {theirs} | {theirs / ours:.2f} |", flush=True)
        if given.json:
            rows = [row for row in json.loads(given.json.read_text()) if row["case"] != case]
            times = {"ours_us": ours, "peer": peer, "peer_us": theirs}
            rows.append(rows[0] | times | {"case": case, "peers": [{"name": peer, "us": theirs}]})
            given.json.write_text(json.dumps(rows, indent=1))


if __name__ == "__main__":
    main()
