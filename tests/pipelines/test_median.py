# SPDX-License-Identifier: LGPL-2.1-or-later
"""cudamedian against other people's implementations."""

import cv2
import numpy as np
import pytest
from launch import filter_array, launch
from scipy import ndimage


def noise(shape, most, dtype):
    return np.random.default_rng(7).integers(0, most, shape, endpoint=True).astype(dtype)


def scipy_median(plane, size):
    return ndimage.median_filter(plane.astype(int), size, mode="nearest")


@pytest.mark.parametrize("size", [3, 5, 7, 15, 31])
def test_grey_is_scipys(backend, size, tmp_path):
    for video_format, dtype, most in (("gray8", np.uint8, 255), ("gray16-be", ">u2", 65535)):
        pixels = noise((70, 76), most, dtype)
        element = f"cudamedian backend={backend} size={size}"
        result = filter_array(element, pixels, video_format, tmp_path)
        assert np.array_equal(result, scipy_median(pixels, size))


@pytest.mark.parametrize("size", [3, 9])
def test_rgb_is_opencvs_and_keeps_alpha(backend, size, tmp_path):
    pixels = noise((40, 70, 4), 255, np.uint8)
    result = filter_array(f"cudamedian backend={backend} size={size}", pixels, "bgra", tmp_path)
    assert np.array_equal(result[..., :3], cv2.medianBlur(pixels, size)[..., :3])
    assert np.array_equal(result[..., 3], pixels[..., 3])


def test_p010_is_scipys_on_each_plane(backend, tmp_path):
    values = noise((60, 64), 1023, np.uint16)
    element = f"cudamedian backend={backend} size=5"
    result = filter_array(element, values << 6, "p010-10le", tmp_path, size=(40, 64))
    for plane in (np.s_[:40], np.s_[40:, ::2], np.s_[40:, 1::2]):
        assert np.array_equal(result[plane], scipy_median(values[plane], 5) << 6)


def test_a_threshold_changes_only_the_hot_and_dead_pixels(backend, tmp_path):
    clean = noise((60, 80), 40, np.uint16) + 8000
    pixels = clean.copy()
    pixels[3::7, 2::9] = 16383
    pixels[5::7, 6::9] = 0
    element = f"cudamedian backend={backend} level-bits=16 threshold=100"
    result = filter_array(element, pixels, "gray16-le", tmp_path)
    assert np.array_equal(result, np.where(pixels == clean, clean, scipy_median(pixels, 3)))


def test_an_even_size_is_an_error_that_names_the_cure():
    process = launch("videotestsrc num-buffers=1 ! cudamedian size=4 ! fakesink")
    assert process.returncode != 0
    assert "size (4) must be odd" in process.stdout
    assert "use 3 or 5" in process.stdout
