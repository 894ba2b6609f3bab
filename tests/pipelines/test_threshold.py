# SPDX-License-Identifier: LGPL-2.1-or-later
"""cudathreshold against other people's implementations."""

import cv2
import numpy as np
import pytest
from launch import filter_array
from scipy import ndimage


def blotches(seed, dtype, shape=(90, 124)):
    """Two unequal classes that overlap, under uneven light."""
    random = np.random.default_rng(seed)
    field = ndimage.gaussian_filter(random.normal(size=shape), 4)
    light = np.linspace(0, random.uniform(0, 0.3), shape[1])
    values = 0.15 + random.uniform(0.1, 0.5) * (field > random.uniform(-0.05, 0.08)) + light
    values += random.normal(0, 0.06, shape)
    return (np.clip(values, 0, 1) * np.iinfo(dtype).max).astype(dtype)


def opencv_otsu(pixels):
    return cv2.threshold(pixels, 0, np.iinfo(pixels.dtype).max, cv2.THRESH_OTSU)[1]


@pytest.mark.parametrize(("video_format", "dtype"), [("gray8", np.uint8), ("gray16-le", np.uint16)])
def test_otsu_equals_opencv_on_each_frame(backend, video_format, dtype, tmp_path):
    frames = [blotches(seed, dtype) for seed in range(40)]
    frames += [np.full_like(frames[0], value) for value in (0, 1, 200)]
    element = f"cudathreshold backend={backend} method=otsu"
    masks = filter_array(element, np.stack(frames), video_format, tmp_path, size=frames[0].shape)
    assert np.array_equal(masks, [opencv_otsu(frame) for frame in frames])


def test_otsu_equals_opencv_on_photographs(backend, data, tmp_path):
    photos = sorted(data("photos").iterdir())
    assert photos
    for path in photos:
        pixels = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
        pixels = pixels[:, : pixels.shape[1] // 4 * 4]
        mask = filter_array(
            f"cudathreshold backend={backend} method=otsu", pixels, "gray8", tmp_path
        )
        assert np.array_equal(mask, opencv_otsu(pixels))


def test_fixed_equals_opencv(backend, tmp_path):
    pixels = blotches(1, np.uint8)
    element = f"cudathreshold backend={backend} threshold=90.5 invert=true"
    expected = cv2.threshold(pixels, 90.5, 255, cv2.THRESH_BINARY_INV)[1]
    assert np.array_equal(filter_array(element, pixels, "gray8", tmp_path), expected)


@pytest.mark.parametrize("window", [4, 31, 255])
def test_adaptive_equals_scipys_window_sums(backend, window, tmp_path):
    pixels = blotches(2, np.uint16)
    element = f"cudathreshold backend={backend} method=adaptive window={window}"
    mask = filter_array(f"{element} offset=700 level-bits=16", pixels, "gray16-le", tmp_path)
    sums = pixels.astype(float)
    for axis in (0, 1):
        sums = ndimage.correlate1d(sums, np.ones(window), axis, mode="nearest")
    assert np.array_equal(mask > 0, (pixels + 700.0) * window**2 > sums)


def test_adaptive_equals_opencv_once_its_rounded_mean_is_allowed_for(backend, tmp_path):
    pixels = blotches(3, np.uint8)
    element = f"cudathreshold backend={backend} method=adaptive offset=4.5"
    expected = cv2.adaptiveThreshold(
        pixels, 255, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY, 31, 5
    )
    assert np.array_equal(filter_array(element, pixels, "gray8", tmp_path), expected)
