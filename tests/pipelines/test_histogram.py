# SPDX-License-Identifier: LGPL-2.1-or-later
"""cudahistogram against other people's implementations."""

import json

import cv2
import numpy as np
import pytest
from launch import play

STATISTICS = ["pixels", "min", "max", "sum", "mean", "stddev"]


def measure(settings, frames, video_format, location):
    """Sends frames with no padding through cudahistogram, and returns the lines of its file."""
    height, width = frames[0].shape[:2]
    source = location.with_suffix(".raw")
    np.stack(frames).tofile(source)
    play(
        f'filesrc location="{source}"',
        f"! rawvideoparse format={video_format} width={width} height={height}",
        f"plane-strides=<{frames[0].nbytes // height}> frame-size={frames[0].nbytes}",
        f'! cudahistogram {settings} location="{location}" ! fakesink',
    )
    return location.read_text().splitlines()


def bins_of(settings, pixels, video_format, folder):
    _, row = measure(settings, [pixels], video_format, folder / "out.csv")
    return np.array(row.split(",")[2 + len(STATISTICS) :], int)


@pytest.mark.parametrize(("bins", "high"), [(100, 99), (40, 100)])
def test_agrees_with_arrayfire(backend, bins, high, data, tmp_path):
    text = data(f"arrayfire/histogram/{bins}bin0min{high}max.test").read_text()
    numbers = np.array(text.split(), int)
    width, height = numbers[1:3]
    pixels = numbers[7:-bins].reshape(height, width).astype(np.uint8)
    found = bins_of(f"backend={backend} bins={bins} max={high}", pixels, "gray8", tmp_path)
    assert np.array_equal(found, numbers[-bins:])


def test_equals_opencv_on_a_channel_of_a_photograph(backend, data, tmp_path):
    pixels = cv2.imread(str(data("photos/coffee.png")))
    settings = f"backend={backend} channel=r bins=64 roi=33,20,301,250"
    expected = cv2.calcHist([pixels[20:270, 33:334]], [2], None, [64], [0, 256])
    assert np.array_equal(bins_of(settings, pixels, "bgr", tmp_path), expected.ravel())


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_equals_numpy_with_a_bin_for_each_value(backend, suffix, tmp_path):
    random = np.random.default_rng(1)
    frames = [random.normal(mean, 900, (90, 123)).astype(np.uint16) for mean in (8e3, 33e3, 6e4)]
    lines = measure(
        f"backend={backend} bins=65536", frames, "gray16-le", tmp_path / f"out.{suffix}"
    )
    if suffix == "csv":
        header, *cells = (line.split(",") for line in lines)
        rows = [dict(zip(header, map(float, row), strict=True)) for row in cells]
    else:
        rows = [json.loads(line)["items"][0] for line in lines]
    for row, frame in zip(rows, frames, strict=True):
        expected = [frame.size, frame.min(), frame.max(), frame.sum(), frame.mean(), frame.std()]
        assert [row[name] for name in STATISTICS] == pytest.approx(expected, rel=1e-13)
        counts = np.bincount(frame.ravel(), minlength=65536)
        assert np.array_equal([row[f"bin_{n}"] for n in range(65536)], counts)
