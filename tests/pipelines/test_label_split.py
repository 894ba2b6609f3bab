# SPDX-License-Identifier: LGPL-2.1-or-later
"""cudalabel's splitting, on generated parts and on photographs."""

import cv2
import numpy as np
import pytest
from label_tables import assorted_shapes, label_image, read_table, run_label, scipy_labels
from launch import play, visible
from scipy import ndimage


@pytest.mark.parametrize("connectivity", [4, 8])
def test_gives_each_pixel_to_a_connected_part_in_raster_order(backend, connectivity, tmp_path):
    pixels = assorted_shapes(5)
    settings = f"backend={backend} connectivity={connectivity} split=true split-depth=0.3"
    labels, table = label_image(settings, pixels, tmp_path)
    assert np.array_equal(labels > 0, pixels > 0)
    assert len(table) > scipy_labels(pixels, connectivity).max() + 10
    assert (np.diff(np.unique(labels, return_index=True)[1][1:]) > 0).all()
    for row, (rows, columns) in zip(table, ndimage.find_objects(labels), strict=True):
        part = labels[rows, columns] == row["id"]
        assert scipy_labels(part, connectivity).max() == 1
        assert (row["y"], row["x"]) == (rows.start, columns.start)
        assert (row["height"], row["width"], row["area"]) == (*part.shape, part.sum())


def turned_frames(is_inside):
    """Of a shape in its own coordinates and of a random size, at angles near the axes too."""
    random = np.random.default_rng(6)
    y, x = np.indices((200, 200)) - 100
    for degrees in [0, 0.7, 2, 44, 45, 89, 90, *random.uniform(0, 180, 33)]:
        turned = (x + random.random() + 1j * (y + random.random())) * 1j ** (degrees / 90)
        yield is_inside(turned.real, turned.imag, random.uniform(0.25, 1)) * 255


SHAPES = {
    "rod": (1, lambda u, v, size: (abs(u) < 90) & (abs(v) < 15 * size)),
    "ellipse": (1, lambda u, v, size: np.hypot(u / 90, v / (40 * size)) < 1),
    "washer": (1, lambda u, v, size: abs(np.hypot(u, v) - 70 * size) < 20 * size),
    "discs": (2, lambda u, v, size: np.hypot(abs(u) - 42 * size, v) < 46 * size),
    "ellipses": (2, lambda u, v, size: np.hypot((abs(u) - 28 * size) / 30, v / 50) < size),
}


@pytest.mark.parametrize("connectivity", [4, 8])
@pytest.mark.parametrize("shape", SHAPES)
def test_cuts_only_between_parts(backend, shape, connectivity, tmp_path):
    parts, is_inside = SHAPES[shape]
    settings = f"backend={backend} connectivity={connectivity} split=true"
    settings += " split-depth=1.5" if shape == "washer" else ""
    table = run_label(settings, list(turned_frames(is_inside)), tmp_path)
    assert np.array_equal(table["frame"], np.arange(40).repeat(parts))
    areas = table["area"].reshape(-1, parts)
    assert np.abs(areas / areas.mean(1, keepdims=True) - 1).max() < 0.08


@pytest.mark.parametrize(("scale", "flip"), [(1, 1), (1, -1), (0.4, 1), (2, -1)])
def test_parts_the_coins(backend, scale, flip, data, tmp_path):
    grey = cv2.imread(str(data("parts/coins.jpg")), cv2.IMREAD_GRAYSCALE)[:, ::flip]
    grey = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    mask = cv2.threshold(grey, 0, 255, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]
    areas = run_label(f"backend={backend} split=true min-area=100", [mask], tmp_path)["area"]
    assert len(areas) == 24
    assert np.abs(areas / areas.mean() - 1).max() < 0.05


def test_finds_the_nuclei(backend, data, tmp_path):
    play(
        f"filesrc location={data('parts/nuclei.png')} ! pngdec",
        "! cudabilateral level-bits=16 sigma-space=1.5 sigma-color=30",
        "! cudathreshold level-bits=16 method=adaptive offset=-4 ! cudamorphology operation=open",
        f"! cudalabel split=true min-area=20 output=labels location={tmp_path}/out.csv",
        f"! filesink location={tmp_path}/out.raw",
        env=visible(backend),
    )
    truth = cv2.imread(str(data("parts/nuclei-truth.png")), cv2.IMREAD_UNCHANGED).ravel()
    labels = np.fromfile(tmp_path / "out.raw", "<u4")
    shared = np.zeros((labels.max() + 1, truth.max() + 1))
    np.add.at(shared, (labels, truth), 1)
    overlaps = shared / np.maximum(shared.sum(0) + shared.sum(1, keepdims=True) - shared, 1)
    matches = (overlaps[1:, 1:] > 0.5).sum()
    assert 2 * matches / (len(read_table(tmp_path / "out.csv")) + 125) >= 0.87
