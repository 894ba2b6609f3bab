# SPDX-License-Identifier: LGPL-2.1-or-later
"""cudamorphology against other people's implementations."""

import cv2
import numpy as np
import pytest
from launch import filter_array, launch
from scipy import ndimage

OPENCV_OPERATIONS = {
    "erode": cv2.MORPH_ERODE,
    "dilate": cv2.MORPH_DILATE,
    "open": cv2.MORPH_OPEN,
    "close": cv2.MORPH_CLOSE,
    "gradient": cv2.MORPH_GRADIENT,
    "tophat": cv2.MORPH_TOPHAT,
    "blackhat": cv2.MORPH_BLACKHAT,
}


def speckles(random, shape, dtype):
    """Noise whose extremes are rare, so that large masks do not level it."""
    white = np.iinfo(dtype).max
    return np.clip(white / 2 + random.standard_t(2, shape) * white / 200, 0, white).astype(dtype)


def mask_property(mask):
    frames = mask.astype(int).reshape(-1, *mask.shape[-2:])
    text = "/".join(",".join("".join(map(str, row)) for row in frame) for frame in frames)
    return f'mask="{text}"'


def filter_clip(element, clip, folder):
    """Sends frames of 16-bit grey through an element."""
    return filter_array(element, clip.astype("<u2"), "gray16-le", folder, size=clip.shape[1:])


@pytest.mark.parametrize("operation", OPENCV_OPERATIONS)
def test_discs_agree_with_opencv(backend, operation, tmp_path):
    pixels = speckles(np.random.default_rng(1), (90, 532, 3), np.uint8)
    y, x = np.ogrid[-7:8, -7:8]
    disc = (x * x + y * y <= 49).astype(np.uint8)
    element = f"cudamorphology backend={backend} operation={operation} shape=disc size=15"
    result = filter_array(f"{element} iterations=2", pixels, "rgb", tmp_path)
    expected = cv2.morphologyEx(pixels, OPENCV_OPERATIONS[operation], disc, iterations=2)
    assert np.array_equal(result, expected)


@pytest.mark.parametrize("seed", range(6))
def test_rectangles_and_crosses_agree_with_opencv(backend, seed, tmp_path):
    random = np.random.default_rng(seed)
    width, height = (255, 255) if seed == 0 else map(int, random.integers(1, 256, 2))
    pixels = speckles(random, (random.integers(300, 1200), 4 * random.integers(75, 300)), np.uint8)
    shape, code = (("rect", cv2.MORPH_RECT), ("cross", cv2.MORPH_CROSS))[seed // 4]
    operation = ("dilate", "erode")[seed % 2]
    element = f"cudamorphology backend={backend} operation={operation} shape={shape}"
    result = filter_array(f"{element} size={width} size-y={height}", pixels, "gray8", tmp_path)
    mask = cv2.getStructuringElement(code, (width, height))
    assert np.array_equal(result, cv2.morphologyEx(pixels, OPENCV_OPERATIONS[operation], mask))


@pytest.mark.parametrize("seed", range(6))
def test_free_masks_agree_with_opencv(backend, seed, tmp_path):
    random = np.random.default_rng(seed)
    mask = random.random(random.integers(2, 8 << seed, 2)) < random.uniform(0.2, 0.9)
    pixels = speckles(random, (random.integers(50, 200), 2 * random.integers(25, 300)), np.uint16)
    operation = ("dilate", "erode", "gradient")[seed % 3]
    element = f"cudamorphology backend={backend} operation={operation} {mask_property(mask)}"
    expected = cv2.morphologyEx(pixels, OPENCV_OPERATIONS[operation], mask.astype(np.uint8))
    assert np.array_equal(filter_array(element, pixels, "gray16-le", tmp_path), expected)


@pytest.mark.parametrize("size", [(1, 4, 6), (3, 3, 3), (4, 5, 2), (15, 2, 3)])
def test_opening_in_time_agrees_with_scipy(backend, size, tmp_path):
    random = np.random.default_rng(sum(size))
    mask = random.random(size) < 0.5
    clip = speckles(random, (20, 30, 44), np.uint16)
    eroded = ndimage.grey_erosion(clip, footprint=mask, mode="constant", cval=65535)
    expected = ndimage.grey_dilation(eroded, footprint=mask, mode="constant", cval=0)
    element = f"cudamorphology backend={backend} operation=open {mask_property(mask)}"
    assert np.array_equal(filter_clip(element, clip, tmp_path), expected)


@pytest.mark.parametrize(
    "name",
    ["dilate3x3", "dilate4x4", "dilate12x12", "dilate3x3x3", "erode3x3", "erode4x4", "erode3x3x3"],
)
def test_agrees_with_arrayfire(backend, data, name, tmp_path):
    numbers = np.array(data(f"arrayfire/morph/{name}.test").read_text().split(), float).astype(int)
    clip_shape, mask_shape = numbers[3:0:-1], numbers[7:4:-1]
    clip, mask, expected = np.split(numbers[11:], np.cumsum([clip_shape.prod(), mask_shape.prod()]))
    operation = name.rstrip("0123456789x")
    element = f"cudamorphology backend={backend} operation={operation}"
    element += " " + mask_property(mask.reshape(mask_shape))
    result = filter_clip(element, clip.reshape(clip_shape), tmp_path)
    assert np.array_equal(result.ravel(), expected)


def test_a_malformed_mask_stops_the_pipeline_with_the_cause():
    process = launch('videotestsrc ! cudamorphology backend=cpu mask="010,11,010" ! fakesink')
    assert process.returncode != 0
    assert "mask must have the form" in process.stdout
    assert "row 2 has length 2" in process.stdout
