# SPDX-License-Identifier: LGPL-2.1-or-later
"""cudatemplatematch against other people's implementations, and with files as people save them."""

import struct
import zlib

import cv2
import numpy as np
import pytest
from launch import play


def find(settings, frame, template, folder):
    """Returns the rows x, y, score for a grey frame. `template` is a file or an array."""
    if isinstance(template, np.ndarray):
        cv2.imwrite(str(folder / "template.png"), template)
        template = folder / "template.png"
    height, width = frame.shape
    frame.tofile(folder / "in.raw")
    play(
        f'filesrc location="{folder}/in.raw" blocksize={frame.nbytes} ! rawvideoparse',
        f"format={'gray8' if frame.itemsize == 1 else 'gray16-le'} width={width} height={height}",
        f"plane-strides=<{frame.strides[0]}> frame-size={frame.nbytes}",
        f'! cudatemplatematch template="{template}" {settings} location="{folder}/out.csv"',
        "! fakesink",
    )
    header, *rows = (folder / "out.csv").read_text().splitlines()
    assert header == "frame,time,x,y,width,height,score"
    return np.loadtxt(rows, delimiter=",", usecols=(2, 3, 6), ndmin=2)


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


def png_bytes(samples, color_type, **chunks):
    """Writes the kinds of PNG that OpenCV cannot."""
    height, width = samples.shape[:2]
    rows = samples.astype(samples.dtype.newbyteorder(">"))
    header = struct.pack(">IIBBBBB", width, height, 8 * samples.itemsize, color_type, 0, 0, 0)
    pixels = zlib.compress(b"".join(b"\0" + row.tobytes() for row in rows))
    written = b"\x89PNG\r\n\x1a\n"
    for name, body in {"IHDR": header, **chunks, "IDAT": pixels, "IEND": b""}.items():
        chunk = name.encode() + body
        written += struct.pack(">I", len(body)) + chunk + struct.pack(">I", zlib.crc32(chunk))
    return written


def intensity(colors):
    return (colors.astype(int) @ [299, 587, 114] + 500) // 1000


def expect_exact_copy(path, values, opaque, folder):
    """Only opaque pixels match, and one of those is 1 off: the last, which a decoder may lose."""
    random = np.random.default_rng(2)
    frame = random.integers(0, np.iinfo(values.dtype).max, (40, 52), values.dtype)
    height, width = values.shape
    np.copyto(frame[9 : 9 + height, 21 : 21 + width], values, where=opaque)
    frame[8 + height, 20 + width] ^= 1
    assert find("backend=cpu metric=sad", frame, path, folder).tolist() == [[21, 9, 1]]


@pytest.mark.parametrize("depth", [np.uint8, np.uint16])
@pytest.mark.parametrize(("color_type", "channels"), [(0, 1), (4, 2), (2, 3), (6, 4)])
def test_reads_png_exactly(depth, color_type, channels, tmp_path):
    top = np.iinfo(depth).max
    samples = np.random.default_rng(3).integers(0, top, (11, 13, channels), depth)
    samples[-1, -1, -1] = top - 1
    path = tmp_path / "pièce à trouver.png"
    path.write_bytes(png_bytes(samples, color_type))
    values = intensity(samples[..., :3]).astype(depth) if channels > 2 else samples[..., 0]
    expect_exact_copy(
        path, values, samples[..., -1] > top // 2 if channels % 2 == 0 else True, tmp_path
    )


@pytest.mark.parametrize("transparent", [False, True])
def test_reads_a_palette(transparent, tmp_path):
    random = np.random.default_rng(4)
    palette = random.integers(0, 256, (9, 3), np.uint8)
    indices = random.integers(0, 9, (11, 13), np.uint8)
    indices[-1, -1] = 1
    chunks = {"PLTE": palette.tobytes(), **({"tRNS": b"\0"} if transparent else {})}
    path = tmp_path / "no extension"
    path.write_bytes(png_bytes(indices, 3, **chunks))
    values = intensity(palette[indices]).astype(np.uint8)
    expect_exact_copy(path, values, indices >= transparent, tmp_path)


@pytest.mark.parametrize("progressive", [0, 1])
@pytest.mark.parametrize("channels", [1, 3])
def test_reads_jpeg(progressive, channels, tmp_path):
    noise = np.random.default_rng(5).integers(0, 256, (61, 83, channels), np.uint8)
    scene = cv2.GaussianBlur(noise, (3, 3), 0)
    path = tmp_path / "photo.JPG"
    cv2.imwrite(str(path), scene[7:34, 30:65], [cv2.IMWRITE_JPEG_PROGRESSIVE, progressive])
    frame = np.zeros((61, 83), np.uint8)
    frame[7:34, 30:65] = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
    [(x, y, score)] = find("backend=cpu metric=sad", frame, path, tmp_path)
    assert (x, y) == (30, 7)
    assert score / (27 * 35) <= (0 if channels == 1 else 1)
