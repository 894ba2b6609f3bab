# SPDX-License-Identifier: LGPL-2.1-or-later
"""cudalabel's hulls, holes and regions against OpenCV and SciPy."""

import cv2
import numpy as np
import pytest
from label_tables import assorted_shapes, label_image, neighbours, run_label, scipy_labels
from scipy import ndimage
from scipy.spatial.distance import pdist


def expect_opencvs_hull(row, mask):
    points = np.argwhere(mask)[:, None] + [[0, 0], [0, 1], [1, 0], [1, 1]]
    hull = cv2.convexHull(points.reshape(-1, 2).astype(np.int32))[:, 0]
    assert row["feret"] == pytest.approx(pdist(hull).max(), rel=1e-12)
    assert row["solidity"] == pytest.approx(mask.sum() / cv2.contourArea(hull), rel=1e-12)
    # Rectangles along different edges may tie, so the sides are sought among all of them.
    area = row["length"] * row["breadth"]
    assert area == pytest.approx(np.prod(cv2.minAreaRect(hull)[1]), rel=1e-4)
    edges = (hull - np.roll(hull, 1, 0)) @ [1, 1j]
    turned = (hull @ [1, 1j]) * (abs(edges) / edges)[:, None]
    sides = np.sort([np.ptp(turned.real, 1), np.ptp(turned.imag, 1)], 0).T
    assert np.isclose(sides, [row["breadth"], row["length"]], rtol=1e-9).all(1).any()


@pytest.mark.parametrize("split", [False, True])
@pytest.mark.parametrize("connectivity", [4, 8])
def test_measures_hulls_and_holes_as_opencv_does(backend, connectivity, split, tmp_path):
    settings = f"backend={backend} connectivity={connectivity} split={split} measure=shape"
    labels, table = label_image(settings, assorted_shapes(connectivity), tmp_path)
    assert table["holes"].max() > 0
    for row, box in zip(table, ndimage.find_objects(labels), strict=True):
        mask = labels[box] == row["id"]
        expect_opencvs_hull(row, mask)
        assert row["holes"] == scipy_labels(~np.pad(mask, 1), 12 - connectivity).max() - 1


def test_measures_a_hull_with_hundreds_of_corners(backend, tmp_path):
    pixels = cv2.ellipse(np.zeros((900, 2600), np.uint8), ((1300, 450), (2500, 500), 13), 255, 3)
    (row,) = run_label(f"backend={backend} measure=shape", [pixels], tmp_path)
    expect_opencvs_hull(row, pixels > 0)
    assert row["angle"] == pytest.approx(13, abs=0.2)


@pytest.mark.parametrize("connectivity", [4, 8])
def test_fills_holes_as_scipy_does(backend, connectivity, tmp_path):
    pixels = assorted_shapes(1)
    settings = f"backend={backend} connectivity={connectivity} fill-holes=true"
    labels, table = label_image(f"{settings} measure=shape+intensity", pixels, tmp_path)
    filled = ndimage.binary_fill_holes(pixels > 0, neighbours(12 - connectivity))
    assert np.array_equal(labels, scipy_labels(filled, connectivity))
    assert not table["holes"].any()
    assert np.allclose(table["mean"], ndimage.mean(pixels, labels, table["id"].astype(int)))


@pytest.mark.parametrize("excludes", [False, True])
def test_keeps_within_the_roi_and_the_region_image(backend, excludes, tmp_path):
    pixels = assorted_shapes(2)
    y, x = np.indices(pixels.shape)
    inside = np.hypot(x - 200, y - 120) % 100 > 20
    cv2.imwrite(str(tmp_path / "region.png"), inside.astype(np.uint8) * 255)
    settings = f"backend={backend} roi=33,5,300,240 region-image={tmp_path}/region.png min-area=2"
    labels, table = label_image(f"{settings} exclude-border={excludes}", pixels, tmp_path)

    inside &= (x >= 33) & (x < 333) & (y >= 5) & (y < 245)
    expected = scipy_labels(inside & (pixels > 0), 8)
    areas = np.bincount(expected.ravel())
    on_border = np.isin(np.arange(len(areas)), expected[~ndimage.binary_erosion(inside)])
    kept = (areas >= 2) & ~(on_border & excludes)
    kept[0] = False
    assert np.array_equal(labels, (np.cumsum(kept) * kept)[expected])
    assert np.array_equal(table["border"], on_border[kept])


def test_gives_a_bolt_one_length_at_any_angle(backend, data, tmp_path):
    video = cv2.VideoCapture(str(data("video/conveyor-bolts.mp4")))
    grey = cv2.cvtColor([video.read()[1] for _ in range(11)][-1], cv2.COLOR_BGR2GRAY)
    angles = np.arange(0, 91, 3)
    turns = [cv2.getRotationMatrix2D((202, 135), float(angle), 1) for angle in angles]
    frames = [cv2.warpAffine(grey, turn, (400, 270)) for turn in turns]
    settings = f"backend={backend} measure=shape fill-holes=true split=true min-area=100"
    table = run_label(settings, frames, tmp_path)
    assert np.array_equal(table["frame"], np.arange(len(angles)))
    assert np.ptp(table["length"]) <= 1.5
    assert np.abs((table["angle"] + angles - table["angle"][0] + 90) % 180 - 90).max() < 0.2
