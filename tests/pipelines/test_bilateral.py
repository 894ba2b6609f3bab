# SPDX-License-Identifier: LGPL-2.1-or-later
"""cudabilateral against other people's implementations."""

import cv2
import numpy as np
import pytest
from launch import filter_array
from scipy import ndimage


def noisy_steps(shape, most, dtype):
    random = np.random.default_rng(7)
    steps = np.indices(shape)[1] // 13 % 3 * most / 2
    return np.clip(steps + random.normal(0, most / 12, shape), 0, most).astype(dtype)


def opencv_bilateral(plane, sigma_color, sigma_space):
    # OpenCV's window is a disc. At six sigmas, what a square adds to it weighs nothing.
    diameter = 2 * round(6 * sigma_space) + 1
    return cv2.bilateralFilter(
        plane.astype(np.float32),
        diameter,
        sigma_color,
        sigma_space,
        borderType=cv2.BORDER_REPLICATE,
    )


def test_grey_agrees_with_opencv(backend, tmp_path):
    pixels = noisy_steps((75, 140), 255, np.uint8)
    element = f"cudabilateral backend={backend} sigma-space=1 radius=6"
    result = filter_array(element, pixels, "gray8", tmp_path)
    assert np.abs(result - opencv_bilateral(pixels, 25, 1)).max() < 0.55


def test_rgb_agrees_with_opencv_on_each_channel(backend, tmp_path):
    pixels = noisy_steps((40, 64, 4), 255, np.uint8)
    element = f"cudabilateral backend={backend} sigma-space=2 radius=12 sigma-color=40"
    result = filter_array(element, pixels, "argb", tmp_path)
    assert np.array_equal(result[..., 0], pixels[..., 0])
    for channel in (1, 2, 3):
        expected = opencv_bilateral(pixels[..., channel], 40, 2)
        assert np.abs(result[..., channel] - expected).max() < 0.55


def test_p010_agrees_with_opencv_on_each_plane(backend, tmp_path):
    values = noisy_steps((60, 64), 1023, np.uint16)
    element = f"cudabilateral backend={backend} sigma-space=2 radius=12 sigma-chroma=10"
    result = filter_array(element, values << 6, "p010-10le", tmp_path, size=(40, 64)) / 64
    level = 1023 / 255
    assert np.abs(result[:40] - opencv_bilateral(values[:40], 25 * level, 2)).max() < 0.6
    for first in (0, 1):
        expected = opencv_bilateral(values[40:, first::2], 10 * level, 1)
        assert np.abs(result[40:, first::2] - expected).max() < 0.6


@pytest.mark.parametrize("radius", [2, 7, 32])
def test_is_scipys_gaussian_when_colour_does_not_count(backend, radius, tmp_path):
    pixels = noisy_steps((70, 90), 65535, ">u2")
    element = (
        f"cudabilateral backend={backend} sigma-space={radius} radius={radius} sigma-color=1e9"
    )
    result = filter_array(element, pixels, "gray16-be", tmp_path)
    expected = ndimage.gaussian_filter(pixels.astype(float), radius, mode="nearest", truncate=1)
    assert np.abs(result - expected).max() < 0.7


def test_agrees_with_arrayfire(backend, data, tmp_path):
    numbers = np.array(data("arrayfire/bilateral/rectangle.test").read_text().split(), float)
    width, height = numbers[1:3].astype(int)
    pixels, expected = numbers[7:].reshape(2, height, width)
    # Repeating the last column pads the rows without changing the result.
    padded = np.pad(pixels, ((0, 0), (0, -width % 4)), "edge")
    element = f"cudabilateral backend={backend} sigma-space=2.25 sigma-color=25.56"
    for video_format, dtype, scale in (("gray8", np.uint8, 1), ("gray16-le", np.uint16, 257)):
        result = filter_array(element, (padded * scale).astype(dtype), video_format, tmp_path)
        assert np.abs(result[:, :width] - expected * scale).max() <= 1
