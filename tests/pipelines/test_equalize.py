# SPDX-License-Identifier: LGPL-2.1-or-later
"""cudaequalize against other people's implementations."""

import cv2
import numpy as np
import pytest
from launch import filter_array, has_element, play
from scipy import ndimage


def dull_scene(seed, shape, mean, deviation, dtype):
    field = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=shape), 5)
    return np.clip(mean + field * deviation / field.std(), 0, np.iinfo(dtype).max).astype(dtype)


def largest_difference(one, other):
    return np.abs(one.astype(int) - other).max()


def test_histogram_agrees_with_opencv_on_each_frame(backend, tmp_path):
    frames = [dull_scene(seed, (90, 124), 12 * seed, 2 * seed, np.uint8) for seed in range(20)]
    element = f"cudaequalize backend={backend} method=histogram"
    output = filter_array(element, np.stack(frames), "gray8", tmp_path, size=frames[0].shape)
    assert largest_difference(output, [cv2.equalizeHist(frame) for frame in frames]) <= 1


@pytest.mark.parametrize(
    ("shape", "tiles", "clip_limit"),
    [((240, 320), 8, 2), ((241, 320), 8, 3.5), ((90, 124), 7, 0), ((5, 12), 16, 40)],
)
def test_clahe_agrees_with_opencv(backend, shape, tiles, clip_limit, tmp_path):
    frames = [dull_scene(seed, shape, 40 * seed, 8 * seed, np.uint8) for seed in range(6)]
    element = f"cudaequalize backend={backend} tiles={tiles} clip-limit={clip_limit}"
    output = filter_array(element, np.stack(frames), "gray8", tmp_path, size=shape)
    clahe = cv2.createCLAHE(clip_limit, (tiles, tiles))
    assert largest_difference(output, [clahe.apply(frame) for frame in frames]) <= 1


def test_clahe_agrees_with_opencv_at_16_bits(backend, tmp_path):
    pixels = dull_scene(1, (512, 640), 8000, 60, np.uint16)
    element = f"cudaequalize backend={backend} clip-limit=200"
    output = filter_array(element, pixels, "gray16-le", tmp_path)
    assert largest_difference(output, cv2.createCLAHE(200, (8, 8)).apply(pixels)) <= 1


@pytest.mark.parametrize("method", ["histogram", "clahe"])
def test_256_bins_give_the_same_picture_at_any_depth(backend, method, tmp_path):
    pixels = dull_scene(3, (240, 320), 110, 12, np.uint8)
    theirs = cv2.equalizeHist if method == "histogram" else cv2.createCLAHE(2, (8, 8)).apply
    element = f"cudaequalize backend={backend} method={method} bins=256"
    assert largest_difference(filter_array(element, pixels, "gray8", tmp_path), theirs(pixels)) <= 1
    deep = filter_array(element, pixels.astype(np.uint16) * 257, "gray16-le", tmp_path)
    assert np.abs(deep / 257 - theirs(pixels)).max() <= 1


def test_few_bins_lose_no_depth(backend, tmp_path):
    ramp = np.arange(20000, 24096, dtype=np.uint16).reshape(64, 64)
    element = f"cudaequalize backend={backend} tiles=1 bins=256 clip-limit=0"
    output = filter_array(element, ramp, "gray16-le", tmp_path).ravel().astype(int)
    assert (np.diff(output) >= 0).all()
    assert len(np.unique(output)) > 0.95 * ramp.size


@pytest.mark.parametrize("method", ["histogram", "clahe"])
def test_agrees_with_opencv_on_a_photograph(backend, method, data, tmp_path):
    pixels = cv2.imread(str(data("photos/camera.png")), cv2.IMREAD_GRAYSCALE)
    theirs = cv2.equalizeHist if method == "histogram" else cv2.createCLAHE(2, (8, 8)).apply
    element = f"cudaequalize backend={backend} method={method}"
    assert largest_difference(filter_array(element, pixels, "gray8", tmp_path), theirs(pixels)) <= 1


def test_makes_a_thermal_recording_fit_to_watch(backend, tmp_path):
    if not all(map(has_element, ["avenc_ffv1", "avdec_h264", "x264enc"])):
        pytest.skip("needs gst-libav and x264enc")
    scene = dull_scene(2, (120, 160), 8050, 40, np.uint16)
    np.stack([scene] * 10).tofile(tmp_path / "in.raw")
    play(
        f'filesrc location="{tmp_path}/in.raw"',
        "! rawvideoparse format=gray16-le width=160 height=120",
        f'! avenc_ffv1 ! matroskamux ! filesink location="{tmp_path}/in.mkv"',
    )
    play(
        f'filesrc location="{tmp_path}/in.mkv" ! decodebin',
        f"! cudaequalize backend={backend} method=stretch smoothing=0.9",
        f'! x264enc ! mp4mux ! filesink location="{tmp_path}/out.mp4"',
    )
    play(
        f'filesrc location="{tmp_path}/out.mp4" ! qtdemux ! avdec_h264 ! videoconvert',
        f'! video/x-raw,format=RGB ! filesink location="{tmp_path}/out.raw"',
    )
    watched = np.fromfile(tmp_path / "out.raw", np.uint8).reshape(10, *scene.shape, 3)
    expected = np.interp(scene, np.percentile(scene, [1, 99]), [0, 255])
    assert np.abs(watched - expected[..., None]).mean() < 3
