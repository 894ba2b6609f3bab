# SPDX-License-Identifier: LGPL-2.1-or-later
"""cudatemplatematch against other people's implementations."""

import cv2
import numpy as np
import pytest
from templates import find


def greedy(costs, shape):
    """The rows x, y, cost of the best places that do not overlap."""
    costs = costs.astype(float)
    rows = []
    while np.isfinite(costs.min()):
        y, x = np.unravel_index(costs.argmin(), costs.shape)
        rows.append((x, y, costs[y, x]))
        top, left = max(y - shape[0] + 1, 0), max(x - shape[1] + 1, 0)
        costs[top : y + shape[0], left : x + shape[1]] = np.inf
    return np.array(rows)


@pytest.mark.parametrize("metric", ["sad", "ssd"])
def test_agrees_with_arrayfire(backend, metric, data, tmp_path):
    text = data(f"arrayfire/MatchTemplate/matrix_{metric}.test").read_text()
    numbers = np.array(text.split(), float).astype(int)
    width, height, _, _, small_width, small_height = numbers[1:7]
    frame, template, scores = np.split(
        numbers[11:], [width * height, width * height + small_width * small_height]
    )
    frame = frame.reshape(height, width).astype(np.uint16)
    template = template.reshape(small_height, small_width).astype(np.uint16)
    inside = scores.reshape(height, width)[: height - small_height + 1, : width - small_width + 1]
    rows = find(f"backend={backend} metric={metric} max-matches=9999", frame, template, tmp_path)
    assert np.array_equal(rows, greedy(inside, template.shape))


@pytest.mark.parametrize("masked", [False, True])
@pytest.mark.parametrize(
    ("metric", "method"),
    [("ssd", cv2.TM_SQDIFF), ("ncc", cv2.TM_CCORR_NORMED), ("zncc", cv2.TM_CCOEFF_NORMED)],
)
def test_agrees_with_opencv(backend, metric, method, masked, tmp_path):
    random = np.random.default_rng(1)
    frame = random.integers(0, 256, (301, 403), np.uint8)
    template = random.integers(0, 256, (37, 45), np.uint8)
    mask = (random.random(template.shape) < 0.7).astype(np.uint8) * 255
    scores = cv2.matchTemplate(frame, template, method, mask=mask.copy() if masked else None)
    sign = 1 if metric == "ssd" else -1
    expected = greedy(sign * scores, template.shape)[:12]

    picture = np.dstack([template, template, template, mask]) if masked else template
    settings = f"backend={backend} metric={metric} min-score=-1 max-matches=12"
    rows = find(settings, frame, picture, tmp_path)
    assert np.array_equal(rows[:, :2], expected[:, :2])
    assert np.allclose(sign * rows[:, 2], expected[:, 2], rtol=1e-5, atol=1e-5)
