# SPDX-License-Identifier: LGPL-2.1-or-later
"""Prints the tables of docs/elements/cudatracker.md.

    tracker_accuracy.py FOLDER

FOLDER is boxes/ of the test data. The plugin must be on GST_PLUGIN_PATH, and OpenCV must have its
contrib modules, as Debian's does.
"""

import argparse
import functools
import pathlib
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

Boxes: TypeAlias = NDArray[np.float64]
# Gives a box for each frame of a file, from that of the first.
Tracker = Callable[[pathlib.Path, Boxes], Boxes]

DESIGN_CLIPS = ["david", "car4", "crossing", "jogging"]
OTHER_CLIPS = ["basketball", "dragonbaby", "mohini"]
# Each default, and the values a fifth below and above it.
SENSITIVITY = {
    "search-radius": (26, 38),
    "learning-rate": (0.032, 0.048),
    "min-score": (0.32, 0.48),
}


def ours(settings: str, video: pathlib.Path, first: Boxes) -> Boxes:
    with tempfile.NamedTemporaryFile(suffix=".csv") as file:
        source = ["filesrc", f"location={video}", "!", "matroskademux", "!", "vp8dec"]
        element = ["cudatracker", f"boxes={','.join(map(str, first))}", *settings.split()]
        sink = [f"location={file.name}", "!", "fakesink"]
        subprocess.run(["gst-launch-1.0", "-q", *source, "!", *element, *sink], check=True)
        table = np.genfromtxt(file.name, delimiter=",", names=True)
    return np.column_stack([table[name] for name in ("x", "y", "width", "height")])


def frames_of(video: pathlib.Path) -> Iterator[Any]:
    capture = cv2.VideoCapture(str(video))
    while (frame := capture.read()[1]) is not None:
        yield frame


def opencv(create: Callable[[], Any], video: pathlib.Path, first: Boxes) -> Boxes:
    """A lost box keeps its last place, as ours does."""
    tracker, frames, boxes = create(), frames_of(video), [first]
    tracker.init(next(frames), tuple(int(number) for number in first))
    for frame in frames:
        found, box = tracker.update(frame)
        boxes.append(box if found else boxes[-1])
    return np.array(boxes)


def mean_overlap(tracker: Tracker, folder: pathlib.Path, clip: str) -> float:
    truth = np.loadtxt((folder / f"{clip}.txt").read_text().replace(",", " ").splitlines())
    truth[:, :2] -= 1
    boxes = tracker(folder / f"{clip}.webm", truth[0])
    ends = np.minimum(boxes[:, :2] + boxes[:, 2:], truth[:, :2] + truth[:, 2:])
    common = np.prod(np.maximum(ends - np.maximum(boxes[:, :2], truth[:, :2]), 0), axis=1)
    either = np.prod(boxes[:, 2:], axis=1) + np.prod(truth[:, 2:], axis=1) - common
    return float(np.mean(common / either))


def print_row(name: str, *figures: float) -> None:
    print(f"| {name} | {' | '.join(f'{figure:.2f}' for figure in figures)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description="Measures cudatracker beside OpenCV's trackers.")
    parser.add_argument("folder", type=pathlib.Path, help="boxes/ of the test data")
    folder = parser.parse_args().folder

    trackers: dict[str, Tracker] = {
        "`cudatracker`": functools.partial(ours, ""),
        "`cudatracker adapt-scale=false`": functools.partial(ours, "adapt-scale=false"),
        f"CSRT, OpenCV {cv2.__version__}": functools.partial(opencv, cv2.TrackerCSRT_create),
        f"MedianFlow, OpenCV {cv2.__version__}": functools.partial(
            opencv, cv2.legacy.TrackerMedianFlow_create
        ),
    }
    for clips in (DESIGN_CLIPS, OTHER_CLIPS):
        print(f"| Tracker | {' | '.join(clips)} | Mean |\n|---{'|--:' * (len(clips) + 1)}|")
        for name, tracker in trackers.items():
            overlaps = [mean_overlap(tracker, folder, clip) for clip in clips]
            print_row(name, *overlaps, float(np.mean(overlaps)))
        print()

    print("| Property | Lower | Higher |\n|---|--:|--:|")
    for name, values in SENSITIVITY.items():
        moved = [functools.partial(ours, f"{name}={value}") for value in values]
        means = [np.mean([mean_overlap(one, folder, c) for c in DESIGN_CLIPS]) for one in moved]
        print_row(f"`{name}`", *map(float, means))


if __name__ == "__main__":
    main()
