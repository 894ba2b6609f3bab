# SPDX-License-Identifier: LGPL-2.1-or-later
"""cudanormxcorr against known movements and other people's implementations.

The pictures under dic/ are from the International DIC Society's Challenge. `pytest -s` prints the
figures of docs/elements/cudanormxcorr.md.
"""

import cv2
import numpy as np
import pytest
from scipy import ndimage
from specimens import measure, pair, read, rms


def well_inside(places):
    """Whether positions are at least 20 px inside a Challenge picture."""
    return np.all((places >= 20) & (places <= 511 - 20), axis=-1)


@pytest.fixture(params=["steady", "changing"])
def light(request):
    """Gives each frame after the first another brightness and contrast, or leaves them."""

    def change(frames):
        settings = [(0.7, 60), (0.85, 0), (0.6, 20)]
        return frames[:1] + [
            np.rint(frame * settings[n % 3][0] + settings[n % 3][1])
            for n, frame in enumerate(frames[1:])
        ]

    return change if request.param == "changing" else list


def speckle(size, gradient, seed):
    """Gaussian dots, drawn exactly as they are after the movement (x, y) -> gradient @ (x, y)."""
    random = np.random.default_rng(seed)
    rows, columns = np.mgrid[:size, :size]
    x, y = np.tensordot(np.linalg.inv(gradient), [columns, rows], 1)
    ink = np.zeros((size, size))
    for dot in random.uniform(-8, size + 8, (size * size // 14, 2)):
        left, top = np.maximum(gradient @ dot - 8, 0).astype(int)
        near = np.s_[top : top + 17, left : left + 17]
        ink[near] += np.exp(-((x[near] - dot[0]) ** 2 + (y[near] - dot[1]) ** 2) / 4)
    return np.rint(20 + 220 * np.exp(-ink) + random.normal(0, 1, ink.shape))


def test_a_stretch_of_one_per_cent(backend, light, tmp_path):
    frames = [speckle(256, np.diag([1, stretch]), seed=1) for stretch in (1, 1.01)]
    points = measure(f"backend={backend} roi=0,0,256,248", light(frames), tmp_path)[1]
    assert points["found"].all()
    errors = np.abs([points["exx"], points["eyy"] - (1.01**2 - 1) / 2, points["exy"]])
    print(f"worst strain error {errors.max():.6f}")
    assert errors.max() < 0.0002


def test_whole_pixels_as_opencv(backend, tmp_path):
    before = speckle(160, np.eye(2), seed=2).astype(np.uint8)
    after = speckle(160, np.array([[1.02, 0.01], [-0.02, 0.99]]), seed=2).astype(np.uint8)
    settings = f"backend={backend} refine=none subset=21 search-radius=6 roi=10,10,140,140"
    points = measure(settings, [before, after], tmp_path)[1]
    assert len(points) == 49
    for point in points:
        x, y = int(point["x"]), int(point["y"])
        scores = cv2.matchTemplate(
            after[y - 16 : y + 17, x - 16 : x + 17],
            before[y - 10 : y + 11, x - 10 : x + 11],
            cv2.TM_CCOEFF_NORMED,
        )
        _, best, _, (u, v) = cv2.minMaxLoc(scores)
        assert (point["u"], point["v"]) == (u - 6, v - 6)
        assert point["score"] == pytest.approx(best, abs=1e-4)


@pytest.mark.parametrize(("interpolation", "order"), [("cubic", 3), ("quintic", 5)])
def test_icgn_as_with_scipys_splines(backend, interpolation, order, tmp_path):
    gradient = np.array([[1.015, 0.02], [-0.01, 1.005]])
    before, after = speckle(128, np.eye(2), seed=3), speckle(128, gradient, seed=3)
    settings = f"backend={backend} interpolation={interpolation} roi=8,8,112,112"
    points = measure(settings, [before, after], tmp_path)[1]
    assert len(points) == 25

    coefficients = ndimage.spline_filter(after, order)
    slopes = [
        ndimage.correlate1d(before, np.array([1, -8, 0, 8, -1]) / 12, axis) for axis in (1, 0)
    ]
    rows, columns = np.mgrid[-15:16, -15:16].reshape(2, -1)
    square = np.array([columns, rows, np.ones_like(rows)])
    for point in points:
        centre = pair(point, "x", "y")
        subset = int(point["y"]) + rows, int(point["x"]) + columns
        f = before[subset] - before[subset].mean()
        solver = np.linalg.pinv(np.vstack([slope[subset] * square for slope in slopes]).T)
        warp = np.eye(3)
        warp[:2, 2] = gradient @ centre
        for _ in range(15):
            g = ndimage.map_coordinates(
                coefficients, (warp @ square)[1::-1], order=order, prefilter=False
            )
            g -= g.mean()
            step = solver @ (g * np.sqrt((f @ f) / (g @ g)) - f)
            warp = warp @ np.linalg.inv(np.eye(3) + np.append(step, [0, 0, 0]).reshape(3, 3))
        assert pair(point, "u", "v") == pytest.approx(warp[:2, 2] - centre, abs=0.0005)
        assert point["score"] == pytest.approx(np.corrcoef(f, g)[0, 1], abs=1e-5)


@pytest.mark.parametrize(
    ("settings", "max_rms", "max_bias"),
    [("refine=peak", 0.02, 0.02), ("", 0.005, 0.003), ("interpolation=quintic", 0.005, 0.002)],
)
def test_challenge_shifts(backend, light, data, settings, max_rms, max_bias, tmp_path):
    folder = data("dic/sample3")
    files = [folder / "Sample3_Reference.tif", *sorted(folder.glob("Sample3-*"))]
    table = measure(f"backend={backend} {settings}", light([read(f) for f in files]), tmp_path)
    table = table[1:, well_inside(pair(table[0], "x", "y"))]
    assert table.shape == (11, 29 * 29)
    errors = pair(table, "u", "v") - np.arange(11)[:, None, None] / 10
    worst_rms, worst_bias = rms(errors, 1).max(), np.abs(errors.mean(1)).max()
    print(f"in the worst frame, RMS {worst_rms:.4f} px and bias {worst_bias:.4f} px")
    assert worst_rms <= max_rms
    assert worst_bias <= max_bias


@pytest.mark.parametrize(
    ("subset", "stated"), [(11, 0.020), (21, 0.0069), (31, 0.0043), (51, 0.0025), (101, 0.0016)]
)
def test_challenge_error_by_subset(data, subset, stated, tmp_path):
    folder = data("dic/sample3")
    files = [folder / "Sample3_Reference.tif", sorted(folder.glob("Sample3-*"))[3]]
    settings = f"backend=cpu interpolation=quintic subset={subset}"
    points = measure(settings, [read(f) for f in files], tmp_path)[1]
    points = points[well_inside(pair(points, "x", "y")) & (points["found"] == 1)]
    error = rms(pair(points, "u", "v") - 0.3, 0).max()
    print(f"subset {subset}: RMS {error:.4f} px over {len(points)} points")
    assert error == pytest.approx(stated, rel=0.05)


@pytest.mark.parametrize("reference", ["first", "previous"])
def test_challenge_rotation(backend, light, data, reference, tmp_path):
    names = ["_Reference", "-01", "-05", "-10"]
    frames = light([read(data(f"dic/sample9/Sample9{name}.tif")) for name in names])
    table = measure(f"backend={backend} reference={reference}", frames, tmp_path)

    places = pair(table[0], "x", "y")
    turns = np.exp(-1j * np.radians([0, 1, 5, 10]))
    moved = np.outer(turns - 1, (places - 256) @ [1, 1j])
    truth = np.stack([moved.real, moved.imag], axis=-1)
    errors = pair(table, "u", "v") - truth
    slow = np.abs(np.diff(truth, axis=0)).max(axis=(0, 2)) <= 14
    counted = slow & well_inside(places + truth).all(axis=0)
    assert counted.sum() > 390

    error = rms(errors[-1, counted], 0).max()
    strain = max(np.abs(table[name][-1, counted]).mean() for name in ("exx", "eyy", "exy"))
    worst = np.abs(errors[table["found"] == 1]).max()
    print(f"RMS {error:.4f} px, mean |strain| {strain:.5f}, worst found point {worst:.2f} px")
    assert error <= 0.01
    assert strain < 0.0005
    assert worst < 1


# The table was made with a cubic spline, whose bias on this fine speckle is most of the difference
# from the quintic.
@pytest.mark.parametrize(("interpolation", "limit"), [("cubic", 0.003), ("quintic", 0.005)])
def test_tensile_test_as_opencorr(backend, light, data, interpolation, limit, tmp_path):
    frames = light([read(data(f"dic/sample12/oht_cfrp_{n}.bmp")) for n in (0, 4)])
    theirs = np.loadtxt(
        data("dic/sample12/oht_cfrp_4_fftcc_icgn1_r16.csv.gz"), delimiter=",", skiprows=1
    )
    theirs = theirs[np.all(theirs[:, :2] % 10 == 0, axis=1)]
    settings = f"backend={backend} interpolation={interpolation} subset=33 grid-step=10"
    points = measure(f"{settings} roi=14,14,223,623", frames, tmp_path)[1]
    assert np.array_equal(pair(points, "x", "y"), theirs[:, :2])
    differences = np.nan_to_num(np.abs(pair(points, "u", "v") - theirs[:, 2:4]), nan=np.inf)
    print(f"median difference {np.median(differences, axis=0).max():.4f} px")
    assert np.median(differences, axis=0).max() <= limit
