# SPDX-License-Identifier: LGPL-2.1-or-later
"""cudabackground against OpenCV's MOG2."""

import cv2
import numpy as np
import pytest
from launch import filter_array, play

SETTLED = 50


def traffic():
    """A noisy, brightening scene with a blinking lamp, boxes that pass and one that parks."""
    random = np.random.default_rng(11)
    scene = cv2.resize(random.uniform(40, 180, (9, 12)), (128, 96))
    frames = np.empty((240, 96, 128), np.uint8)
    for n in range(len(frames)):
        frame = scene + n / 12 + 60 * (n % 3) * (np.indices(scene.shape).sum(0) < 20)
        for lane, speed in enumerate((1, 3, 7)):
            left = n * speed % 160
            frame[20 + 18 * lane : 34 + 18 * lane, max(left - 24, 0) : left] = (
                n * speed // 160 * 37 % 256
            )
        frame[78:92, min(n, 90) : min(n, 90) + 20] = 230
        frames[n] = np.clip(frame + random.normal(0, 3, scene.shape), 0, 255)
    return frames


def assert_agrees_with_mog2(masks, frames, history=500, variance_threshold=16):
    model = cv2.createBackgroundSubtractorMOG2(history, variance_threshold, detectShadows=False)
    expected = np.stack([model.apply(frame) > 0 for frame in frames])
    assert not masks[0].any()
    ours, theirs = masks[SETTLED:] > 0, expected[SETTLED:]
    assert (ours == theirs).mean(axis=(1, 2)).min() > 0.99
    # Most pixels are background, so the moving ones are compared by themselves too.
    assert theirs.mean() > 0.005
    assert (ours & theirs).sum() / (ours | theirs).sum() > 0.99


@pytest.mark.parametrize(("history", "variance_threshold"), [(500, 16), (40, 6)])
def test_agrees_with_mog2_on_a_generated_clip(backend, history, variance_threshold, tmp_path):
    frames = traffic()
    settings = f"history={history} variance-threshold={variance_threshold}"
    element = f"cudabackground backend={backend} {settings}"
    masks = filter_array(element, frames, "gray8", tmp_path, size=frames.shape[1:])
    assert_agrees_with_mog2(masks, frames, history, variance_threshold)


def test_agrees_with_mog2_at_16_bits(backend, tmp_path):
    frames = traffic()
    deep = frames.astype(np.uint16) * 257
    element = f"cudabackground backend={backend}"
    masks = filter_array(element, deep, "gray16-le", tmp_path, size=frames.shape[1:])
    assert_agrees_with_mog2(masks, frames)


def test_agrees_with_mog2_on_raw_counts(backend, tmp_path):
    counts = traffic().astype(np.uint16) + 8000
    element = f"cudabackground backend={backend} level-bits=16"
    masks = filter_array(element, counts, "gray16-le", tmp_path, size=counts.shape[1:])
    assert_agrees_with_mog2(masks, counts.astype(np.float32))


def test_agrees_with_mog2_on_a_road(backend, data, tmp_path):
    width, height = 768, 432
    play(
        f'filesrc location="{data("video/car-detection.mp4")}" ! decodebin ! videoconvert',
        f"! video/x-raw,format=I420,width={width},height={height} ! tee name=t",
        f'! queue ! filesink location="{tmp_path}/in.raw"',
        f't. ! queue ! cudabackground backend={backend} ! filesink location="{tmp_path}/out.raw"',
    )

    def luma(name):
        planes = np.fromfile(tmp_path / name, np.uint8).reshape(-1, height * 3 // 2, width)
        (tmp_path / name).unlink()
        return planes[:, :height]

    assert_agrees_with_mog2(luma("out.raw") > 127, luma("in.raw"))
