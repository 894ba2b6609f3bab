# SPDX-License-Identifier: LGPL-2.1-or-later
"""cudaextensometer on specimens whose lengths are known. `pytest -s` prints its page's figures."""

import numpy as np
import pytest
from specimens import Affine, Camera, Neck, Paint, measure, pair, read


def readings(settings, gauges, frames, folder):
    listed = ";".join(",".join(map(str, gauge.flat)) for gauge in gauges)
    return measure(f"{settings} gauges={listed}", frames, folder, "cudaextensometer")


def lengths(gauges):
    return np.linalg.norm(gauges[:, 1] - gauges[:, 0], axis=-1)


def test_a_specimen_necks_and_slips(backend, tmp_path):
    camera, paint = Camera(1, (640, 240)), Paint(1)
    moves = [Neck(0.65 * n / 20, 40 * (n // 7 % 2), (250, 120)) for n in range(21)]
    frames = [camera.shoot(paint(move.back(camera.pixels))) for move in moves]
    gauges = np.array([[[150, 120], [350, 120]], [[250.5, 40.25], [250.5, 200]]])
    table = readings(f"backend={backend} units-per-pixel=0.05", gauges, frames, tmp_path)

    truth = np.array([lengths(move(gauges)) for move in moves])
    errors = np.abs(table["strain"] - (truth / truth[0] - 1))
    print(f"worst strain error {errors.max():.5f}, of up to {table['strain'].max():.2f}")
    assert errors.max() < 0.002
    assert table["length"] == pytest.approx(0.05 * truth, abs=0.02)
    assert table["extension"] == pytest.approx(0.05 * (truth - truth[0]), abs=0.02)
    ends = np.array([move(gauges[:, 1]) for move in moves])
    assert pair(table, "x2", "y2") == pytest.approx(ends, abs=0.3)


def test_a_turn_and_a_cover_are_no_strain(backend, tmp_path):
    camera, paint = Camera(2), Paint(2)
    moves = [Affine(), Affine((30, 0), 50), Affine((-40, 10), 175)]
    frames = [camera.shoot(paint(move.back(camera.pixels))) for move in moves]
    frames.insert(2, camera.shoot(Paint(3)(camera.pixels)))
    gauges = np.array([[[120, 150], [280, 170]]])
    table = readings(f"backend={backend}", gauges, frames, tmp_path)[:, 0]
    assert table["found"].tolist() == [1, 1, 0, 1]
    assert table["strain"] == pytest.approx([0, 0, np.nan, 0], abs=0.0002, nan_ok=True)


def test_a_real_neck(backend, data, tmp_path):
    frames = [read(data(f"dic/neck/img_{n}.tif")) for n in (0, 4)]
    theirs = np.genfromtxt(data("dic/neck/reference.csv"), delimiter=",", names=True)
    ends = np.random.default_rng(1).choice(theirs, (3, 2), replace=False)
    gauges = pair(ends, "x", "y")
    table = readings(f"backend={backend}", gauges, frames, tmp_path)[1]
    assert table["length"] == pytest.approx(lengths(gauges + pair(ends, "u", "v")), abs=0.05)
