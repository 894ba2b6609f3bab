# SPDX-License-Identifier: LGPL-2.1-or-later
"""cudagaussian against other people's implementations."""

import math

import cv2
import numpy as np
import pytest
from launch import filter_array
from scipy import ndimage


def noisy_squares(shape, most, dtype):
    rows, columns = np.indices(shape)[:2]
    squares = (rows // 23 + columns // 37) % 3 * most / 2
    noise = np.random.default_rng(7).normal(0, most / 12, shape)
    return np.clip(squares + noise, 0, most).astype(dtype)


def scipy_gaussian(plane, sigma):
    reach = math.ceil(3 * sigma) / sigma
    return ndimage.gaussian_filter(plane.astype(float), sigma, mode="nearest", truncate=reach)


@pytest.mark.parametrize("sigma", [0.4, 1, 3, 10, 64])
def test_grey_is_scipys(backend, sigma, tmp_path):
    for video_format, dtype, most in (("gray8", np.uint8, 255), ("gray16-be", ">u2", 65535)):
        pixels = noisy_squares((150, 300), most, dtype)
        element = f"cudagaussian backend={backend} sigma={sigma}"
        result = filter_array(element, pixels, video_format, tmp_path)
        assert np.abs(result - scipy_gaussian(pixels, sigma)).max() < 0.66


def test_rgb_is_opencvs_and_keeps_alpha(backend, tmp_path):
    pixels = noisy_squares((40, 70, 4), 255, np.uint8)
    result = filter_array(f"cudagaussian backend={backend} sigma=2", pixels, "bgra", tmp_path)
    expected = cv2.GaussianBlur(pixels.astype(float), (13, 13), 2, borderType=cv2.BORDER_REPLICATE)
    assert np.abs(result - expected)[..., :3].max() < 0.66
    assert np.array_equal(result[..., 3], pixels[..., 3])


def test_chroma_is_blurred_as_far_across_the_picture_as_luma(backend, tmp_path):
    values = noisy_squares((60, 64), 1023, np.uint16)
    element = f"cudagaussian backend={backend} sigma=3"
    result = filter_array(element, values << 6, "p010-10le", tmp_path, size=(40, 64)) / 64
    for plane, sigma in ((np.s_[:40], 3), (np.s_[40:, ::2], 1.5), (np.s_[40:, 1::2], 1.5)):
        assert np.abs(result[plane] - scipy_gaussian(values[plane], sigma)).max() < 0.55


def test_sharpens_luma_and_leaves_chroma(backend, tmp_path):
    pixels = noisy_squares((60, 64), 255, np.uint8)
    element = f"cudagaussian backend={backend} sigma=2 sharpen=1.5"
    result = filter_array(element, pixels, "nv12", tmp_path, size=(40, 64))
    luma = pixels[:40]
    expected = np.clip(luma + 1.5 * (luma - scipy_gaussian(luma, 2)), 0, 255)
    assert np.abs(result[:40] - expected).max() < 0.75
    assert np.array_equal(result[40:], pixels[40:])


def test_sharpens_rgb_by_its_intensity(backend, tmp_path):
    pixels = noisy_squares((40, 64, 3), 255, np.uint8)
    element = f"cudagaussian backend={backend} sigma=2 sharpen=1.5"
    result = filter_array(element, pixels, "rgb", tmp_path)
    intensity = (pixels @ [299, 587, 114] + 500) // 1000
    detail = 1.5 * (intensity - scipy_gaussian(intensity, 2))
    assert np.abs(result - np.clip(pixels + detail[..., None], 0, 255)).max() < 0.55
