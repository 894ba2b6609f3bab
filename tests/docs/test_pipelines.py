# SPDX-License-Identifier: LGPL-2.1-or-later
"""Every pipeline that the documentation shows runs, without a warning, and puts something out."""

import itertools
import pathlib

import footage
import pytest
from pages import commands, shown_pipelines

PIPELINES = shown_pipelines()
BALL = "videotestsrc pattern=ball num-buffers=6"
# Like the plainest display, it takes one format.
DISPLAY = "capsfilter caps=video/x-raw,format=BGRx ! multifilesink location=shown.raw"
STAND_INS = {
    "v4l2src": f"{BALL} ! video/x-raw,format=YUY2",
    "rtspsrc": f"{BALL} ! vp8enc deadline=1 ! rtpvp8pay",
    "autovideosink": DISPLAY,
    "ximagesink": DISPLAY,
    "xvimagesink": DISPLAY,
    "glimagesink": DISPLAY,
}
HIGH, HIGH_10, HIGH_444 = 100, 110, 244


def is_setting(word):
    name, equals, _ = word.partition("=")
    return equals and "/" not in name


def elements_of(words):
    """Each element, link or caps, with the settings that follow it."""
    starts = [n for n, word in enumerate(words) if not is_setting(word)]
    return [words[start:end] for start, end in itertools.pairwise([*starts, len(words)])]


def h264_profile(path):
    content = path.read_bytes()
    return content[content.rindex(b"avcC") + 5]


@pytest.fixture(scope="module")
def has_x264(gst):
    return gst("inspect", "--exists", "x264enc").returncode == 0


def test_finds_commands_however_they_are_laid_out():
    page = (
        "Run `gst-launch-1.0` so:\n\n    gst-launch-1.0 a ! b  # why\n\n"
        '```sh\n$ X=1 gst-launch-1.0 -e a p="1, 2" \\\n  ! b\ngst-launch-1.0 c\n```\n'
    )
    assert commands(page) == [["a", "!", "b"], ["-e", "a", "p=1, 2", "!", "b"], ["c"]]
    assert {"README.md:1", "docs/recipes.md:1", "gst/elements/pad.cpp:1"} <= PIPELINES.keys()


@pytest.mark.parametrize("place", PIPELINES)
def test_runs(place, play, has_x264, tmp_path):
    stand_ins = STAND_INS if has_x264 else STAND_INS | {"x264enc": "avenc_mpeg4"}
    words, outputs = [], []
    for element in elements_of(PIPELINES[place]):
        if element[0] in stand_ins:
            element = stand_ins[element[0]].split()
        elif element[0] == "videotestsrc" and "num-buffers=" not in "".join(element):
            element = [*element, "num-buffers=6"]
        words += element

    for name, *settings in elements_of(words):
        for key, file in (setting.split("=", 1) for setting in settings):
            if key in ("location", "template"):
                assert pathlib.Path(file).name == file, "name a file in the current folder"
                if key == "template" or name.endswith("src"):
                    footage.write(tmp_path / file, play)
                else:
                    outputs.append(tmp_path / file)

    assert play(*words) == []
    for path in outputs:
        assert path.stat().st_size > 0
        if path.suffix == ".csv":
            assert len(path.read_text().splitlines()) > 1
        elif path.suffix == ".mp4" and "x264enc" in words:
            assert h264_profile(path) == HIGH


@pytest.mark.parametrize(("video_format", "profile"), [("GRAY16_LE", HIGH_10), ("RGB", HIGH_444)])
def test_x264_needs_the_caps_of_the_recipe(video_format, profile, play, has_x264, tmp_path):
    if not has_x264:
        pytest.skip("needs x264enc")
    for caps, expected in (("", profile), ("! video/x-raw,format=I420", HIGH)):
        source = f"{BALL} ! video/x-raw,format={video_format} ! cudaequalize"
        play(*f"{source} {caps} ! x264enc ! mp4mux ! filesink location=out.mp4".split())
        assert h264_profile(tmp_path / "out.mp4") == expected
