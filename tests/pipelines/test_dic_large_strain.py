# SPDX-License-Identifier: LGPL-2.1-or-later
"""cudanormxcorr on public pictures of large, uneven and interrupted strain.

`pytest -s` prints the figures of docs/elements/cudanormxcorr.md.
"""

import numpy as np
from scipy import ndimage
from specimens import errors_of, measure, pair, read, rms


def second_frame(settings, folder, tmp_path, names=("0.png", "1.png")):
    return measure(settings, [read(folder / name) for name in names], tmp_path)[1]


def test_a_stretch_of_30_per_cent(backend, data, tmp_path):
    settings = f"backend={backend} roi=0,0,1000,501 grid-step=48"
    points = second_frame(settings, data("dic/stretch"), tmp_path)
    errors = errors_of(points, lambda places: (places - [0, 250]) * [1.3, 0.91] + [0, 250])
    print(f"{points['found'].sum():.0f} of {len(points)} found, worst {np.nanmax(errors):.3f} px")
    assert len(points) == 200
    assert (errors <= 0.1).sum() >= 198
    assert np.nanmax(errors) <= 1


def test_a_real_neck(backend, data, tmp_path):
    folder = data("dic/neck")
    settings = f"backend={backend} roi=200,110,1280,380"
    points = second_frame(settings, folder, tmp_path, ("img_0.tif", "img_4.tif"))
    theirs = np.genfromtxt(folder / "reference.csv", delimiter=",", names=True)
    assert np.array_equal(pair(points, "x", "y"), pair(theirs, "x", "y"))
    differences = np.linalg.norm(pair(points, "u", "v") - pair(theirs, "u", "v"), axis=-1)
    median, worst = np.nanmedian(differences), np.nanmax(differences)
    print(f"{points['found'].sum():.0f} found, median {median:.4f} px, worst {worst:.2f} px")
    assert points["found"].sum() >= 1700
    assert median <= 0.02
    assert worst <= 1


def test_the_edge_of_a_hole(backend, data, tmp_path):
    folder = data("dic/hole")
    settings = f'backend={backend} roi=8,8,496,496 grid-step=8 region-image="{folder}/mask.png"'
    points = second_frame(settings, folder, tmp_path)
    depths = ndimage.distance_transform_edt(read(folder / "mask.png") > 127)
    depth = depths[points["y"].astype(int), points["x"].astype(int)]
    assert not points["found"][depth == 0].any()

    rim = points[(depth > 0) & (depth <= 16)]
    assert len(rim) >= 340
    assert rim["found"].mean() >= 0.95
    rim = rim[rim["found"] == 1]
    error = rms(np.array([rim["u"] - 1.3 - 0.005 * (rim["x"] - 256), rim["v"] - 0.4]), 1).max()
    strain_error = rms(rim["exx"] - 0.0050125, 0)
    print(f"{len(rim)} found, RMS {error:.4f} px and {strain_error:.5f} in exx")
    assert error <= 0.02
    assert strain_error <= 0.0005


def test_the_resolution_of_quadratic_subsets(backend, data, tmp_path):
    """As the DIC Challenge 2.0 scores its star: v is a wave whose period grows with x."""
    folder = data("dic/star")
    columns = np.arange(26, read(folder / "0.png").shape[1] - 25, 4)
    row = ";".join(f"{x},60" for x in columns)
    figures = {}
    for shape in ("affine", "quadratic"):
        points = second_frame(f"backend={backend} shape={shape} points={row}", folder, tmp_path)
        points = points[points["found"] == 1]
        fitted = np.polynomial.Polynomial.fit(points["x"], np.abs(points["v"]), 12)
        period = 10 + 0.07 * columns[np.argmax(fitted(columns) >= 0.9 * 0.5)]
        figures[shape] = period, period * points["u"][points["x"] > 1000].std()
        print(f"{shape}: a period of {period:.1f} px, times noise {figures[shape][1]:.2f}")
    assert np.all(np.less_equal(figures["quadratic"], (45, 0.45)))
    assert np.all(np.less(figures["quadratic"], figures["affine"]))
