# SPDX-License-Identifier: LGPL-2.1-or-later
"""cudalabel against scikit-image."""

import numpy as np
import pytest
from label_tables import assorted_shapes, label_image, neighbours, smooth_mask
from scipy import ndimage

measure = pytest.importorskip("skimage.measure")
morphology = pytest.importorskip("skimage.morphology")
segmentation = pytest.importorskip("skimage.segmentation")


@pytest.mark.parametrize("settings", ["connectivity=4 min-area=2", "split=true", "roi=7,3,300,230"])
def test_measures_as_regionprops_does(backend, settings, tmp_path):
    pixels = assorted_shapes(3)
    settings = f"backend={backend} {settings} measure=shape+intensity"
    labels, table = label_image(settings, pixels, tmp_path)
    for row, theirs in zip(table, measure.regionprops(labels, pixels), strict=True):
        values = theirs.image_intensity[theirs.image]
        expected = {
            "area": theirs.area,
            "cy": theirs.centroid[0],
            "cx": theirs.centroid[1],
            "perimeter": theirs.perimeter_crofton,
            "circularity": 4 * np.pi * theirs.area / theirs.perimeter_crofton**2,
            "major": theirs.axis_major_length,
            "minor": theirs.axis_minor_length,
            "mean": theirs.intensity_mean,
            "min": theirs.intensity_min,
            "max": theirs.intensity_max,
            "stddev": values.std(),
        }
        assert np.allclose([row[name] for name in expected], [*expected.values()], 0, 1e-6)
        assert -90 < row["angle"] <= 90
        # Theirs is from +y towards +x, and has the wrong sign at exactly 45 degrees.
        if abs(row["angle"]) != 45 and row["major"] > row["minor"]:
            assert abs(np.cos(np.radians(row["angle"]) + theirs.orientation)) < 1e-6


@pytest.mark.parametrize("depth", [0, 1, 2.5])
def test_splits_from_the_maxima_that_reconstruction_finds(backend, depth, tmp_path):
    mask = smooth_mask(np.random.default_rng(4), (300, 333), 7)
    labels, _ = label_image(
        f"backend={backend} split=true split-depth={depth}", mask * 255, tmp_path
    )

    heights = ndimage.distance_transform_edt(np.pad(mask, 1))[1:-1, 1:-1]
    heights[~mask] = -9
    levelled = morphology.reconstruction(heights - depth - 1e-4 * (depth > 0), heights)
    markers, count = ndimage.label(morphology.local_maxima(levelled), neighbours(8))
    tops = ndimage.maximum_position(heights, markers, np.arange(1, count + 1))
    assert sorted(labels[top] for top in tops) == list(range(1, labels.max() + 1))

    # Flooding draws slightly other lines across the necks.
    seeds = np.zeros_like(markers)
    for top in tops:
        seeds[top] = labels[top]
    flooded = segmentation.watershed(-heights, seeds, connectivity=2, mask=mask)
    assert (flooded == labels)[mask].mean() > 0.93
