# SPDX-License-Identifier: LGPL-2.1-or-later
"""Each limit beyond the properties' ranges is stated once, and is refused with its value."""

import struct
import zlib

import pytest
from element_cases import by_factory
from pages import reference

LIMITS = [
    pytest.param(factory, limit, id=f"{factory} {limit.name}")
    for factory, limits in by_factory("LIMITS").items()
    for limit in limits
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


@pytest.mark.parametrize(("factory", "limit"), LIMITS)
def test_is_stated_once_and_refused(gst, factory, limit, tmp_path):
    assert " ".join(reference(limit.page or factory).split()).count(limit.stated) == 1
    element = f"{factory} {limit.settings}"
    if element.endswith(".png"):
        write_black_png(tmp_path / element.rpartition("=")[2])
    width, height = limit.size
    source = (
        f"fakesrc num-buffers=1 sizetype=fixed sizemax={2 * width * height} filltype=zero"
        f" ! video/x-raw,format=GRAY16_LE,width={width},height={height},framerate=1/1"
    )
    process = gst("launch", *f"{source} ! {element} ! fakesink".split(), cwd=tmp_path)
    assert process.returncode > 0
    assert limit.message in next(line for line in process.stdout.splitlines() if "ERROR" in line)
