# SPDX-License-Identifier: LGPL-2.1-or-later
"""Generates the files that pipelines read: a bright disc crosses speckle whose top band slides."""

import numpy as np

WIDTH, HEIGHT, FRAMES = 480, 272, 6
ENCODERS = {
    ".mp4": "videoconvert ! avenc_mpeg4 bitrate=20000000 ! mp4mux ! filesink",
    ".mkv": "avenc_ffv1 ! matroskamux ! filesink",
    ".png": "pngenc snapshot=false ! multifilesink",
}


def frames():
    speckle = np.random.default_rng(1).integers(20, 90, (HEIGHT // 4, WIDTH // 4), np.uint8)
    pixels = np.stack([speckle.repeat(4, 0).repeat(4, 1)] * FRAMES)
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    for n, frame in enumerate(pixels):
        frame[:80] = np.roll(frame[:80], n, 1)
        frame[np.hypot(x - 160 - 30 * n, y - 136) < 30] += 160
    return pixels


def write(path, play):
    """Makes what the name suggests. One with no known ending is an MP4 file."""
    pixels, video_format = frames(), "gray8"
    if path.suffix == ".mkv":
        pixels, video_format = 7900 + 2 * pixels.astype("<u2"), "gray16-le"
    elif path.suffix == ".png" and "%" not in path.name:
        pixels = pixels[:1, 100:172, 124:196]
    raw = path.with_name("footage.raw")
    pixels.tofile(raw)
    _, height, width = pixels.shape
    play(
        "filesrc",
        f"location={raw}",
        *f"! rawvideoparse format={video_format} width={width} height={height} !".split(),
        *ENCODERS.get(path.suffix, ENCODERS[".mp4"]).split(),
        f"location={path}",
    )
