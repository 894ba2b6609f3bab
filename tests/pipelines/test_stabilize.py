# SPDX-License-Identifier: LGPL-2.1-or-later
"""cudastabilize on video that OpenCV shakes, and measures again afterwards."""

import cv2
import numpy as np
import pytest
from launch import play

WIDTH, HEIGHT = 320, 240
CENTRE = (159.5, 119.5)


def texture(seed, size=(WIDTH, HEIGHT)):
    noise = np.random.default_rng(seed).random(size[::-1], np.float32)
    layers = cv2.GaussianBlur(noise, (0, 0), 1.5) + 3 * cv2.GaussianBlur(noise, (0, 0), 6)
    return cv2.normalize(layers, None, 0, 1, cv2.NORM_MINMAX)


def shakes(count):
    random = np.random.default_rng(7)
    for _ in range(count):
        shake = cv2.getRotationMatrix2D(CENTRE, random.normal(0, 0.5), 1)
        shake[:, 2] += random.normal(0, 3, 2)
        yield shake


def moved(picture, motion):
    return cv2.warpAffine(
        picture, motion, (WIDTH, HEIGHT), None, cv2.INTER_LANCZOS4, cv2.BORDER_REFLECT
    )


@pytest.fixture
def stabilize(backend, tmp_path):
    def run(settings, frames):
        np.array(frames).tofile(tmp_path / "in")
        video_format = "gray8" if frames[0].itemsize == 1 else "gray16-le"
        play(
            f'filesrc location="{tmp_path}/in"',
            f"! rawvideoparse format={video_format} width={WIDTH} height={HEIGHT}",
            f'! cudastabilize backend={backend} {settings} location="{tmp_path}/motion.csv"',
            f'! filesink location="{tmp_path}/out"',
        )
        table = np.genfromtxt(tmp_path / "motion.csv", delimiter=",", names=True)
        return np.fromfile(tmp_path / "out", frames[0].dtype).reshape(np.shape(frames)), table

    return run


@pytest.mark.parametrize("speed", [0.25, 5])
@pytest.mark.parametrize(("dtype", "black", "span"), [(np.uint8, 0, 255), (np.uint16, 8000, 200)])
def test_lock_is_not_pulled_by_a_fifth_of_the_picture(stabilize, speed, dtype, black, span):
    random = np.random.default_rng(3)
    scene, thing = 0.25 + texture(1) / 2, texture(2, (128, 120))
    frames = []
    for n, shake in enumerate(shakes(20)):
        place = np.array([[1, 0, 40 + speed * n], [0, 1, 110.0]])
        frame = cv2.warpAffine(
            thing, place, (WIDTH, HEIGHT), scene.copy(), borderMode=cv2.BORDER_TRANSPARENT
        )
        noisy = black + span * moved(frame, shake) + random.normal(0, 2, scene.shape)
        frames.append(noisy.round().clip(black, black + span).astype(dtype))
    output, table = stabilize("mode=lock", frames)
    assert table["found"][1:].all()

    first, *others = (output - black).astype(np.uint8)
    points = np.float32([[x, y] for x in range(50, 280, 40) for y in (45, 70)])
    errors = [
        cv2.calcOpticalFlowPyrLK(first, frame, points, None, winSize=(41, 41), maxLevel=0)[0]
        - points
        for frame in others
    ]
    assert np.sqrt(2 * np.mean(np.square(errors))) < 0.1


def test_the_table_has_the_motion_that_opencv_made(stabilize):
    poses = [np.vstack([shake, [0, 0, 1]]) for shake in shakes(8)]
    frames = [np.uint8(255 * moved(texture(1), pose[:2]).clip(0, 1)) for pose in poses]
    output, table = stabilize("mode=measure", frames)
    assert np.array_equal(output, frames)
    for row, before, after in zip(table[1:], poses, poses[1:], strict=False):
        step = after @ np.linalg.inv(before)
        assert (step @ [*CENTRE, 1])[:2] - CENTRE == pytest.approx([row["dx"], row["dy"]], abs=0.04)
        assert np.degrees(np.arctan2(step[1, 0], step[0, 0])) == pytest.approx(
            row["angle"], abs=0.02
        )
        assert row["scale"] == pytest.approx(1, abs=0.0003)


def test_a_scene_that_bends_is_steadied_as_a_whole(stabilize):
    y, x = np.indices((HEIGHT, WIDTH), np.float32)
    frames = []
    for n, shake in enumerate(shakes(10)):
        bent = x + 2 * n * np.sin(y / 19.1), y + 2 * n * np.sin(x / 25.5)
        frame = cv2.remap(texture(1), *bent, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT)
        frames.append(np.uint8(255 * moved(frame, shake).clip(0, 1)))
    table = stabilize("mode=measure", frames)[1][1:]
    steps = np.diff([shake @ [*CENTRE, 1] for shake in shakes(10)], axis=0)
    assert table["found"].all()
    assert np.hypot(*(steps.T - [table["dx"], table["dy"]])).max() < 1
