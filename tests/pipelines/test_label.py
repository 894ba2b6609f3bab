# SPDX-License-Identifier: LGPL-2.1-or-later
"""cudalabel against other people's implementations."""

import cv2
import numpy as np
import pytest
from label_tables import label_image, run_label, scipy_labels
from scipy import ndimage
from scipy.optimize import linear_sum_assignment


def expect_as_others(backend, mask, connectivity, folder):
    """Takes the numbering from SciPy and the measures from OpenCV. Returns the count."""
    pixels = mask.astype(np.uint8) * 255
    labels, table = label_image(f"backend={backend} connectivity={connectivity}", pixels, folder)
    assert np.array_equal(labels, scipy_labels(mask, connectivity))

    count, theirs, boxes, centroids = cv2.connectedComponentsWithStats(
        pixels, connectivity=connectivity
    )
    their_id = np.zeros(count, int)
    their_id[labels] = theirs
    assert np.array_equal(table["id"], np.arange(1, count))
    for column, name in enumerate(["x", "y", "width", "height", "area"]):
        assert np.array_equal(table[name], boxes[their_id[1:], column])
    for column, name in enumerate(["cx", "cy"]):
        assert np.allclose(table[name], centroids[their_id[1:], column], rtol=0, atol=1e-3)
    rim = np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]])
    assert np.array_equal(table["border"], np.isin(table["id"], rim))
    return count - 1


@pytest.mark.parametrize("name", ["8x8_4", "8x8_8", "128x128_4"])
def test_agrees_with_arrayfire(backend, name, data, tmp_path):
    numbers = np.array(data(f"arrayfire/regions/regions_{name}.test").read_text().split(), float)
    width, height = numbers[1:3].astype(int)
    pixels, expected = numbers[7:].reshape(2, height, width)
    settings = f"backend={backend} threshold=0 connectivity={name[-1]}"
    assert np.array_equal(label_image(settings, pixels, tmp_path)[0], expected)


@pytest.mark.parametrize("connectivity", [4, 8])
@pytest.mark.parametrize("seed", range(3))
def test_agrees_with_scipy_and_opencv(backend, connectivity, seed, tmp_path):
    random = np.random.default_rng([seed, connectivity])
    field = ndimage.gaussian_filter(random.normal(size=random.integers(100, 900, 2)), seed)
    assert expect_as_others(backend, field > 0, connectivity, tmp_path) > 10


@pytest.mark.parametrize("connectivity", [4, 8])
def test_agrees_on_two_spirals_and_a_snake(backend, connectivity, tmp_path):
    y, x = np.indices((601, 803))
    spirals = np.sin(np.hypot(x - 400, y - 300) + 2 * np.arctan2(y - 300, x - 400)) > 0.3
    snake = (y % 2 == 0) | (x == np.where(y % 4 == 1, 0, 802))
    assert expect_as_others(backend, np.hstack([spirals, snake]), connectivity, tmp_path) > 1


def test_numbers_what_passes_the_area_limits_within_the_roi(backend, tmp_path):
    pixels = np.random.default_rng(1).integers(0, 256, (300, 500))
    settings = f'backend={backend} threshold=160 min-area=4 max-area=90 roi="37,21,401,250"'
    labels, table = label_image(settings, pixels, tmp_path)
    expected = np.zeros_like(labels)
    expected[21:271, 37:438] = scipy_labels(pixels[21:271, 37:438] > 160, 8)
    areas = np.bincount(expected.ravel())
    kept = (areas >= 4) & (areas <= 90)
    assert np.array_equal(labels, (np.cumsum(kept) * kept)[expected])
    assert np.array_equal(table["area"], areas[kept])


def test_labels_a_million_regions(backend, tmp_path):
    y, x = np.indices((2000, 3001))
    mask = (y % 2 == 0) & ((x % 3 == 1) | (x % 3 == 2) & (y % 4 == 0))
    assert expect_as_others(backend, mask, 8, tmp_path) == 1_000_000


def test_follows_and_counts_a_dense_crowd(backend, tmp_path):
    y, x = np.indices((600, 1300))
    crowd = (y % 4 == 0) & (x % 4 == 0) & (x < 1200)
    frames = [np.roll(crowd, shift, axis=1) * 255 for shift in range(5)]
    table = run_label(f'backend={backend} count-line="601,-1,601,600"', frames, tmp_path)
    assert table.dtype.names[-2:] == ("track_id", "crossed")
    assert len(table) == 5 * 45_000
    assert np.array_equal(table["track_id"], table["id"])
    assert np.array_equal(table["crossed"], (table["frame"] == 3) & (table["cx"] == 603))


def test_pairs_regions_as_scipy_does(backend, tmp_path):
    frames = np.zeros((2, 400, 600), np.uint8)
    frames[:, ::2, ::2] = (np.random.default_rng(2).random((2, 200, 300)) < 0.01) * 255
    table = run_label(f"backend={backend} track=true max-distance=12", frames, tmp_path)
    before, after = (table[table["frame"] == n] for n in (0, 1))
    distances = np.hypot(*(before[name][:, None] - after[name] for name in ("cx", "cy")))

    followed = after["track_id"] <= len(before)
    tracks, regions = after["track_id"][followed].astype(int) - 1, np.flatnonzero(followed)
    assert len(set(tracks)) == len(tracks) > 250
    assert distances[tracks, regions].max() <= 12
    # A track chooses among its six nearest regions, and none has more within reach.
    assert (distances <= 12).sum(1).max() <= 6
    gains = np.where(distances <= 12, 13 - distances, 0)
    best = gains[linear_sum_assignment(gains, maximize=True)].sum()
    assert gains[tracks, regions].sum() == pytest.approx(best)
