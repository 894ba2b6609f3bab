# SPDX-License-Identifier: LGPL-2.1-or-later
"""Prints the tables of docs/elements/cudacount.md.

    count_accuracy.py FOLDER [TABLE...]

FOLDER holds the test data. The plugin must be on GST_PLUGIN_PATH.
"""

import argparse
import functools
import itertools
import pathlib
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

Rows: TypeAlias = NDArray[Any]
Picture: TypeAlias = NDArray[np.uint8]

# That of docs/recipes.md, with a line for cudalabel too.
RECIPE = (
    "cudabackground lighting=adapt ! cudamorphology operation=open size=3"
    " ! cudamorphology operation=close size=7"
    " ! cudalabel min-area={areas[0]} max-area={areas[1]} count-line={line} location={folder}/1.csv"
    " ! cudacount lines={line} location={folder}/0.csv"
)


class Clip(NamedTuple):
    name: str
    rate: float
    areas: tuple[int, int]
    line: tuple[int, int, int, int]


HIGHWAY = Clip("traffic/highway.avi", 60, (500, 20000), (0, 150, 320, 150))
CAR_PARK = Clip("video/car-detection.mp4", 12.5, (10000, 200000), (0, 216, 768, 216))
BELT = Clip("video/conveyor-bolts.mp4", 15, (1000, 20000), (240, 0, 240, 270))


class Variant(NamedTuple):
    step: int = 1  # Between the frames that are kept. Negative to play backwards.
    shake: int = 0
    mirrored: bool = False
    scale: float = 1
    seed: int = 1


@functools.cache
def frames_of(path: pathlib.Path) -> list[Picture]:
    """Their luma, which is all that the recipe looks at."""
    capture = cv2.VideoCapture(str(path))
    frames = []
    while (frame := capture.read()[1]) is not None:
        frames.append(cv2.cvtColor(frame, cv2.COLOR_BGR2YUV_I420)[: len(frame)])
    return frames


def varied(frames: list[Picture], variant: Variant) -> Iterator[Picture]:
    random = np.random.default_rng(variant.seed)
    for frame in frames[:: variant.step]:
        x, y = random.integers(-variant.shake, variant.shake + 1, 2)
        shift = np.array([[1, 0, x], [0, 1, y]], float)
        shaken = cv2.warpAffine(frame, shift, frame.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
        sized = cv2.resize(shaken, None, fx=variant.scale, fy=variant.scale)
        yield sized[:, ::-1] if variant.mirrored else sized


def crossings(data: pathlib.Path, clip: Clip, variant: Variant) -> list[Rows]:
    """By cudacount and by cudalabel: the frame, x and sign that each has in the clip as it is."""
    frames = frames_of(data / clip.name)
    height, width = (round(side * variant.scale) for side in frames[0].shape[:2])
    with tempfile.TemporaryDirectory() as folder:
        chain = RECIPE.format(
            areas=[round(area * variant.scale**2) for area in clip.areas],
            line=",".join(str(number * variant.scale) for number in clip.line),
            folder=folder,
        )
        command = (
            f"gst-launch-1.0 -q fdsrc blocksize={width * height} ! rawvideoparse"
            f" format=gray8 width={width} height={height}"
            f" framerate={round(2 * clip.rate)}/{2 * abs(variant.step)} ! {chain} ! fakesink"
        )
        pixels = b"".join(frame.tobytes() for frame in varied(frames, variant))
        subprocess.run(command.split(), input=pixels, stdout=sys.stderr, check=True)
        tables = [np.genfromtxt(f"{folder}/{n}.csv", delimiter=",", names=True) for n in (0, 1)]
    numbers = np.arange(len(frames))[:: variant.step]
    turns = (variant.step < 0) != (variant.mirrored and clip.line[0] == clip.line[2])
    found = []
    for table in tables:
        rows = table[table["crossed"] != 0]
        x = rows["x"] + rows["width"] / 2
        x = (width - x if variant.mirrored else x) / variant.scale
        signs = -rows["crossed"] if turns else rows["crossed"]
        found.append(np.column_stack([numbers[rows["frame"].astype(int)], x, signs]))
    return found


def print_table(heading: str, rows: Iterable[Iterable[object]]) -> None:
    print(f"| {heading} |\n|---{'|--:' * heading.count('|')}|")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()


def score_highway(data: pathlib.Path, variants: dict[str, Variant]) -> None:
    """A vehicle is found by a count downwards, within 14 frames and in its lane."""
    frames, lanes = np.loadtxt(
        data / "traffic/highway-crossings.csv", str, delimiter=",", skiprows=1, unpack=True
    )

    def found_and_false(counts: Rows) -> tuple[int, int]:
        frame, x, sign = counts.T[:, :, None]
        fits = (abs(frame - frames.astype(int)) <= 14) & ((x < 162) == (lanes == "L")) & (sign < 0)
        found = int(fits[linear_sum_assignment(fits, maximize=True)].sum())
        return found, len(counts) - found

    print_table(
        f"Highway, {len(frames)} vehicles | Found | False | Found by cudalabel | False",
        (
            [name, *itertools.chain(*map(found_and_false, crossings(data, HIGHWAY, variant)))]
            for name, variant in variants.items()
        ),
    )


def highway(data: pathlib.Path) -> None:
    variants = {
        "As it is": Variant(),
        "Shaken by 2 px": Variant(shake=2),
        "Every second frame": Variant(step=2),
    }
    score_highway(data, variants)


def highway_varied(data: pathlib.Path) -> None:
    variants = {
        "Mirrored": Variant(mirrored=True),
        "Backwards": Variant(step=-1),
        "Every fifth frame": Variant(step=5),
        "Shaken by 4 px": Variant(shake=4, seed=2),
        "Shaken by 2 px, every second frame": Variant(step=2, shake=2, seed=3),
        "Half the size": Variant(scale=0.5),
        "Twice the size": Variant(scale=2),
    }
    score_highway(data, variants)


def totals(data: pathlib.Path) -> None:
    cases = {
        "Highway, y = 120": (HIGHWAY._replace(line=(0, 120, 320, 120)), Variant()),
        "Highway, y = 180": (HIGHWAY._replace(line=(0, 180, 320, 180)), Variant()),
        "Car park": (CAR_PARK, Variant()),
        "Car park, backwards": (CAR_PARK, Variant(step=-1)),
        "Car park, shaken by 2 px": (CAR_PARK, Variant(shake=2)),
        "Car park, every second frame": (CAR_PARK, Variant(step=2)),
        "Car park, half the size": (CAR_PARK, Variant(scale=0.5)),
        "Belt": (BELT, Variant()),
        "Belt, mirrored": (BELT, Variant(mirrored=True)),
    }

    def each_way(counts: Rows) -> str:
        return f"{np.sum(counts[:, 2] > 0)}, {np.sum(counts[:, 2] < 0)}"

    print_table(
        "Each way | cudacount | cudalabel",
        ([name, *map(each_way, crossings(data, *case))] for name, case in cases.items()),
    )


def overlaps(boxes: Rows, others: Rows) -> Rows:
    one, other = boxes[:, None], others[None]
    ends = np.minimum(one[..., :2] + one[..., 2:], other[..., :2] + other[..., 2:])
    common = np.maximum(ends - np.maximum(one[..., :2], other[..., :2]), 0).prod(2)
    return np.asarray(common / (one[..., 2:].prod(2) + other[..., 2:].prod(2) - common))


def mota_and_idf1(truth: Rows, tracks: Rows) -> tuple[float, float]:
    """Of Bernardin and Stiefelhagen, and of Ristani et al. Rows are frame, id and box."""
    errors = 0
    partners: dict[float, float] = {}
    together = np.zeros((int(truth[:, 1].max()) + 1, int(tracks[:, 1].max()) + 1))
    for frame in np.union1d(truth[:, 0], tracks[:, 0]):
        wanted, given = truth[truth[:, 0] == frame], tracks[tracks[:, 0] == frame]
        overlap = overlaps(wanted[:, 2:6], given[:, 2:6])
        fits = overlap >= 0.5
        together[np.ix_(wanted[:, 1].astype(int), given[:, 1].astype(int))] += fits
        goes_on = np.array([partners.get(n, -1) for n in wanted[:, 1]])[:, None] == given[:, 1]
        gains = fits * (overlap + 100 + 10000 * goes_on)
        errors += len(wanted) + len(given)
        for row, column in zip(*linear_sum_assignment(gains, maximize=True), strict=True):
            if fits[row, column]:
                person, track = wanted[row, 1], given[column, 1]
                errors += int(partners.get(person, track) != track) - 2
                partners[person] = track
    identified = together[linear_sum_assignment(together, maximize=True)].sum()
    return 1 - errors / len(truth), 2 * identified / (len(truth) + len(tracks))


def score_campus(data: pathlib.Path, step: int, with_confidence: bool) -> tuple[float, float]:
    sys.path.append(str(pathlib.Path(__file__).resolve().parents[1] / "examples"))
    from count_detections import Detection, count

    truth, boxes = (
        np.loadtxt(data / f"traffic/campus-{name}.txt", delimiter=",")
        for name in ("truth", "detections")
    )
    numbers = np.unique(truth[:, 0])[::step]
    upcoming = iter(numbers)

    def detect(_: Picture) -> list[Detection]:
        return [
            Detection("person", x, y, x + width, y + height, confidence if with_confidence else 1)
            for x, y, width, height, confidence in boxes[boxes[:, 0] == next(upcoming), 2:7]
        ]

    video = (
        f"videotestsrc num-buffers={len(numbers)} pattern=black"
        f" ! video/x-raw,width=640,height=480,framerate=25/{abs(step)}"
    )
    with tempfile.NamedTemporaryFile(suffix=".csv") as file:
        count(video, detect, f"location={file.name}")
        tracks = np.loadtxt(file.name, delimiter=",", skiprows=1, usecols=(0, 2, 3, 4, 5, 6))
    tracks[:, 0] = numbers[tracks[:, 0].astype(int)]
    return mota_and_idf1(truth[np.isin(truth[:, 0], numbers)], tracks)


def campus(data: pathlib.Path) -> None:
    cases = {
        "As it is": (1, True),
        "Backwards": (-1, True),
        "Every second frame": (2, True),
        "Without confidences": (1, False),
    }
    print_table(
        "TUD-Campus | MOTA | IDF1",
        ([name, *(f"{x:.3f}" for x in score_campus(data, *case))] for name, case in cases.items()),
    )


TABLES: dict[str, Callable[[pathlib.Path], None]] = {
    table.__name__: table for table in (highway, highway_varied, totals, campus)
}


def main() -> None:
    parser = argparse.ArgumentParser(description="Measures cudacount on labelled footage.")
    parser.add_argument("folder", type=pathlib.Path, help="the test data")
    parser.add_argument("tables", nargs="*", default=TABLES, help=f"any of {', '.join(TABLES)}")
    arguments = parser.parse_args()
    for name in arguments.tables:
        TABLES[name](arguments.folder)


if __name__ == "__main__":
    main()
