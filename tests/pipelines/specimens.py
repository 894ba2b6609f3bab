# SPDX-License-Identifier: LGPL-2.1-or-later
"""Speckled specimens whose movement is known, and cudanormxcorr's table for them.

Positions are arrays with x and y on their last axis.
"""

import cv2
import numpy as np
from launch import analyse_grey
from scipy import ndimage


def measure(settings, frames, folder, element="cudanormxcorr"):
    """Sends grey frames through the element. Returns its CSV, with a row of points a frame."""
    path = analyse_grey(f"{element} {settings}", frames, folder)
    return np.genfromtxt(path, delimiter=",", names=True).reshape(len(frames), -1)


def read(path):
    return cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)


def pair(points, first, second):
    return np.stack([points[first], points[second]], axis=-1)


def rms(errors, axis):
    return np.sqrt(np.mean(errors**2, axis=axis))


def pixels(size):
    return np.stack(np.meshgrid(np.arange(size[0]), np.arange(size[1])), axis=-1).astype(float)


class Paint:
    """Black blotches on white, about 3.5 `grain` wide. It repeats every 1024 pixels."""

    def __init__(self, seed, grain=1.3):
        noise = np.random.default_rng(seed).normal(size=(1024, 1024))
        smooth = ndimage.gaussian_filter(noise, grain, mode="wrap")
        blotches = ndimage.gaussian_filter(np.tanh(1.5 * smooth / smooth.std()), 0.6, mode="wrap")
        self.spline = ndimage.spline_filter(blotches, 3, mode="grid-wrap")

    def __call__(self, places):
        """From -1 to 1."""
        rows_and_columns = [places[..., 1], places[..., 0]]
        return ndimage.map_coordinates(
            self.spline, rows_and_columns, mode="grid-wrap", prefilter=False
        )


class Camera:
    def __init__(self, seed, size=(400, 320), noise=2):
        self.size = size
        self.pixels = pixels(size)
        self.noise = noise
        self.random = np.random.default_rng(seed)

    def shoot(self, shades):
        levels = 128 + 90 * shades + self.random.normal(0, self.noise, shades.shape)
        return np.clip(np.rint(levels), 0, 255)

    def sees(self, move, places, margin=2):
        """Whether the whole subsets at `places` are in the frame after `move`."""
        corners = [move(np.add(places, (x, y))) for x in (-15, 15) for y in (-15, 15)]
        inside = (np.array(corners) >= margin) & (corners <= np.subtract(self.size, margin + 1))
        return inside.all(axis=(0, -1))


class Affine:
    """A stretch along axes at `axis` degrees, a turn about `centre`, and a shift."""

    def __init__(self, shift=(0, 0), turn=0, stretch=(1, 1), axis=0, centre=(200, 160)):
        def rotation(degrees):
            cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
            return np.array([[cos, -sin], [sin, cos]])

        self.stretch = rotation(axis) @ np.diag(stretch) @ rotation(-axis)
        self.gradient = rotation(turn) @ self.stretch
        self.offset = np.add(centre, shift) - self.gradient @ centre

    def __call__(self, places):
        return places @ self.gradient.T + self.offset

    def back(self, places):
        return (places - self.offset) @ np.linalg.inv(self.gradient).T


class Neck:
    """A pull along x that gathers about `centre`, where the strain is `peak`."""

    def __init__(self, peak, shift=0, centre=(200, 160), length=70):
        self.first = np.arange(-1000, 2000, 0.25)
        self.middle = centre[1]
        strain = peak * (0.25 + 0.75 * np.exp(-(((self.first - centre[0]) / length) ** 2) / 2))
        along = np.cumsum(1 + strain) / 4
        self.now = along - np.interp(0, self.first, along) + shift
        self.width = (1 + strain) ** -0.5

    def __call__(self, places):
        x, y = np.moveaxis(places, -1, 0)
        across = self.middle + (y - self.middle) * np.interp(x, self.first, self.width)
        return np.stack([np.interp(x, self.first, self.now), across], axis=-1)

    def back(self, places):
        x, y = np.moveaxis(places, -1, 0)
        across = self.middle + (y - self.middle) / np.interp(x, self.now, self.width)
        return np.stack([np.interp(x, self.now, self.first), across], axis=-1)


def errors_of(points, move):
    """The distance of each point from its true place. NaN if it was not found."""
    places = pair(points, "x", "y")
    return np.linalg.norm(places + pair(points, "u", "v") - move(places), axis=-1)


def expect_right(errors, seen, tolerance=0.1):
    """99% of the points that can be seen are right, and no found point is a pixel wrong."""
    assert seen.sum() >= 20
    right = (errors[seen] <= tolerance).mean()
    worst = np.nanmax(errors, initial=0)
    print(f"{right:.2%} of {seen.sum()} within {tolerance} px; worst found point {worst:.2f} px")
    assert right >= 0.99
    assert worst <= 1
