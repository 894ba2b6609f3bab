# SPDX-License-Identifier: LGPL-2.1-or-later
"""cudapad against other people's implementations."""

import cv2
import numpy as np
import pytest
from launch import flat_output, launch


def noise(dtype, shape=(90, 124)):
    return np.random.default_rng(1).integers(0, np.iinfo(dtype).max, shape, dtype, endpoint=True)


def test_a_border_equals_opencvs_on_photographs(backend, data, tmp_path):
    photos = sorted(data("photos").iterdir())
    assert photos
    for path in photos:
        pixels = cv2.imread(str(path))
        pixels = pixels[:, : pixels.shape[1] // 4 * 4]
        expected = cv2.copyMakeBorder(pixels, 7, 2, 13, 3, cv2.BORDER_CONSTANT, value=(114,) * 3)
        height, width = expected.shape[:2]
        element = f"cudapad backend={backend} width={width} height={height} x=13 y=7 fill=114"
        assert np.array_equal(flat_output(element, pixels, "bgr", tmp_path), expected.ravel())


def test_a_crop_equals_numpys_slice(backend, tmp_path):
    pixels = noise(np.uint16)
    element = f"cudapad backend={backend} width=50 height=31 x=-9 y=-40"
    assert np.array_equal(
        flat_output(element, pixels, "gray16-le", tmp_path), pixels[40:71, 9:59].ravel()
    )


def test_a_crop_of_i420_equals_videocrop(backend, tmp_path):
    pixels = noise(np.uint8, (96, 128))
    ours, theirs = (
        flat_output(element, pixels, "i420", tmp_path, size=(64, 128))
        for element in (
            f"cudapad backend={backend} width=96 height=40 x=-10 y=-6",
            "videocrop left=10 right=22 top=6 bottom=18",
        )
    )
    assert np.array_equal(ours, theirs)


def test_16_bits_to_8_equals_opencv(backend, tmp_path):
    pixels = noise(np.uint16)
    element = f"cudapad backend={backend} depth=8 factor={1 / 257}"
    expected = cv2.convertScaleAbs(pixels, alpha=1 / 257)
    assert np.array_equal(
        flat_output(element, pixels, "gray16-le", tmp_path, np.uint8), expected.ravel()
    )


@pytest.mark.parametrize("factor", [np.pi / 7, np.e, 257.0, 1000.5])
@pytest.mark.parametrize(("video_format", "dtype"), [("gray8", np.uint8), ("gray16-le", np.uint16)])
def test_gain_equals_float64(backend, video_format, dtype, factor, tmp_path):
    pixels = noise(dtype)
    element = f"cudapad backend={backend} depth=16 factor={factor}"
    expected = np.minimum(np.floor(pixels.astype(float) * factor + 0.5), 65535)
    assert np.array_equal(
        flat_output(element, pixels, video_format, tmp_path, np.uint16), expected.ravel()
    )


def test_a_size_that_downstream_refuses_does_not_link():
    process = launch(
        "videotestsrc num-buffers=1 ! cudapad width=64 ! video/x-raw,width=32 ! fakesink"
    )
    assert process.returncode != 0
    assert "could not link" in process.stdout
