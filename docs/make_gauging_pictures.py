#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Makes the pictures of gauging.md: runs its recipes on generated parts.

The plugin must be on GST_PLUGIN_PATH. Each write_* function makes a recipe's input in a folder, and
returns the truth, which the tests use.
"""

import pathlib
import re
import subprocess
import tempfile
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

WIDTH, HEIGHT = 720, 400
PAGE = pathlib.Path(__file__).with_name("gauging.md")
Array: TypeAlias = NDArray[np.float64]


def cover(outline: list[complex], centre: complex, degrees: float, width: int = WIDTH) -> Array:
    """The share of each pixel that a polygon covers once it is turned and moved."""
    fine = 32
    corners = np.array(outline) * 1j ** (degrees / 90) + centre
    places = np.stack([corners.real, corners.imag], axis=1) + 0.5
    (left, top), (right, bottom) = places.min(0).astype(int), places.max(0).astype(int) + 1
    canvas = np.zeros(((bottom - top) * fine, (right - left) * fine), np.uint8)
    cv2.fillPoly(canvas, [((places - (left, top)) * fine).astype(np.int32)], 1)
    shares = np.zeros((HEIGHT, width))
    shares[top:bottom, left:right] = canvas.reshape(-1, fine, right - left, fine).mean((1, 3))
    return shares


def photograph(levels: Array) -> NDArray[np.uint8]:
    noise = np.random.default_rng(0).normal(0, 3, levels.shape)
    return (levels + noise).clip(0, 255).astype(np.uint8)


def write_pins(folder: pathlib.Path) -> dict[str, float]:
    """Returns the length in millimetres of each kind of reject."""
    frames, speed = 30, 16
    good = [-60 - 9j, 60 - 9j, 60 + 9j, -60 + 9j]
    short = [-54 - 9j, 54 - 9j, 54 + 9j, -54 + 9j]
    bent = [-60 - 13j, -1j, 60 - 13j, 60 + 5j, 17j, -60 + 5j]
    pins = [good, good, bent, good, short, good, good]
    width = WIDTH + frames * speed
    covers = [
        cover(pin, complex(560 + 75 * n, 105 + n % 2 * 195), 20 + 53 * n, width)
        for n, pin in enumerate(pins)
    ]
    belt = photograph(50 + 155 * np.sum(covers, axis=0))
    clip = b"".join(belt[:, n * speed :][:, :WIDTH].tobytes() for n in range(frames))
    source = f"-f rawvideo -pix_fmt gray -s {WIDTH}x{HEIGHT} -i -"
    command = f"ffmpeg -v error {source} -pix_fmt yuv420p -preset ultrafast -crf 12 pins.mp4"
    subprocess.run(command.split(), input=clip, cwd=folder, check=True)
    return {"bent": 30, "short": 27}


def write_cells(folder: pathlib.Path) -> list[complex]:
    """Returns their centres."""
    random = np.random.default_rng(2)
    y, x = np.indices((HEIGHT, WIDTH))
    counts = np.zeros((HEIGHT, WIDTH))
    centres: list[complex] = []
    for row in range(70, HEIGHT - 40, 85):
        for column in range(60, WIDTH - 40, 100):
            first = complex(column, row) + complex(*random.uniform(-12, 12, 2))
            step = 22 * 1j ** random.uniform(0, 4)
            centres += [first, first + step, first + step * 1j**1.1][: random.integers(1, 4)]
    for centre in centres:
        inside = (12 - np.hypot(x - centre.real, y - centre.imag)).clip(0, 1)
        counts = np.maximum(counts, inside * random.uniform(60, 110))
    counts = cv2.GaussianBlur(counts, (0, 0), 1) + 900 + x / 30 + random.normal(0, 3, x.shape)
    cv2.imwrite(str(folder / "cells.png"), counts.round().astype(np.uint16))
    return centres


def write_sweets(folder: pathlib.Path) -> dict[str, int]:
    """Returns how many there are of each colour."""
    random = np.random.default_rng(3)
    colours = {
        "red": (45, 30, 200),
        "green": (70, 170, 60),
        "orange": (30, 130, 240),
        "blue": (200, 110, 40),
        "yellow": (50, 215, 235),
    }
    names = random.choice(list(colours), 32).tolist()
    tray = np.full((HEIGHT, WIDTH, 3), 225, np.uint8)
    for n, name in enumerate(names):
        centre = np.array([55 + n % 8 * 87, 60 + n // 8 * 95]) + random.integers(-12, 12, 2)
        turn = random.uniform(0, 180)
        cv2.ellipse(tray, centre.tolist(), (27, 22), turn, 0, 360, colours[name], -1, cv2.LINE_AA)
    lighting = np.linspace(1, 0.55, WIDTH)[:, None]
    cv2.imwrite(str(folder / "sweets.png"), photograph(tray * lighting))
    return {name: names.count(name) for name in colours}


def write_brackets(folder: pathlib.Path) -> list[tuple[complex, float]]:
    """Returns their centres and angles."""
    random = np.random.default_rng(4)
    bracket = [-40 - 26j, 40 - 26j, 40 - 8j, -18 - 8j, -18 + 12j, 5 + 12j, 5 + 26j, -40 + 26j]
    poses = [
        (complex(95 + n % 4 * 175, 110 + n // 4 * 185) + complex(*random.uniform(-20, 20, 2)), turn)
        for n, turn in enumerate(random.uniform(-180, 180, 8))
    ]
    parts = np.sum([cover(bracket, centre, turn) for centre, turn in poses], axis=0)
    cv2.imwrite(str(folder / "brackets.png"), photograph(60 + 130 * parts))
    template = photograph(60 + 130 * cover(bracket, 46 + 32j, 0))[:65, :93]
    cv2.imwrite(str(folder / "bracket.png"), template)
    return poses


def main() -> None:
    recipes = re.findall(r"\(gauging/(\w+)\.jpg\).*?```sh\n(.*?)```", PAGE.read_text(), re.DOTALL)
    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name)
        for write in (write_pins, write_cells, write_sweets, write_brackets):
            write(folder)
        for picture, recipe in recipes:
            last_frame = f"jpegenc ! multifilesink location={picture}.jpg"
            command = recipe.replace("autovideosink", last_frame)
            subprocess.run(["sh", "-c", command], cwd=folder, check=True)
            drawn = cv2.imread(f"{folder}/{picture}.jpg")
            smaller = [cv2.IMWRITE_JPEG_QUALITY, 75]
            cv2.imwrite(f"{PAGE.with_suffix('')}/{picture}.jpg", drawn, smaller)


if __name__ == "__main__":
    main()
