# SPDX-License-Identifier: LGPL-2.1-or-later
"""cudatemplatematch at any angle and scale, and in colour: on real parts and OpenCV's scenes."""

import cv2
import numpy as np
import pytest
from launch import launch
from template_scenes import Pose, errors, exhaustive, parts, peaks, random_poses, scene, texture
from templates import find_table

TOLERANCES = (0.2, 0.2, 0.005)  # Pixels, degrees, and shares of the scale.


def grey(path):
    return cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)


def check_poses(backend, template, background, scales, folder, symmetry=360):
    random = np.random.default_rng(1)
    poses = random_poses(random, template, background.shape, scales=scales)
    settings = f"angle-range=180 scale-range={scales[0]},{scales[1]} max-matches={len(poses)}"
    frame = scene(random, background, template, poses)
    table = find_table(f"backend={backend} {settings}", frame, template, folder)
    assert table.dtype.names[5:] == ("cx", "cy", "angle", "scale")
    assert (errors(table, poses, symmetry) <= TOLERANCES).all()


@pytest.mark.parametrize("name", parts(np.random.default_rng(0)))
def test_finds_the_poses_of_drawn_parts(backend, name, tmp_path):
    random = np.random.default_rng(0)
    template, symmetry = parts(random)[name]
    scales = (0.85, 1.15) if name in ("bracket", "gear", "large", "masked") else (1, 1)
    check_poses(backend, template, texture(random, (310, 310), 6), scales, tmp_path, symmetry)


@pytest.mark.parametrize(
    ("name", "x", "y"), [("astronaut", 190, 90), ("camera", 240, 120), ("coffee", 330, 230)]
)
def test_finds_the_poses_of_pieces_of_photographs(backend, name, x, y, data, tmp_path):
    photo = grey(data(f"photos/{name}.png"))
    template = photo[y : y + 56, x : x + 64]
    check_poses(backend, template, photo[:330, ::-1][:, :330], (0.8, 1.2), tmp_path)


@pytest.mark.parametrize("blur", [0.8, 2, 4])
def test_loses_no_match_of_an_exhaustive_search(backend, blur, tmp_path):
    """Smooth noise, which shrinking does not take out, brings the scores down to the limits."""
    random = np.random.default_rng(2)
    template = texture(random, (36, 44), blur)
    poses = random_poses(random, template, (200, 200))
    frame = scene(random, texture(random, (200, 200), 3), template, poses, noise=6)
    strength = np.linspace(0.2, 0.9, 200)
    frame = np.clip(frame + strength * (texture(random, frame.shape, 4) - 128.0), 0, 255)
    frame = frame.astype(np.uint8)
    best = exhaustive(frame, template, np.arange(-180, 180, 3.0))
    for min_score in (0.6, 0.8):
        settings = f"angle-range=180 min-score={min_score} max-matches=999 max-overlap=1"
        table = find_table(f"backend={backend} {settings}", frame, template, tmp_path)
        expected = [pose for _, pose in peaks(best, min_score + 0.05, 18)]
        assert expected
        assert (errors(table, expected)[:, :2] < (3, 10)).all()


def test_finds_the_24_balls_of_a_bearing(backend, data, tmp_path):
    frame, template = grey(data("parts/scene4.png")), data("parts/template4.png")
    table = find_table(
        f"backend={backend} angle-range=180 max-matches=99", frame, template, tmp_path
    )
    assert len(table) == 24
    x, y = table["cx"] - table["cx"].mean(), table["cy"] - table["cy"].mean()
    assert np.ptp(np.hypot(x, y)) < 4
    # The template is from the right of the ring.
    assert abs((np.degrees(np.arctan2(y, x)) - table["angle"] + 180) % 360 - 180).max() < 10


def test_finds_three_clips_of_which_two_overlap(backend, data, tmp_path):
    frame, template = grey(data("parts/scene8.png")), data("parts/template8.png")
    settings = f"backend={backend} angle-range=180 max-matches=99 min-score=0.6"
    assert len(find_table(f"{settings} max-overlap=0.5", frame, template, tmp_path)) == 3
    assert len(find_table(settings, frame, template, tmp_path)) == 2


@pytest.mark.parametrize("video_format", ["BGR", "I420", "Y444_10LE"])
@pytest.mark.parametrize("search", ["", "angle-range=180"])
def test_tells_a_red_disc_from_a_green_one(backend, video_format, search, tmp_path):
    frame = np.zeros((80, 160, 3), np.uint8)
    cv2.circle(frame, (40, 40), 20, (0, 0, 255), -1)
    cv2.circle(frame, (120, 40), 20, (0, 255, 0), -1)
    settings = f"backend={backend} max-matches=9 {search}"
    arguments = frame, frame[12:69, 12:69], tmp_path, video_format
    assert len(find_table(settings, *arguments)) == 2
    (red,) = find_table(f"{settings} color=true", *arguments)
    assert abs(red["x"] + red["width"] / 2 - 40.5) <= 1
    assert red["score"] > 0.95


@pytest.mark.parametrize(
    ("metric", "method"),
    [("ssd", cv2.TM_SQDIFF), ("ncc", cv2.TM_CCORR_NORMED), ("zncc", cv2.TM_CCOEFF_NORMED)],
)
def test_colour_agrees_with_opencv(backend, metric, method, tmp_path):
    random = np.random.default_rng(3)
    frame = np.dstack([texture(random, (90, 120), 2) // part for part in (1, 2, 3)])
    template = np.dstack([texture(random, (21, 30), 2) // part for part in (2, 1, 3)])
    settings = f"backend={backend} metric={metric} color=true min-score=-1 max-matches=8"
    table = find_table(settings, frame, template, tmp_path)
    scores = cv2.matchTemplate(frame, template, method)
    assert np.allclose(
        table["score"], scores[table["y"].astype(int), table["x"].astype(int)], rtol=1e-4, atol=1e-4
    )
    assert np.isclose(table["score"][0], scores.min() if metric == "ssd" else scores.max(), 1e-4)


def test_places_a_faint_16_bit_part(backend, tmp_path):
    random = np.random.default_rng(4)
    template = texture(random, (40, 40), 2.5)
    poses = [Pose(50.3, 47.8, -121)]
    frame = scene(random, texture(random, (100, 100), 3), template, poses)
    bright = (each.astype(np.uint16) // 4 + 65000 for each in (frame, template))
    table = find_table(f"backend={backend} angle-range=180", *bright, tmp_path)
    assert (errors(table, poses) <= TOLERANCES).all()


@pytest.mark.parametrize(
    ("side", "scales", "excess"),
    [
        (40, "0.8,1.25", "products for each frame"),
        (40, "0.25,4", "2^26 pixels"),
        (150, "0.25,4", "16384 views"),
    ],
)
def test_refuses_too_much_work(side, scales, excess, tmp_path):
    stripes = (
        np.indices((side, side)).sum(0) % 2 * 200
        + texture(np.random.default_rng(5), (side, side), 0) // 8
    )
    cv2.imwrite(str(tmp_path / "template.png"), stripes.astype(np.uint8))
    process = launch(
        "fakesrc num-buffers=1 sizetype=fixed sizemax=36000000 filltype=zero",
        "! video/x-raw,format=GRAY8,width=6000,height=6000,framerate=1/1",
        f'! cudatemplatematch template="{tmp_path}/template.png" angle-range=180',
        f"scale-range={scales} ! fakesink",
    )
    assert process.returncode > 0
    assert excess in process.stdout
    assert "Narrow angle-range, scale-range or the roi" in process.stdout
