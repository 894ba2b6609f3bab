# SPDX-License-Identifier: LGPL-2.1-or-later
"""cudasusan against ArrayFire's vector, and against the definition in float64."""

import cv2
import numpy as np
import pytest
from launch import play
from scipy import ndimage


def find(settings, frame, folder):
    """Returns the rows x, y, score for a grey frame whose rows are a multiple of four bytes."""
    height, width = frame.shape
    frame.tofile(folder / "in.raw")
    play(
        f'filesrc location="{folder}/in.raw" ! rawvideoparse',
        f"format={'gray8' if frame.itemsize == 1 else 'gray16-le'} width={width} height={height}",
        f'! cudasusan {settings} location="{folder}/out.csv" ! fakesink',
    )
    header, *rows = (folder / "out.csv").read_text().splitlines()
    assert header == "frame,time,x,y,score"
    return np.loadtxt(rows, delimiter=",", usecols=(2, 3, 4), ndmin=2)


def expect_as_in_float64(backend, frame, radius, geom_threshold, folder):
    values = frame * (255 / np.iinfo(frame.dtype).max)
    alike = sum(
        np.exp(-(((np.roll(values, (j, i), (0, 1)) - values) / 32) ** 6))
        for i in range(-radius, radius)
        for j in range(-radius, radius)
        if i * i + j * j < radius * radius
    )
    inside = np.s_[radius:-radius, radius:-radius]
    scores = np.pad(np.maximum(geom_threshold - alike, 0)[inside], radius, constant_values=1e9)
    ring = np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]])
    lead = scores - ndimage.maximum_filter(scores, footprint=ring)

    settings = f"backend={backend} radius={radius} geom-threshold={geom_threshold} max-corners=0"
    rows = find(settings, frame, folder)
    x, y = rows[:, :2].astype(int).T
    tolerance = 1e-5
    assert len(rows) > 100
    assert np.abs(rows[:, 2] - scores[y, x]).max() < tolerance
    assert np.array_equal(np.lexsort((x, y, -rows[:, 2])), np.arange(len(rows)))
    assert lead[y, x].min() > -2 * tolerance
    lead[y, x] = 0
    assert lead.max() < 2 * tolerance


def test_agrees_with_arrayfire(backend, data, tmp_path):
    words = data("arrayfire/susan/square_t32_g10.test").read_text().split()
    numbers = np.array(words[words.index("square.png") + 1 :], float)
    y, x, score = numbers.reshape(5, -1)[:3]
    frame = cv2.imread(str(data("arrayfire/susan/square.png")), cv2.IMREAD_GRAYSCALE)
    rows = find(f"backend={backend}", frame, tmp_path)
    assert sorted(rows.tolist()) == sorted(np.column_stack([x, y, score]).tolist())


@pytest.mark.parametrize(("radius", "geom_threshold"), [(3, 10), (5, 28)])
def test_agrees_with_float64_on_a_photograph(backend, radius, geom_threshold, data, tmp_path):
    frame = cv2.imread(str(data("photos/camera.png")), cv2.IMREAD_GRAYSCALE)
    expect_as_in_float64(backend, frame, radius, geom_threshold, tmp_path)


@pytest.mark.parametrize("depth", [np.uint8, np.uint16])
def test_agrees_with_float64_on_noise(backend, depth, tmp_path):
    frame = np.random.default_rng(1).integers(0, np.iinfo(depth).max, (151, 204), depth)
    expect_as_in_float64(backend, frame, 9, 100, tmp_path)
