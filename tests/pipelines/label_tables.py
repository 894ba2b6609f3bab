# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs cudalabel on arrays, and makes shapes for it."""

import cv2
import numpy as np
from launch import analyse_grey
from scipy import ndimage


def read_table(path):
    """A CSV file as a structured array."""
    header, *rows = path.read_text().splitlines()
    columns = [(name, float) for name in header.split(",")]
    return np.loadtxt(rows, columns, delimiter=",", ndmin=1) if rows else np.empty(0, columns)


def run_label(settings, frames, folder, sink="fakesink"):
    """Sends grey frames through cudalabel, and returns its table."""
    return read_table(analyse_grey(f"cudalabel {settings}", frames, folder, sink))


def label_image(settings, pixels, folder):
    sink = f'filesink location="{folder}/out.raw"'
    table = run_label(f"{settings} output=labels", [pixels], folder, sink)
    return np.fromfile(folder / "out.raw", "<u4").reshape(pixels.shape), table


def neighbours(connectivity):
    return ndimage.generate_binary_structure(2, connectivity // 4)


def scipy_labels(mask, connectivity):
    return ndimage.label(mask, neighbours(connectivity))[0]


def smooth_mask(random, shape, sigma):
    return ndimage.gaussian_filter(random.normal(size=shape), sigma) > 0


def assorted_shapes(seed):
    """Blobs, noise, single pixels, lines and nested rings, in random greys above 127."""
    random = np.random.default_rng(seed)
    lines = np.zeros((120, 131), np.uint8)
    for n, (dx, dy) in enumerate([(0, 0), (25, 0), (0, 25), (25, 25), (25, 9), (1, 1), (7, 25)]):
        x, y = 2 + n % 4 * 31, 2 + n // 4 * 31
        cv2.line(lines, (x, y), (x + dx, y + dy), 1)
    lines[62:] = lines[:58, ::-1]
    y, x = np.indices(lines.shape)
    rings = np.hypot(x - 64.3, 1.2 * (y - 60)) % 11 < 6
    top = np.hstack([lines > 0, rings, random.random(lines.shape) < 0.4])[:, :340]
    mask = np.vstack([top, np.zeros((1, 340), bool), smooth_mask(random, (130, 340), 4)])
    return mask * random.integers(128, 256, mask.shape)
