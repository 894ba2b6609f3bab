# SPDX-License-Identifier: LGPL-2.1-or-later
"""Scenes with a template at known poses, and an exhaustive search, both by OpenCV."""

from typing import NamedTuple

import cv2
import numpy as np


class Pose(NamedTuple):
    cx: float
    cy: float
    angle: float = 0
    scale: float = 1


def warp(picture, pose, shape, flags=cv2.INTER_CUBIC, border=cv2.BORDER_REPLICATE):
    """The picture with its centre at a pose, in a frame of `shape`."""
    height, width = picture.shape[:2]
    centre = np.array([width - 1, height - 1]) / 2
    matrix = cv2.getRotationMatrix2D(tuple(centre), -pose.angle, pose.scale)
    matrix[:, 2] += (pose.cx, pose.cy) - centre
    picture = picture.astype(np.float32)
    if pose.scale < 0.9:
        picture = cv2.GaussianBlur(picture, (0, 0), 0.4 * np.sqrt(pose.scale**-2 - 1))
    return cv2.warpAffine(picture, matrix, shape[1::-1], flags=flags, borderMode=border)


def cover(template, pose, shape):
    """The share of each pixel that the template's opaque part covers."""
    opaque = template[..., 3] > 127 if template.ndim == 3 else np.ones(template.shape)
    return warp(np.pad(opaque, 4), pose, shape, cv2.INTER_LINEAR, cv2.BORDER_CONSTANT)


def grey_of(template):
    return template[..., 0] if template.ndim == 3 else template


def random_poses(random, template, shape, angle=180, scales=(1, 1)):
    """As many as fit side by side."""
    side = int(np.hypot(*template.shape[:2]) * scales[1]) + 8
    return [
        Pose(
            *(np.array([x, y]) + side / 2 + random.uniform(-3, 3, 2)),
            random.uniform(-angle, angle),
            random.uniform(*scales),
        )
        for y in range(0, shape[0] - side + 1, side)
        for x in range(0, shape[1] - side + 1, side)
    ]


def scene(random, background, template, poses, noise=2):
    """Each copy has its own gain and offset. A template is grey, or grey BGRA."""
    frame = background.astype(np.float32)
    for pose in poses:
        copy = warp(grey_of(template), pose, frame.shape) * random.uniform(0.6, 0.9)
        frame += cover(template, pose, frame.shape) * (copy + random.uniform(0, 20) - frame)
    return np.clip(np.rint(frame + random.normal(0, noise, frame.shape)), 0, 255).astype(np.uint8)


def exhaustive(frame, template, angles, scales=(1,)):
    """For each pixel, the best ZNCC with the template's centre on it, and that angle and scale."""
    best = np.zeros((*frame.shape, 3), np.float32)
    values = frame.astype(np.float32) - 128
    for scale in scales:
        side = int(np.hypot(*template.shape[:2]) * scale) // 2 * 2 + 3
        for angle in angles:
            pose = Pose(side // 2, side // 2, angle, scale)
            mask = (cover(template, pose, (side, side)) > 0.9).astype(np.float32)
            x, y, width, height = cv2.boundingRect(mask.astype(np.uint8))
            view = warp(grey_of(template), pose, (side, side), cv2.INTER_LINEAR)
            view = (view - view[mask > 0].mean()) * mask
            view, mask = (each[y : y + height, x : x + width] for each in (view, mask))
            cross, sums, squares = (
                cv2.matchTemplate(one, other, cv2.TM_CCORR)
                for one, other in ((values, view), (values, mask), (values**2, mask))
            )
            spread = np.maximum(squares - sums**2 / mask.sum(), mask.sum())
            scores = cross / np.sqrt(spread * (view**2).sum())
            cells = best[side // 2 - y :, side // 2 - x :][: len(scores), : scores.shape[1]]
            better = scores > cells[..., 0]
            cells[better, 0] = scores[better]
            cells[better, 1:] = angle, scale
    return best


def peaks(best, lowest, reach):
    """The scores and poses of exhaustive() that are the best within `reach` pixels."""
    scores = np.ascontiguousarray(best[..., 0])
    highest = cv2.dilate(scores, np.ones((2 * reach + 1,) * 2))
    return [
        (scores[y, x], Pose(x, y, *best[y, x, 1:]))
        for y, x in np.argwhere((scores == highest) & (scores >= lowest))
    ]


def errors(table, poses, symmetry=360):
    """For each pose, how far the nearest row is off: in pixels, degrees and shares of scale."""
    found = []
    for pose in poses:
        distances = np.hypot(table["cx"] - pose.cx, table["cy"] - pose.cy)
        row = table[distances.argmin()]
        turn = (row["angle"] - pose.angle + symmetry / 2) % symmetry - symmetry / 2
        found.append((distances.min(), abs(turn), abs(row["scale"] / pose.scale - 1)))
    return np.array(found)


def texture(random, shape, blur):
    values = random.normal(size=shape)
    values = cv2.GaussianBlur(values, (0, 0), blur) if blur else values
    return np.clip(128 + 45 * values / values.std(), 0, 255).astype(np.uint8)


def drawn(width, height, is_inside):
    """A light part on a dark ground. `is_inside(x, y)` takes offsets from the centre."""
    y, x = np.mgrid[: 4 * height, : 4 * width]
    fine = is_inside((x + 0.5) / 4 - width / 2, (y + 0.5) / 4 - height / 2).astype(np.float32)
    shares = cv2.resize(fine, (width, height), interpolation=cv2.INTER_AREA)
    return np.rint(40 + 180 * cv2.GaussianBlur(shares, (0, 0), 0.6)).astype(np.uint8)


def parts(random):
    """Templates by name, each with the least turn that leaves it as it is."""

    def gear(x, y):
        radius = np.hypot(x, y)
        return (radius > 9) & (radius < 27 + 4 * np.sign(np.cos(12 * np.arctan2(y, x))))

    def bolt(x, y):
        return (abs(x) < 56) & (abs(y) < np.where(x < -44, 5.5, 2.5))

    def marked_washer(x, y):
        return (np.hypot(x - 4, y) < 36) & (np.hypot(x - 4, y) > 12) & (np.hypot(x - 28, y - 5) > 3)

    grain = texture(random, (64, 64), 2)
    ring = drawn(64, 64, lambda x, y: (np.hypot(x, y) < 31) & (np.hypot(x - 5, y) > 14))
    return {
        "bracket": (
            drawn(70, 50, lambda x, y: (abs(x) < 28) & (abs(y) < 19) & ((x < -14) | (y > 6))),
            360,
        ),
        "gear": (drawn(72, 72, gear), 30),
        "bolt": (drawn(120, 16, bolt), 360),
        "washer": (drawn(90, 84, marked_washer), 360),
        "small": (texture(random, (24, 24), 1.2), 360),
        "large": (texture(random, (150, 210), 5), 360),
        "fine": (texture(random, (48, 48), 0.6), 360),
        "masked": (np.dstack([grain, grain, grain, ring]), 360),
    }
