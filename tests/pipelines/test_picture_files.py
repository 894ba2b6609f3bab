# SPDX-License-Identifier: LGPL-2.1-or-later
"""Pictures that properties name, as people save them."""

import shutil
import struct
import subprocess
import sys
import zlib

import cv2
import numpy as np
import pytest
from launch import launch
from PIL import Image
from templates import find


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


def noise(shape, depth=np.uint8):
    return np.random.default_rng(6).integers(0, np.iinfo(depth).max, shape, depth)


def test_one_transparent_colour_is_a_mask(tmp_path):
    colors = noise((11, 13, 3))
    colors[2:6, 3:9] = (255, 0, 255)
    path = tmp_path / "keyed.png"
    path.write_bytes(png_bytes(colors, 2, tRNS=struct.pack(">3H", 255, 0, 255)))
    opaque = (colors != (255, 0, 255)).any(2)
    expect_exact_copy(path, intensity(colors).astype(np.uint8), opaque, tmp_path)


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize(
    ("ending", "depth"),
    [("bmp", np.uint8), ("tif", np.uint8), ("tif", np.uint16), ("pnm", np.uint16)],
)
def test_reads_other_formats_exactly(ending, depth, channels, tmp_path):
    samples = noise((30, 31, channels), depth)
    cv2.imwrite(str(tmp_path / f"part.{ending}"), samples[..., ::-1])
    path = (tmp_path / f"part.{ending}").rename(tmp_path / "part[1]: 100%d.png")
    values = intensity(samples).astype(depth) if channels == 3 else samples[..., 0]
    expect_exact_copy(path, values, True, tmp_path)


@pytest.mark.parametrize("ending", ["bmp", "tif", "gif", "webp"])
def test_reads_a_large_file(ending, tmp_path):
    frame = noise((200, 300))
    Image.fromarray(frame[20:170, 40:290]).save(tmp_path / f"part.{ending}", lossless=True)
    rows = find("backend=cpu metric=ssd", frame, tmp_path / f"part.{ending}", tmp_path)
    assert rows.tolist() == [[40, 20, 0]]


def smooth_scene():
    return cv2.GaussianBlur(noise((90, 120)), (5, 5), 0)


@pytest.mark.parametrize("ending", ["jpg", "tif"])
def test_reads_cmyk(ending, tmp_path):
    frame = smooth_scene()
    part = Image.fromarray(frame[7:47, 30:80]).convert("RGB").convert("CMYK")
    part.save(tmp_path / f"part.{ending}", **({"quality": 98} if ending == "jpg" else {}))
    [(x, y, score)] = find("backend=cpu metric=sad", frame, tmp_path / f"part.{ending}", tmp_path)
    assert (x, y) == (30, 7)
    assert score / (40 * 50) < 2


def test_turns_a_photograph_as_a_viewer_does(tmp_path):
    frame = smooth_scene()
    tags = Image.Exif()
    tags[0x0112] = 6
    Image.fromarray(np.rot90(frame[7:47, 30:80])).save(tmp_path / "a.jpg", quality=98, exif=tags)
    assert find("backend=cpu", frame, tmp_path / "a.jpg", tmp_path)[:, :2].tolist() == [[30, 7]]


def refusal(path):
    element = f'cudatemplatematch backend=cpu template="{path}"'
    process = launch(f"videotestsrc num-buffers=1 ! {element} ! fakesink")
    assert process.returncode not in (0, -6, -11), process.stdout
    return process.stdout


@pytest.mark.parametrize("ending", ["jpg", "png", "bmp", "tif"])
def test_refuses_a_file_that_is_cut_short(ending, tmp_path):
    path = tmp_path / f"part.{ending}"
    Image.fromarray(smooth_scene()).save(path)
    content = path.read_bytes()
    path.write_bytes(content[: len(content) * 6 // 10])
    assert "it is damaged" in refusal(path)


def test_names_what_else_it_refuses(tmp_path):
    path = tmp_path / "part.tif"
    cv2.imwrite(str(path), np.ones((9, 9), np.float32))
    assert "more than 16 bits" in refusal(path)
    path.write_bytes(png_bytes(np.zeros((1, 16385), np.uint8), 0))
    assert "larger than 16384 pixels" in refusal(path)
    for content in ("", "%!PS-Adobe-3.0\n", '<svg width="9" height="9"/>'):
        path.write_text(content)
        assert "not a PNG, JPEG, BMP or TIFF picture" in refusal(path)


def test_leaves_the_application_s_libtiff_alone(tmp_path):
    pytest.importorskip("gi")
    if shutil.which("gst-launch-1.0") != "/usr/bin/gst-launch-1.0":
        pytest.skip("Python would load another GStreamer")
    cv2.imwrite(str(tmp_path / "part.tif"), noise((9, 9)))
    program = """if True:
        import ctypes, ctypes.util, gi
        gi.require_version("Gst", "1.0")
        from gi.repository import Gst
        Gst.init(None)
        Gst.ElementFactory.make("cudatemplatematch").set_property("template", "part.tif")
        ctypes.CDLL(ctypes.util.find_library("tiff")).TIFFOpen(b"absent.tif", b"r")
    """
    process = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert "absent.tif: No such file" in process.stderr
