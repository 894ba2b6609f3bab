# SPDX-License-Identifier: LGPL-2.1-or-later
"""Prints the tables of docs/elements/cudadenoise.md.

    denoise_accuracy.py FOLDER

FOLDER is the test data. The plugin must be on GST_PLUGIN_PATH, and ffmpeg on PATH. cudadenoise runs
with its defaults, while NL-means gets the best strength for each clip and each kind of noise.
"""

import argparse
import functools
import pathlib
import subprocess
from collections.abc import Callable
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

Clip: TypeAlias = NDArray[Any]

FRAMES, WIDTH, HEIGHT = 20, 320, 240
SCORED = slice(14, 18)
ELEMENTS = ["identity", "cudadenoise", "cudadenoise lookahead=2"]
# cudadenoise's constants were fitted to these, to pans over photographs, and to short parts of the
# cockatoo, basketball, car4, crossing, dragonbaby, jogging and mohini.
TUNED = ["highway", "room", "cockatoo"]
# Each with its first frame. No constant was fitted to these parts.
HELD_OUT = {
    "video/car-detection.mp4": 320,
    "video/conveyor-bolts.mp4": 0,
    "boxes/car4.webm": 40,
    "boxes/david.webm": 400,
    "boxes/dragonbaby.webm": 92,
    "boxes/jogging.webm": 260,
    "boxes/mohini.webm": 100,
}


def read_strip(path: pathlib.Path) -> Clip:
    strip = np.asarray(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE))
    return strip.reshape(-1, HEIGHT, strip.shape[1])[:FRAMES]


def read_video(path: pathlib.Path, first: int) -> Clip:
    capture = cv2.VideoCapture(str(path))
    frames = [capture.read()[1] for _ in range(first + FRAMES)][first:]
    greys = (cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY) for frame in frames)
    return np.array([cv2.resize(g, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA) for g in greys])


def pipe(command: str, data: bytes) -> bytes:
    return subprocess.run(command.split(), input=data, stdout=subprocess.PIPE, check=True).stdout


def through(element: str, clip: Clip) -> Clip:
    _, height, width = clip.shape
    depth = "gray8" if clip.itemsize == 1 else "gray16-le"
    source = f"fdsrc ! rawvideoparse format={depth} width={width} height={height}"
    result = pipe(f"gst-launch-1.0 -q {source} ! {element} ! fdsink", clip.tobytes())
    return np.frombuffer(result, clip.dtype).reshape(clip.shape)


def with_noise(clip: Clip, deviation: Any, dtype: type = np.uint8) -> Clip:
    noisy = clip + deviation * np.random.default_rng(1).standard_normal(clip.shape)
    return np.asarray(noisy.round().clip(0, np.iinfo(dtype).max), dtype)


def low_light(clip: Clip) -> Clip:
    return with_noise(clip, np.sqrt(np.maximum(clip - 16.0, 0) + 36))


def encoded(clip: Clip) -> Clip:
    _, height, width = clip.shape
    raw = "-f rawvideo -pix_fmt gray"
    encoder = "-c:v libx264 -pix_fmt yuvj420p -threads 1 -crf 23 -f h264"
    stream = pipe(f"ffmpeg -v error {raw} -s {width}x{height} -i - {encoder} -", clip.tobytes())
    decoded = pipe(f"ffmpeg -v error -i - {raw} -", stream)
    return np.frombuffer(decoded, np.uint8).reshape(clip.shape)


def psnr(result: Clip, truth: Clip) -> float:
    """Against a peak of 255, and with a ceiling for equal pictures."""
    return float(10 * np.log10(255**2 / max(np.mean((1.0 * result - truth) ** 2), 0.01)))


def best_nl_means(noisy: Clip, truth: Clip) -> float:
    """Of five frames. Its strength climbs in steps of a fifth, scored on one frame."""

    @functools.cache
    def filtered(step: int, frame: int) -> Any:
        strength = deviation * 1.2**step
        return cv2.fastNlMeansDenoisingMulti(list(noisy), frame, 5, None, strength, 5, 11)

    def score(step: int) -> float:
        return psnr(filtered(step, SCORED.start), truth[SCORED.start])

    deviation = float(np.std(1.0 * noisy - truth))
    step = 0
    while (better := max((step, step - 1, step + 1), key=score)) != step:
        step = better
    frames = range(SCORED.start, SCORED.stop)
    return psnr(np.array([filtered(step, frame) for frame in frames]), truth[SCORED])


def scores(noisy: Clip, truth: Clip) -> list[float]:
    plain, *ours = (psnr(through(e, noisy)[SCORED], truth[SCORED]) for e in ELEMENTS)
    return [plain, best_nl_means(noisy, truth), *ours]


def thermal(clip: Clip) -> list[float]:
    """A hundred counts near 8000. OpenCV gets the same counts as bytes."""
    truth, offset = 50 + 0.4 * clip, 7950
    noisy = with_noise(truth + offset, 3, np.uint16)
    plain, *ours = (psnr(through(e, noisy)[SCORED], truth[SCORED] + offset) for e in ELEMENTS)
    return [plain, best_nl_means((noisy - offset).astype(np.uint8), truth), *ours]


def after_a_cut(clip: Clip) -> list[float]:
    cut = np.concatenate([clip[: SCORED.start, ::-1, ::-1], clip[SCORED.start :]])
    return scores(low_light(cut), cut)


def fast_pan(clip: Clip) -> list[float]:
    panned = np.array([np.roll(f, (7 * n, 23 * n), (0, 1)) for n, f in enumerate(clip)])
    return scores(low_light(panned), panned)


def white(deviation: float) -> Callable[[Clip], list[float]]:
    return lambda clip: scores(with_noise(clip, deviation), clip)


CONDITIONS: dict[str, Callable[[Clip], list[float]]] = {
    **{f"White noise of {deviation}": white(deviation) for deviation in (2, 5, 10, 25)},
    "Low light": lambda clip: scores(low_light(clip), clip),
    "Low light, the four frames after a cut": after_a_cut,
    "Low light, panned by 24 px a frame": fast_pan,
    "Noise of 8, then x264 at CRF 23": lambda clip: scores(encoded(with_noise(clip, 8)), clip),
    "Thermal: 100 counts in 16 bits, noise of 3": thermal,
}


def print_row(name: str, values: Any) -> None:
    print(f"| {name} | " + " | ".join(f"{value:.1f}" for value in values) + " |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=pathlib.Path)
    folder = parser.parse_args().folder
    tuned = {name: read_strip(folder / f"denoise/{name}.png") for name in TUNED}
    held_out = [read_video(folder / name, first) for name, first in HELD_OUT.items()]

    columns = "Noisy | NL-means | cudadenoise | `lookahead=2`"
    print(f"| Tuned on, in low light | {columns} |\n|---|--:|--:|--:|--:|")
    for name, clip in tuned.items():
        print_row(name, CONDITIONS["Low light"](clip))

    print(f"\n| Held out | {columns} | Least lead |\n|---|--:|--:|--:|--:|--:|")
    for name, condition in CONDITIONS.items():
        table = np.array([condition(clip) for clip in held_out])
        print_row(name, [*table.mean(0), min(table[:, 2] - table[:, 1])])

    frames = (
        pair
        for clip in [*tuned.values(), *held_out]
        for pair in zip(through("cudadenoise", clip), clip, strict=True)
    )
    print(f"\nThe most changed clean frame: {min(psnr(*pair) for pair in frames):.1f} dB")


if __name__ == "__main__":
    main()
