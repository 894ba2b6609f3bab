# SPDX-License-Identifier: LGPL-2.1-or-later
"""Prints the tables of docs/elements/cudatracker.md.

    tracker_accuracy.py FOLDER

FOLDER is boxes/ of the test data. The plugin must be on GST_PLUGIN_PATH, and OpenCV must have its
contrib modules, as Debian's does. All trackers get the same decoded frames.
"""

import argparse
import dataclasses
import functools
import os
import pathlib
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

Boxes: TypeAlias = NDArray[np.float64]

CLIPS = ["david", "car4", "crossing", "jogging", "basketball", "dragonbaby", "mohini"]
# A box that overlaps the labelled one by less is on the wrong thing.
WRONG = 0.1


@dataclasses.dataclass
class Clip:
    frames: list[Any]
    truth: Boxes

    @staticmethod
    def read(folder: pathlib.Path, name: str) -> "Clip":
        truth = np.loadtxt((folder / f"{name}.txt").read_text().replace(",", " ").splitlines())
        truth[:, :2] -= 1
        return Clip(list(frames_of(folder / f"{name}.webm")), truth)

    def part(self, which: slice) -> "Clip":
        return Clip(self.frames[which], self.truth[which])

    def mirrored(self) -> "Clip":
        truth = self.truth.copy()
        truth[:, 0] = self.frames[0].shape[1] - truth[:, 0] - truth[:, 2]
        return Clip([cv2.flip(frame, 1) for frame in self.frames], truth)

    def grey(self) -> "Clip":
        greys = (cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY) for frame in self.frames)
        return Clip([cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR) for grey in greys], self.truth)


VARIANTS: dict[str, Callable[[Clip], Clip]] = {
    "As they are": lambda clip: clip,
    "Reversed": lambda clip: clip.part(slice(None, None, -1)),
    "Mirrored, from a third of the way": lambda clip: clip.part(
        slice(len(clip.frames) // 3, None)
    ).mirrored(),
    "Grey, backwards from two thirds": lambda clip: clip.part(
        slice(2 * len(clip.frames) // 3, None, -1)
    ).grey(),
    "Every third frame, from half way": lambda clip: clip.part(
        slice(len(clip.frames) // 2, None, 3)
    ),
}

# Gives x, y, width, height and whether it is found, for each frame.
Tracker = Callable[[Clip], Boxes]


@dataclasses.dataclass
class Outcome:
    overlap: float
    wrong: float
    milliseconds: float


def frames_of(video: pathlib.Path) -> Iterator[Any]:
    capture = cv2.VideoCapture(str(video))
    while (frame := capture.read()[1]) is not None:
        yield frame


def ours(method: str, clip: Clip) -> Boxes:
    height, width, _ = clip.frames[0].shape
    with tempfile.TemporaryDirectory() as folder:
        with open(f"{folder}/in", "wb") as file:
            file.writelines(clip.frames)
        pipeline = (
            f"filesrc location={folder}/in blocksize={3 * width * height}"
            f" ! rawvideoparse format=bgr width={width} height={height}"
            f" ! cudatracker boxes={','.join(map(str, clip.truth[0]))} method={method}"
            f" location={folder}/out.csv ! fakesink"
        )
        subprocess.run(["gst-launch-1.0", "-q", *pipeline.split()], check=True)
        table = np.genfromtxt(f"{folder}/out.csv", delimiter=",", names=True)
    return np.column_stack([table[name] for name in ("x", "y", "width", "height", "found")])


def csrt(clip: Clip) -> Boxes:
    """A lost box keeps its last place, as ours does."""
    tracker, rows = cv2.TrackerCSRT_create(), [(*clip.truth[0], True)]
    tracker.init(clip.frames[0], tuple(int(number) for number in clip.truth[0]))
    for frame in clip.frames[1:]:
        found, box = tracker.update(frame)
        rows.append((*(box if found else rows[-1][:4]), found))
    return np.array(rows, float)


def measure(tracker: Tracker, clip: Clip) -> Outcome:
    start = sum(os.times()[:4])
    rows, truth = tracker(clip), clip.truth
    seconds = sum(os.times()[:4]) - start
    ends = np.minimum(rows[:, :2] + rows[:, 2:4], truth[:, :2] + truth[:, 2:])
    common = np.prod(np.maximum(ends - np.maximum(rows[:, :2], truth[:, :2]), 0), axis=1)
    overlap = common / (np.prod(rows[:, 2:4], axis=1) + np.prod(truth[:, 2:], axis=1) - common)
    wrong = (overlap < WRONG) & (rows[:, 4] == 1)
    return Outcome(float(overlap.mean()), float(wrong.mean()), 1000 * seconds / len(truth))


def print_table(heading: list[str], rows: dict[str, list[str]]) -> None:
    print(f"| {' | '.join(heading)} |\n|---{'|--:' * (len(heading) - 1)}|")
    for name, cells in rows.items():
        print(f"| {name} | {' | '.join(cells)} |")
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description="Measures cudatracker beside OpenCV's CSRT.")
    parser.add_argument("folder", type=pathlib.Path, help="boxes/ of the test data")
    folder = parser.parse_args().folder
    cv2.setNumThreads(1)

    trackers: dict[str, Tracker] = {
        "`dcf`": functools.partial(ours, "dcf"),
        "`zncc`": functools.partial(ours, "zncc"),
        f"CSRT, OpenCV {cv2.__version__}": csrt,
    }
    outcomes: dict[tuple[str, str], list[Outcome]] = {}
    for clip in (Clip.read(folder, name) for name in CLIPS):
        for variant, change in VARIANTS.items():
            changed = change(clip)
            for name, tracker in trackers.items():
                outcomes.setdefault((variant, name), []).append(measure(tracker, changed))

    def by_clip(name: str) -> list[str]:
        plain = outcomes[next(iter(VARIANTS)), name]
        time = np.mean([outcome.milliseconds for outcome in plain])
        return [*(f"{outcome.overlap:.2f}" for outcome in plain), f"{time:.1f}"]

    def summary(runs: list[Outcome]) -> str:
        overlap, wrong = np.mean([(run.overlap, run.wrong) for run in runs], axis=0)
        return f"{overlap:.2f}, {wrong:.1%}"

    print_table(["Tracker", *CLIPS, "CPU, ms"], {name: by_clip(name) for name in trackers})
    print_table(
        ["The seven clips", *trackers],
        {variant: [summary(outcomes[variant, name]) for name in trackers] for variant in VARIANTS},
    )


if __name__ == "__main__":
    main()
