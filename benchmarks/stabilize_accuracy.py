# SPDX-License-Identifier: LGPL-2.1-or-later
"""Prints the tables of docs/elements/cudastabilize.md.

    stabilize_accuracy.py FOLDER [TABLE...]

FOLDER holds the test data. The plugin must be on GST_PLUGIN_PATH, and ffmpeg must have vidstab.
What is left of the motion is measured on the output, by OpenCV.
"""

import argparse
import itertools
import pathlib
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

COCKATOO = "video/cockatoo_yuv420.mp4"
OTHER_CLIPS = (
    "video/car-detection.mp4",
    "video/conveyor-bolts.mp4",
    "traffic/highway.avi",
    *(f"boxes/{name}.webm" for name in ("basketball", "car4", "crossing", "david")),
    *(f"boxes/{name}.webm" for name in ("dragonbaby", "jogging", "mohini")),
)
ZOOM = 1.1
MOST_FRAMES = 280


def read_clip(path: pathlib.Path) -> tuple[list[Array], int]:
    """Its first frames in grey, with sides that suit any format, and its rate."""
    capture = cv2.VideoCapture(str(path))
    frames: list[Array] = []
    while len(frames) < MOST_FRAMES and (frame := capture.read()[1]) is not None:
        grey = cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)
        frames.append(grey[: len(grey) // 8 * 8, : grey.shape[1] // 8 * 8])
    return frames, round(capture.get(cv2.CAP_PROP_FPS))


def shakes(shape: Sequence[int], seed: int) -> Iterator[Array]:
    """Each frame's own shift and turn, with deviations of 0.5% of the width and 0.4 degrees."""
    random = np.random.default_rng(seed)
    centre = (shape[1] - 1) / 2, (shape[0] - 1) / 2
    while True:
        shake = cv2.getRotationMatrix2D(centre, random.normal(0, 0.4), 1)
        shake[:, 2] += random.normal(0, 0.005 * shape[1], 2)
        yield shake


def moved(frame: Array, motion: Array) -> Array:
    flags, border = cv2.INTER_LANCZOS4, cv2.BORDER_REFLECT
    return np.asarray(cv2.warpAffine(frame, motion, frame.shape[::-1], None, flags, border))


def stabilize(frames: Sequence[Array], rate: int, settings: str) -> tuple[Array, Array]:
    """The frames that come out, and the table."""
    height, width = frames[0].shape
    with tempfile.TemporaryDirectory() as folder:
        np.asarray(frames).tofile(f"{folder}/in")
        pipeline = (
            f"filesrc location=in blocksize={width * height} ! rawvideoparse format=gray8"
            f" width={width} height={height} framerate={rate}/1"
            f" ! cudastabilize {settings} location=motion.csv ! filesink location=out"
        )
        subprocess.run(["gst-launch-1.0", "-q", *pipeline.split()], cwd=folder, check=True)
        table = np.genfromtxt(f"{folder}/motion.csv", delimiter=",", names=True)
        return np.fromfile(f"{folder}/out", np.uint8).reshape(-1, height, width), table


def vidstab(frames: Sequence[Array], rate: int) -> Array:
    """With its defaults, but for a fixed zoom."""
    height, width = frames[0].shape
    source = f"ffmpeg -v error -f rawvideo -pix_fmt gray -s {width}x{height} -r {rate} -i in -vf"
    with tempfile.TemporaryDirectory() as folder:
        np.asarray(frames).tofile(f"{folder}/in")
        for rest in (
            "vidstabdetect -f null -",
            f"vidstabtransform=optzoom=0:zoom={100 * (1 - 1 / ZOOM)} -f rawvideo -pix_fmt gray out",
        ):
            subprocess.run(f"{source} {rest}".split(), cwd=folder, check=True)
        return np.fromfile(f"{folder}/out", np.uint8).reshape(-1, height, width)


def tracks(before: Array, after: Array, mask: Array) -> tuple[Array, Array]:
    """Corners, and where Lucas and Kanade's method finds them again."""
    corners = cv2.goodFeaturesToTrack(before, 300, 0.005, before.shape[1] / 50, mask=mask)
    if corners is None:
        return np.zeros((0, 2)), np.zeros((0, 2))
    found, status, _ = cv2.calcOpticalFlowPyrLK(before, after, corners, None, maxLevel=4)
    return corners[status == 1], found[status == 1]


def interior(frame: Array) -> Array:
    mask = np.zeros_like(frame)
    height, width = frame.shape
    mask[height // 10 : -height // 10, width // 10 : -width // 10] = 1
    return mask


def jitter(frames: Iterable[Array]) -> tuple[float, float]:
    """The RMS and the median change, from one frame to the next, of the picture's velocity."""
    steps = []
    for before, after in itertools.pairwise(frames):
        height, width = before.shape
        points = np.array([[x * width / 4, y * height / 4, 1] for x in (1, 3) for y in (1, 3)])
        pairs = tracks(before, after, interior(before))
        fit = cv2.estimateAffinePartial2D(*pairs)[0] if len(pairs[0]) > 5 else None
        steps.append(np.full((4, 2), np.nan) if fit is None else points @ fit.T - points[:, :2])
    squares = (np.diff(steps, axis=0) ** 2).sum(axis=2).mean(axis=1)
    return float(np.sqrt(np.nanmean(squares))), float(np.sqrt(np.nanmedian(squares)))


def lock_error(scene: Array, thing: Array, speed: float, count: int = 60) -> float:
    """The RMS motion that is left in a shaken scene, a fifth of which is a thing that moves."""
    height, width = scene.shape
    thing = cv2.resize(thing, (round(0.4 * width), height // 2), interpolation=cv2.INTER_CUBIC)
    random = np.random.default_rng(2)
    frames = []
    for n, shake in zip(range(count), shakes(scene.shape, 1), strict=False):
        place = np.array([[1, 0, abs(n * speed % width - width / 2)], [0, 1, height / 4]])
        frame = cv2.warpAffine(
            thing, place, (width, height), scene.copy(), borderMode=cv2.BORDER_TRANSPARENT
        )
        noisy = moved(frame, shake) + 2 * random.standard_normal(scene.shape, np.float32)
        frames.append(np.clip(noisy.round(), 0, 255).astype(np.uint8))
    output = stabilize(frames, 30, "mode=lock")[0]
    still = interior(scene)
    still[round(0.19 * height) : round(0.81 * height)] = 0
    squares = []
    for frame in output[1:]:
        before, after = tracks(output[0], frame, still)
        fit = cv2.estimateAffinePartial2D(before, after, ransacReprojThreshold=0.5)[0]
        squares.append(((before @ fit[:, :2].T + fit[:, 2] - before) ** 2).sum(axis=1).mean())
    return float(np.sqrt(np.mean(squares)))


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def lock_table(data: pathlib.Path) -> None:
    photos = [cv2.imread(str(path), 0) for path in sorted((data / "photos").iterdir())]
    speeds = (0.2, 1, 8)
    print_row("Frame", *(f"Moving {speed} px a frame" for speed in speeds))
    for width, height, count in ((640, 360, 60), (1920, 1080, 30), (3840, 2160, 12)):
        errors = []
        for n, speed in enumerate(speeds):
            tiles = np.tile(photos[n][:, :400], (1 + height // 800, 1 + width // 800))
            scene = cv2.resize(tiles, (width, height), interpolation=cv2.INTER_CUBIC)
            errors.append(f"{lock_error(scene, photos[n - 1], speed, count):.3f}")
        print_row(f"{width}x{height}", *errors)


def smooth_table(data: pathlib.Path, names: Sequence[str]) -> None:
    print_row("Clip", "Found", "Shaken", "vidstab", "cudastabilize", "With `lookahead=0`")
    for name in names:
        clean, rate = read_clip(data / name)
        frames = list(map(moved, clean, shakes(clean[0].shape, 1)))
        ours, table = stabilize(frames, rate, f"zoom={ZOOM}")
        live = stabilize(frames, rate, f"zoom={ZOOM} lookahead=0")[0]
        jitters = map(jitter, (frames, vidstab(frames, rate), ours, live))
        found = f"{table['found'].sum():.0f} of {len(frames) - 1}"
        print_row(pathlib.Path(name).stem, found, *(f"{a:.2f} ({b:.2f})" for a, b in jitters))


def main() -> None:
    tables: dict[str, Callable[[pathlib.Path], None]] = {
        "lock": lock_table,
        "cockatoo": lambda data: smooth_table(data, [COCKATOO]),
        "others": lambda data: smooth_table(data, OTHER_CLIPS),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=pathlib.Path)
    parser.add_argument("tables", nargs="*", help=", ".join(tables))
    arguments = parser.parse_args()
    for name in arguments.tables or tables:
        tables[name](arguments.folder)
        print()


if __name__ == "__main__":
    main()
