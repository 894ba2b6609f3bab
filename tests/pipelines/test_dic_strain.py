# SPDX-License-Identifier: LGPL-2.1-or-later
"""cudanormxcorr's strain measures against SciPy, and its uncertainty against the scatter."""

import numpy as np
import pytest
from scipy import linalg
from specimens import Affine, Camera, Paint, measure, pair, rms

TENSORS = {
    "green": lambda stretch: (stretch @ stretch - np.eye(2)) / 2,
    "engineering": lambda stretch: stretch - np.eye(2),
    "hencky": linalg.logm,
}


@pytest.mark.parametrize("strain", TENSORS)
@pytest.mark.parametrize(("axis", "turn"), [(25, 0), (-70, 140), (5, -33)])
def test_strains_and_rotation(backend, strain, axis, turn, tmp_path):
    camera, paint = Camera(1, (256, 256), noise=1), Paint(1)
    move = Affine(turn=turn, stretch=(1.25, 0.9), axis=axis, centre=(128, 128))
    frames = [camera.shoot(paint(camera.pixels)), camera.shoot(paint(move.back(camera.pixels)))]
    settings = f"backend={backend} roi=64,64,128,128 strain={strain} measure=principal+rotation"
    points = measure(settings, frames, tmp_path)[1]

    tensor = TENSORS[strain](linalg.polar(move.gradient)[1])
    minor, major = linalg.eigvalsh(tensor)
    # The third strain is that which keeps the volume.
    mises = np.sqrt(2 / 3 * (major**2 + minor**2 + (major + minor) ** 2))
    strains = {"exx": tensor[0, 0], "eyy": tensor[1, 1], "exy": tensor[0, 1]}
    for name, value in (strains | {"e1": major, "e2": minor, "mises": mises}).items():
        assert points[name] == pytest.approx(value, abs=0.0005), name
    assert points["e_angle"] == pytest.approx(axis, abs=0.1)
    assert points["rotation"] == pytest.approx(turn, abs=0.02)


@pytest.mark.parametrize(
    ("grain", "noise", "settings"),
    [
        (1.3, 2, ""),
        (1.3, 12, ""),
        (1.3, 6, "subset=15"),
        (1.3, 6, "shape=quadratic"),
        (3, 2, ""),
        (3, 8, "subset=41 units-per-pixel=0.01"),
    ],
)
def test_sigma_is_the_scatter(backend, grain, noise, settings, tmp_path):
    camera, paint = Camera(2, (640, 480), noise), Paint(2, grain)
    shift = np.array([2.3, -0.6])
    frames = [camera.shoot(paint(camera.pixels)), camera.shoot(paint(camera.pixels - shift))]
    settings = f"backend={backend} roi=8,8,624,464 measure=uncertainty {settings}"
    points = measure(settings, frames, tmp_path)[1]
    points = points[points["found"] == 1]
    assert len(points) > 900
    errors = pair(points, "u", "v") - shift * (0.01 if "units" in settings else 1)
    ratio = rms(errors / points["sigma"][:, None], None)
    print(f"the scatter is {ratio:.2f} of sigma, which is {np.median(points['sigma']):.4f}")
    assert 0.75 < ratio < 1.33
