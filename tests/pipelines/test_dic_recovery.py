# SPDX-License-Identifier: LGPL-2.1-or-later
"""cudanormxcorr's defaults on generated specimens that jump, turn, neck, crack and hide.

CUDAVISION_SPECIMEN_SEEDS=N tries each of them with N paints and noises, not one.
"""

import os

import numpy as np
import pytest
from specimens import Affine, Camera, Neck, Paint, errors_of, expect_right, measure, pair

FINE, COARSE = 1.3, 3.0


@pytest.fixture(params=range(int(os.environ.get("CUDAVISION_SPECIMEN_SEEDS", "1"))))
def seed(request):
    return request.param


@pytest.fixture(params=[FINE, COARSE], ids=["fine", "coarse"])
def paint(request, seed):
    return Paint(seed, request.param)


@pytest.fixture
def camera(seed):
    return Camera(seed + 1000)


def follow(settings, camera, paint, moves, folder):
    frames = [camera.shoot(paint(move.back(camera.pixels))) for move in [Affine(), *moves]]
    return measure(settings, frames, folder)[1:]


def expect_moves(table, camera, moves, tolerance=0.1):
    places = pair(table[0], "x", "y")
    errors = [errors_of(points, move) for points, move in zip(table, moves, strict=True)]
    for error, move in zip(errors, moves, strict=True):
        expect_right(error, camera.sees(move, places), tolerance)


@pytest.mark.parametrize(
    "movement",
    [
        {"shift": (100, 0)},
        {"shift": (40, -3)},
        {"turn": 37},
        {"turn": 96, "shift": (-30, 20)},
        {"turn": 180},
        {"turn": -129.5},
        {"stretch": (1.5, 1)},
        {"stretch": (1.5, 0.8), "axis": 52, "turn": 205},
        {"stretch": (1.4, 1.4), "turn": 70},
        {"stretch": (0.6, 1.1), "axis": 80},
    ],
    ids=str,
)
def test_any_movement_in_one_step(backend, camera, paint, movement, tmp_path):
    moves = [Affine(**movement)]
    expect_moves(follow(f"backend={backend}", camera, paint, moves, tmp_path), camera, moves)


def test_a_jump_in_every_frame(backend, camera, paint, tmp_path):
    moves = [Affine((60 * np.sin(2 * n), 40 * np.cos(3 * n)), turn=50 * n) for n in range(1, 9)]
    expect_moves(follow(f"backend={backend}", camera, paint, moves, tmp_path), camera, moves)


def test_chosen_points_far_apart(backend, camera, paint, tmp_path):
    moves = [Affine((45, 0)), Affine((0, 30), 75), Affine((-20, 0), 90, (1.3, 0.9))]
    settings = f"backend={backend} points=120,100;270.5,110;200,230.25"
    for points, move in zip(follow(settings, camera, paint, moves, tmp_path), moves, strict=True):
        assert errors_of(points, move).max() < 0.1


def test_many_small_steps_do_not_drift(backend, seed, tmp_path):
    camera = Camera(seed, (160, 128))
    moves = [Affine(stretch=(1 + n / 2000, 1), centre=(80, 64)) for n in range(1, 201)]
    paint = Paint(seed)
    frames = [camera.shoot(paint(move.back(camera.pixels))) for move in [Affine(), *moves]]
    strains = {}
    for reference in ("auto", "first", "previous"):
        table = measure(f"backend={backend} reference={reference}", frames, tmp_path)
        strains[reference] = np.nanmean(table[-1]["exx"])
    print(strains)
    assert strains["auto"] == strains["first"] == pytest.approx(0.105, abs=0.0002)
    assert strains["previous"] == pytest.approx(0.105, abs=0.01)


def test_a_neck_whose_paint_decays(backend, paint, seed, tmp_path):
    last_correlation = 0.5
    camera = Camera(seed, (760, 240))
    steps = camera.random.uniform(-4, 4, 50) + np.tile([0, 0, 38, 0, 0, 0, 0, -36, 0, 0], 5)
    moves = [Neck(0.65 * n / 50, 10 + steps[:n].sum(), (250, 120)) for n in range(1, 51)]
    worn = Paint(seed + 500, 0.3)
    frames = [camera.shoot(paint(camera.pixels))]
    for n, move in enumerate(moves, 1):
        places = move.back(camera.pixels)
        near_neck = np.exp(-(((places[..., 0] - 250) / 100) ** 2) / 2)
        wear = n / 50 * np.arccos(last_correlation) * (0.3 + 0.7 * near_neck)
        frames.append(camera.shoot(np.cos(wear) * paint(places) + np.sin(wear) * worn(places)))
    table = measure(f"backend={backend} roi=40,0,440,240", frames, tmp_path)[1:]
    assert np.nanmax(table[-1]["exx"]) > (1.6**2 - 1) / 2
    expect_moves(table, camera, moves, 0.5)


def expect_crack_followed(backend, camera, paint, gaps, folder):
    angle = camera.random.uniform(-0.6, 0.6)
    normal = np.array([np.cos(angle), np.sin(angle)])
    opening = np.add(normal, (0, 0.3))

    def side(places):
        return (places - [203, 160]) @ normal

    frames = []
    for gap in gaps:
        left, right = camera.pixels + gap * opening / 2, camera.pixels - gap * opening / 2
        shades = np.where(side(left) < 0, paint(left), np.where(side(right) >= 0, paint(right), -1))
        frames.append(camera.shoot(shades))
    table = measure(f"backend={backend} grid-step=8", frames, folder)
    places = pair(table[0], "x", "y")
    for points, gap in zip(table[1:], gaps[1:], strict=True):
        shifts = np.sign(side(places))[:, None] * gap * opening / 2
        is_whole = np.abs(side(places)) > 17 * np.abs(normal).sum()
        seen = is_whole & camera.sees(lambda corners, shifts=shifts: corners + shifts, places)
        expect_right(errors_of(points, lambda places, shifts=shifts: places + shifts), seen)


@pytest.mark.parametrize(("step", "count"), [(0.4, 16), (3, 16), (25, 4)])
def test_a_crack_opens(backend, camera, paint, step, count, tmp_path):
    expect_crack_followed(backend, camera, paint, step * np.arange(count), tmp_path)


def test_a_clean_corner_does_not_vouch_for_a_centre_beyond_the_crack(backend, tmp_path):
    expect_crack_followed(backend, Camera(1012), Paint(12, COARSE), 3 * np.arange(5), tmp_path)


@pytest.mark.parametrize(("cover", "duration"), [("speckled", 3), ("flat", 35)])
def test_a_hidden_specimen_returns(backend, camera, paint, seed, cover, duration, tmp_path):
    before = [Affine((2 * n, n), stretch=(1 + 0.05 * n, 1)) for n in range(4)]
    after = [Affine((-50 + n, 20), 25, (1.18, 0.97)) for n in range(2)]
    other = Paint(seed + 500, COARSE) if cover == "speckled" else lambda places: 0 * places[..., 0]
    frames = [camera.shoot(paint(move.back(camera.pixels))) for move in before]
    frames += [camera.shoot(other(camera.pixels + 37 * n)) for n in range(duration)]
    frames += [camera.shoot(paint(move.back(camera.pixels))) for move in after]
    table = measure(f"backend={backend}", frames, tmp_path)
    assert not table[4:-2]["found"].any()
    expect_moves(table[-2:], camera, after)


def test_something_passes_in_front(backend, camera, paint, seed, tmp_path):
    moves = [Affine((3 * n, -n), stretch=(1 + 0.004 * n, 1)) for n in range(1, 21)]
    hand = Paint(seed + 500, COARSE)
    middles = 25 * np.arange(20) - 20
    frames = [camera.shoot(paint(camera.pixels))]
    for move, middle in zip(moves, middles, strict=True):
        is_hidden = np.abs(camera.pixels[..., 0] - middle) < 60
        specimen = paint(move.back(camera.pixels))
        frames.append(
            camera.shoot(np.where(is_hidden, hand(camera.pixels - [middle, 0]), specimen))
        )
    table = measure(f"backend={backend}", frames, tmp_path)[1:]
    places = pair(table[0], "x", "y")
    for points, move, middle in zip(table, moves, middles, strict=True):
        seen = camera.sees(move, places) & (np.abs(move(places)[:, 0] - middle) > 80)
        expect_right(errors_of(points, move), seen)


def test_a_copy_of_a_hidden_subset_is_not_taken_for_it(backend, camera, seed, tmp_path):
    paint = Paint(seed)
    first = paint(camera.pixels)
    second = first.copy()
    second[144:177, 176:209] = 0
    second[156:189, 188:221] = first[144:177, 176:209]
    frames = [camera.shoot(first), camera.shoot(second)]
    for recover in (False, True):
        points = measure(f"backend={backend} grid-step=32 recover={recover}", frames, tmp_path)[1]
        copied = points[(points["x"] == 192) & (points["y"] == 160)]
        assert copied["found"] == (not recover)
