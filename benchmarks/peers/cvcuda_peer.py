# SPDX-License-Identifier: LGPL-2.1-or-later
"""Times CV-CUDA for cudavision-bench, which starts this. It needs CuPy and CV-CUDA.

    cvcuda_peer.py FILE

Each line of input is `OPERATION WIDTH HEIGHT CHANNELS SAMPLE_BYTES ARGUMENT...`, for the frame in
FILE. The reply is a line with the time in microseconds, or with what failed. FILE then holds the
output.
"""

import pathlib
import statistics
import sys
from collections.abc import Callable
from typing import Any

import cupy
import cvcuda
import numpy as np

# As in harness/scene.h and harness/timing.cpp.
ROTATED_BYTES = 192 << 20
TIMED_FRAMES, TIMED_SLOW_FRAMES, SLOW_US = 51, 5, 2000

STREAM = cvcuda.Stream()
QUEUE = cupy.cuda.ExternalStream(STREAM.handle)
REPLICATE = cvcuda.Border.REPLICATE
# The binding takes longer to queue a call than some of its kernels run, so the GPU waits first.
HEAD_START = cupy.RawKernel(
    'extern "C" __global__ void wait() {'
    "  for (const long long start = clock64(); clock64() - start < 20000000;) {}"
    "}",
    "wait",
)


class Frame:
    """A picture in device memory, whose rows may be padded."""

    def __init__(self, rows: Any, width: int, channels: int) -> None:
        self.rows, self.width, self.channels = rows, width, channels
        size = rows.itemsize
        strides = (rows.strides[0], channels * size, size)
        pixels = cupy.ndarray((len(rows), width, channels), rows.dtype, rows.data, strides)
        self.tensor = cvcuda.as_tensor(pixels, "HWC")

    def blank(self) -> "Frame":
        return Frame(cupy.zeros(self.rows.shape, self.rows.dtype), self.width, self.channels)


# A call that queues the work on one frame, and the array that it writes.
Job = tuple[Callable[[], object], Any]


def bilateral(source: Frame, radius: float, sigma_color: float, sigma_space: float) -> Job:
    target = source.blank()
    settings = (2 * int(radius) + 1, sigma_color, sigma_space, REPLICATE)
    return lambda: cvcuda.bilateral_filter_into(
        target.tensor, source.tensor, *settings, stream=STREAM
    ), target.rows


def median(source: Frame, size: float) -> Job:
    target = source.blank()
    return lambda: cvcuda.median_blur_into(
        target.tensor, source.tensor, (int(size),) * 2, stream=STREAM
    ), target.rows


def gaussian(source: Frame, radius: float, sigma: float) -> Job:
    """Rows and then columns, which is faster than one call with a square window."""
    between, target = source.blank(), source.blank()
    taps = 2 * int(radius) + 1
    calls = [(between.tensor, source.tensor, (taps, 1)), (target.tensor, between.tensor, (1, taps))]
    return lambda: [
        cvcuda.gaussian_into(*call, (sigma, sigma), REPLICATE, stream=STREAM) for call in calls
    ], target.rows


def morphology(source: Frame, *passes: float) -> Job:
    """Each pass is three numbers: whether it erodes, and its rectangle's width and height."""
    frames = [source, *(source.blank() for _ in passes[::3])]
    kinds = (cvcuda.MorphologyType.DILATE, cvcuda.MorphologyType.ERODE)
    calls = [
        (frames[n + 1].tensor, frames[n].tensor, kinds[erodes], (width, height), (-1, -1))
        for n, (erodes, width, height) in enumerate(np.int64(passes).reshape(-1, 3).tolist())
    ]
    return lambda: [
        cvcuda.morphology_into(*call, border=REPLICATE, stream=STREAM) for call in calls
    ], frames[-1].rows


def label(source: Frame, max_regions: float = 0) -> Job:
    """With `max_regions`, it also makes their statistics."""
    labels = Frame(cupy.zeros((len(source.rows), source.width), np.int32), source.width, 1)
    background = cvcuda.as_tensor(cupy.zeros(1, source.rows.dtype), "N")
    settings = {"bg_label": background, "stream": STREAM}
    count = table = None
    if max_regions:
        _, count, table = cvcuda.label(
            source.tensor, count=True, stats=True, max_labels=int(max_regions), **settings
        )
    return lambda: cvcuda.label_into(
        labels.tensor, count, table, source.tensor, **settings
    ), labels.rows


def histogram(source: Frame) -> Job:
    counts = Frame(cupy.zeros((1, 256), np.int32), 256, 1)
    return lambda: cvcuda.histogram_into(counts.tensor, source.tensor, stream=STREAM), counts.rows


def warp(source: Frame, is_cubic: float, *matrix: float) -> Job:
    target = source.blank()
    settings = {
        "xform": np.reshape(matrix, (3, 3)).tolist(),
        "flags": cvcuda.Interp.CUBIC if is_cubic else cvcuda.Interp.LINEAR,
        "border_mode": cvcuda.Border.CONSTANT,
        "border_value": [0],
        "stream": STREAM,
    }
    return lambda: cvcuda.warp_perspective_into(
        target.tensor, source.tensor, **settings
    ), target.rows


OPERATIONS: dict[str, Callable[..., Job]] = {
    "bilateral": bilateral,
    "gaussian": gaussian,
    "histogram": histogram,
    "label": label,
    "median": median,
    "morphology": morphology,
    "warp": warp,
}


def time_each(jobs: list[Job], count: int) -> list[float]:
    marks = [cupy.cuda.Event() for _ in range(count + 1)]
    with QUEUE:
        HEAD_START((1,), (1,), ())
        marks[0].record()
        for n, mark in enumerate(marks[1:]):
            jobs[n % len(jobs)][0]()
            mark.record()
    marks[-1].synchronize()
    return [1e3 * cupy.cuda.get_elapsed_time(*marks[n : n + 2]) for n in range(count)]


def median_us(jobs: list[Job]) -> float:
    if min(time_each(jobs, 2)) > SLOW_US:
        return statistics.median(time_each(jobs, TIMED_SLOW_FRAMES))
    time_each(jobs, len(jobs))
    return statistics.median(time_each(jobs, TIMED_FRAMES))


def serve(request: str, file: pathlib.Path) -> float:
    operation, *numbers = request.split()
    width, height, channels, sample_bytes = map(int, numbers[:4])
    rows = cupy.asarray(np.fromfile(file, f"u{sample_bytes}").reshape(height, -1))
    jobs = [
        OPERATIONS[operation](Frame(rows.copy(), width, channels), *map(float, numbers[4:]))
        for _ in range(2 + ROTATED_BYTES // rows.nbytes)
    ]
    cupy.cuda.runtime.deviceSynchronize()
    microseconds = median_us(jobs)
    jobs[0][1].get().tofile(file)
    return microseconds


def main() -> None:
    print("ready", flush=True)
    for request in sys.stdin:
        try:
            reply = str(serve(request, pathlib.Path(sys.argv[1])))
        except Exception as error:  # It fails one case, and the others go on.
            reply = f"failed: {error!r}"
        print(reply, flush=True)


if __name__ == "__main__":
    main()
