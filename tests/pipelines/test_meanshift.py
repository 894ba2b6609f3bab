# SPDX-License-Identifier: LGPL-2.1-or-later
"""cudameanshift against other people's implementations."""

import cv2
import numpy as np
import pytest
from launch import filter_array
from scipy import ndimage


def noisy_steps(shape):
    steps = 40 + np.indices(shape)[1] // 13 % 3 * 80
    noise = np.random.default_rng(7).normal(0, 8, shape)
    return steps, np.clip(steps + noise, 0, 255).astype(np.uint8)


def rms(difference):
    return np.sqrt(np.mean(np.square(difference)))


def test_one_step_is_opencvs_but_truncated(backend, tmp_path):
    _, pixels = noisy_steps((75, 140, 3))
    result = filter_array(f"cudameanshift backend={backend} iterations=1", pixels, "bgr", tmp_path)
    once = (cv2.TERM_CRITERIA_MAX_ITER, 1, 0)
    rounded = cv2.pyrMeanShiftFiltering(pixels, 5, 30, maxLevel=0, termcrit=once)
    assert set(np.unique(rounded.astype(int) - result)) == {0, 1}


def test_removes_noise_and_keeps_edges_as_well_as_opencv(backend, tmp_path):
    clean, pixels = noisy_steps((75, 140, 3))
    result = filter_array(f"cudameanshift backend={backend}", pixels, "bgr", tmp_path)
    theirs = cv2.pyrMeanShiftFiltering(pixels, 5, 30, maxLevel=0)
    assert rms(result - clean) < 1.5 * rms(theirs - clean) < rms(pixels - clean) / 4


@pytest.mark.parametrize("radius", [2, 7, 32])
def test_one_step_is_scipys_box_mean_when_colour_does_not_count(backend, radius, tmp_path):
    pixels = np.random.default_rng(7).integers(0, 65536, (70, 90)).astype(">u2")
    element = f"cudameanshift backend={backend} radius={radius} sigma-color=1e9 iterations=1"
    result = filter_array(element, pixels, "gray16-be", tmp_path)
    box = np.ones((2 * radius + 1,) * 2)
    sums = ndimage.correlate(pixels.astype(np.int64), box, mode="constant")
    counts = ndimage.correlate(np.ones_like(sums), box, mode="constant")
    assert np.array_equal(result, sums // counts)


def test_agrees_with_arrayfire(backend, data, tmp_path):
    pixels, expected = (
        cv2.imread(str(data(f"arrayfire/meanshift/{name}.png")), cv2.IMREAD_GRAYSCALE)
        for name in ("coins", "coins_out")
    )
    padded = np.pad(pixels, ((0, 0), (0, -pixels.shape[1] % 4)))
    element = f"cudameanshift backend={backend} radius=10"
    result = filter_array(element, padded, "gray8", tmp_path, size=pixels.shape)
    difference = result[:, : pixels.shape[1]].astype(int) - expected
    # ArrayFire multiplies by a float reciprocal, which sends a few paths elsewhere.
    assert np.mean(difference != 0) < 0.002
    assert rms(difference) < 0.0006 * 255
