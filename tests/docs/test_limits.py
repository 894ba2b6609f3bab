# SPDX-License-Identifier: LGPL-2.1-or-later
"""Each limit beyond the properties' ranges is stated once, and is refused with its value."""

import struct
import zlib

import pytest
from pages import reference


def case(name, stated, element, message, size=(64, 64), page=None):
    page = page or element.split()[0]
    return pytest.param(page, stated, element, size, message, id=name)


LIMITS = [
    case("roi", "±10⁹", "cudalabel roi=0,0,1000000001,1", "up to 1000000000", page="results"),
    case("line", "±10⁹", "cudalabel count-line=0,0,1000000001,1", "beyond 1000000000"),
    case("field range", "±10³⁰", "cudadraw field-range=0,1.1e30", "beyond 1e30"),
    case("boxes", "1024 boxes", "cudatracker boxes=" + "1,1,9,9;" * 1025, "the limit is 1024"),
    case("box side", "1 to 32768", "cudatracker boxes=0,0,32769,9", "between 1 and 32768"),
    case("box corner", "±10⁹", "cudatracker boxes=-1000000001,0,9,9", "beyond 1000000000"),
    case("point", "1,000,000 px", "cudanormxcorr points=1000001,0", "beyond 1000000"),
    case(
        "points",
        "1,048,576",
        "cudanormxcorr grid-step=1 subset=5",
        "1049600 points are too many: with a subset of 5 and a search-radius of 15 the limit is "
        "1048576",
        (1028, 1029),
    ),
    case(
        "subsets",
        "2³⁰",
        "cudanormxcorr subset=255 points=" + "9,9;" * (2**30 // 255**2 + 1),
        f"the limit is {2**30 // 255**2}",
    ),
    case(
        "search",
        "2⁴²",
        "cudanormxcorr subset=255 search-radius=128 points=" + "9,9;" * 1025,
        f"the limit is {2**42 // 255**2 // 257**2}",
    ),
    case("tiles", "Over 16", "cudaequalize tiles=17", "from 1 to 16 for video of 16 bits"),
    case(
        "mean shift",
        "10¹²",
        "cudameanshift radius=32 iterations=100",
        "iterations must be at most 99",
        (4096, 3500),
    ),
    case("mask columns", "255 cells", "cudamorphology mask=" + "1" * 256, "the limit is 255"),
    case("mask rows", "255 cells", "cudamorphology mask=" + "1," * 256, "the limit is 255"),
    case("mask frames", "15 frames", "cudamorphology mask=" + "1/" * 16, "the limit is 15"),
    case("history", "255 at most", "cudamorphology frames=2 iterations=128", "255 at most"),
    case("wide template", "16384", "cudatemplatematch template=16385x1.png", "than 16384 pixels"),
    # Too large for videoconvert too.
    case("huge template", "16384", "cudatemplatematch template=1x40000.png", "than 16384 pixels"),
]


def write_black_png(path):
    """Of the size that its name gives."""
    width, height = map(int, path.stem.split("x"))
    chunks = [
        b"IHDR" + struct.pack(">2I5B", width, height, 8, 0, 0, 0, 0),
        b"IDAT" + zlib.compress(bytes((width + 1) * height)),
        b"IEND",
    ]
    framed = (struct.pack(f">I{len(c)}sI", len(c) - 4, c, zlib.crc32(c)) for c in chunks)
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(framed))


@pytest.mark.parametrize(("page", "stated", "element", "size", "message"), LIMITS)
def test_is_stated_once_and_refused(gst, page, stated, element, size, message, tmp_path):
    assert " ".join(reference(page).split()).count(stated) == 1
    if element.endswith(".png"):
        write_black_png(tmp_path / element.rpartition("=")[2])
    width, height = size
    source = (
        f"fakesrc num-buffers=1 sizetype=fixed sizemax={2 * width * height} filltype=zero"
        f" ! video/x-raw,format=GRAY16_LE,width={width},height={height},framerate=1/1"
    )
    process = gst("launch", *f"{source} ! {element} ! fakesink".split(), cwd=tmp_path)
    assert process.returncode > 0
    assert message in next(line for line in process.stdout.splitlines() if "ERROR" in line)
