# SPDX-License-Identifier: LGPL-2.1-or-later
"""cudathreshold against other people's implementations."""

import colorsys

import cv2
import numpy as np
import pytest
from launch import filter_array, launch, play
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


def test_a_band_equals_opencv(backend, tmp_path):
    pixels = blotches(4, np.uint8)
    element = f"cudathreshold backend={backend} threshold=60 threshold-max=110"
    mask = filter_array(element, pixels, "gray8", tmp_path)
    assert np.array_equal(mask, cv2.inRange(pixels, 61, 110))


def is_in(hsv, hue, saturation, value, slack):
    def kept(numbers, ends):
        return (numbers >= ends[0] - slack).astype(int) + (numbers <= ends[1] + slack)

    return (
        (kept(hsv[..., 0], hue) >= (1 if hue[0] > hue[1] else 2))
        & (kept(hsv[..., 1], saturation) == 2)
        & (kept(hsv[..., 2], value) == 2)
    )


def color_settings(*ranges):
    names = ("hue", "saturation", "value")
    return " ".join(f"{name}={low},{high}" for name, (low, high) in zip(names, ranges, strict=True))


RED = (340, 12), (0.4, 1), (0.2, 1)


@pytest.mark.parametrize("ranges", [RED, ((45, 200.5), (0.25, 0.75), (0, 0.8))])
def test_colors_equal_colorsys_with_both_ends_included(backend, ranges, tmp_path):
    pixels = np.random.default_rng(5).integers(0, 256, (200, 200, 3), np.uint8)
    hsv = [colorsys.rgb_to_hsv(*pixel) for pixel in (pixels.reshape(-1, 3) / 255).tolist()]
    hsv = np.reshape(hsv, pixels.shape) * [360, 1, 1]
    element = f"cudathreshold backend={backend} method=color {color_settings(*ranges)}"
    mask = filter_array(element, pixels, "rgb", tmp_path)
    assert np.array_equal(mask[..., 0] > 0, is_in(hsv, *ranges, slack=1e-9))


def test_colors_of_i420_equal_opencv_but_for_its_rounding(backend, tmp_path):
    # OpenCV takes luma below black for black.
    planes = np.random.default_rng(6).integers(16, 241, (300, 200), np.uint8)
    rgb = cv2.cvtColor(planes, cv2.COLOR_YUV2RGB_I420)
    hsv = cv2.cvtColor(rgb.astype(np.float32) / 255, cv2.COLOR_RGB2HSV)
    element = f"cudathreshold backend={backend} method=color {color_settings(*RED)}"
    mask = filter_array(element, planes, "i420", tmp_path, size=(200, 200))[:200] > 128
    expected = is_in(hsv, *RED, slack=0)
    assert (mask != expected).sum() < 0.015 * expected.sum()


@pytest.mark.parametrize("video_format", ["RGB", "I420", "P010_10LE,colorimetry=bt2020"])
def test_finds_the_five_red_sweets(backend, video_format, data, tmp_path):
    play(
        f'filesrc location="{data("parts/sweets.png")}" ! pngdec',
        f"! videoconvert ! video/x-raw,format={video_format}",
        f"! cudathreshold backend={backend} method=color {color_settings(*RED)}",
        f"! cudamorphology backend={backend} operation=open size=5",
        f'! cudalabel backend={backend} min-area=301 location="{tmp_path}/red.csv" ! fakesink',
    )
    assert len((tmp_path / "red.csv").read_text().splitlines()) == 1 + 5


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("threshold-max=100", "threshold-max (100) is not above threshold (127)"),
        ("hue=-20,12", "wraps, as 340,12"),
        ("hue=red", 'hue must have the form "from,to"'),
        ("saturation=40,100", "Divide a percentage by 100"),
        ("value=1,0.2", "max is below min"),
    ],
)
def test_says_what_is_wrong(settings, message):
    process = launch("videotestsrc num-buffers=1 ! cudathreshold", settings, "! fakesink")
    assert process.returncode != 0
    assert message in process.stdout
