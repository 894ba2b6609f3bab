# SPDX-License-Identifier: LGPL-2.1-or-later
"""`frames` and `table`: results, pictures, errors and stopping."""

import itertools
import os
import pathlib
import signal
import subprocess
import sys
import threading

import numpy as np
import pandas
import pytest
from cudavision import PipelineError, PipelineWarning, frames, table
from inputs import CLIP_FRAMES, LABEL, csv_of, noise, squares, wait_until


def test_results_come_with_their_frame(backend):
    chain = f"cudamorphology backend={backend} size=1 frames=3 ! cudalabel backend={backend}"
    still = np.repeat(squares(5), 3, axis=0)
    for frame in list(frames(still, chain))[1::3]:
        [row] = frame.results["cudalabel"]
        n = frame.index // 3
        assert (row["x"], row["area"], row["cx"]) == (n, (n + 1) ** 2, 1.5 * n)
        assert frame.image[row["y"] :, row["x"] :][: row["height"], : row["width"]].all()


def test_results_have_all_rows_or_none(backend):
    dots = np.zeros((2, 60, 60), np.uint8)
    dots[0, ::2, ::2] = 255
    many, none = (f.results["cudalabel"] for f in frames(dots, f"cudalabel backend={backend}"))
    assert (len(many), len(none)) == (900, 0)
    assert many.dtype == none.dtype


def test_results_by_name():
    chain = f"{LABEL} ! {LABEL} min-area=2 ! cudahistogram backend=cpu name=levels"
    [frame] = frames(squares(1), chain)
    assert list(frame.results) == ["cudalabel", "cudalabel#2", "levels"]
    assert [len(rows) for rows in frame.results.values()] == [1, 0, 1]
    assert frame.results["cudahistogram"]["bin_255"] == 1
    with pytest.raises(KeyError, match="cudalabel#2, levels"):
        frame.results["cudasusan"]
    assert next(frames(squares(1))).results == {}


@pytest.mark.parametrize(
    "analyser",
    [
        "cudalabel threshold=128 measure=shape",
        "cudanormxcorr grid-step=32 recover=false",
        "cudahistogram bins=8",
    ],
)
def test_a_table_equals_the_csv_file(analyser, backend, clip, tmp_path):
    chain = f"cudasusan backend={backend} ! {analyser} backend={backend}"
    expected = pandas.read_csv(csv_of(clip, chain, tmp_path), float_precision="round_trip")
    assert expected["frame"].max() == CLIP_FRAMES - 1
    actual = table(clip, f"{chain} ! cudadraw backend={backend}")
    pandas.testing.assert_frame_equal(actual, expected, check_exact=True)


def test_a_table_without_rows_has_its_columns():
    rows = table(squares(2), f"{LABEL} min-area=100 utc=true")
    assert rows.empty
    assert [*rows.columns[:3], rows.columns[-1]] == ["frame", "time", "id", "utc"]
    with pytest.raises(PipelineError, match="no analyser"):
        table(squares(2), "cudabilateral")


@pytest.mark.parametrize(
    ("form", "dtype", "channels"),
    [
        ("I420", np.uint8, 3),
        ("NV12", np.uint8, 3),
        ("YUY2", np.uint8, 3),
        ("BGRx", np.uint8, 3),
        ("RGBx", np.uint8, 3),
        ("BGRA", np.uint8, 4),
        ("P010_10LE", np.uint16, 3),
        ("v210", np.uint16, 3),
        ("AYUV64", np.uint16, 4),
    ],
)
def test_a_colour_image_is_rgb(form, dtype, channels, backend):
    picture = np.full((7, 9, 3), (200, 120, 40), np.uint8)
    [frame] = frames([picture], f"cudapad backend={backend} ! video/x-raw,format={form}")
    assert (frame.format, frame.image.dtype, frame.image.shape) == (form, dtype, (7, 9, channels))
    assert np.abs(frame.image[..., :3] / (np.iinfo(dtype).max / 255) - picture).max() < 6
    assert not frame.image.flags.writeable


def test_frames_outlive_the_loop(backend):
    pictures = noise(50, 9, 13)
    kept = list(frames(pictures, f"cudamorphology backend={backend} size=1"))
    np.testing.assert_array_equal([frame.image for frame in kept], pictures)


@pytest.mark.parametrize(
    ("chain", "message"),
    [
        ("cudanothing", 'no element "cudanothing"'),
        ("cudalabel colour=1", 'no property "colour"'),
        (f"{LABEL} ! fakesink", "no source and no sink"),
        (f"videotestsrc ! {LABEL}", "no source and no sink"),
        (f"cudathreshold {LABEL}", '"!" is missing after cudathreshold'),
        (f"{LABEL} roi=0, 0, 5, 5", "value with spaces in quotes"),
        (f"{LABEL} \u2192 cudadraw", r"\\u2192.* stray character"),
        (f"{LABEL} name=\udce9", "not UTF-8"),
        (f"{LABEL} min-area=9 max-area=3", "cudalabel: .*max-area"),
        ("cudatemplatematch backend=cpu template=absent.png", r"absent\.png"),
        ("cudahistogram backend=cpu channel=u", "cudahistogram: "),
        ("video/x-raw,format=NV12", "not-negotiated"),
    ],
)
def test_errors_have_the_elements_message(chain, message):
    with pytest.raises(PipelineError, match=message):
        list(frames(squares(3), chain))


def test_frames_before_an_error_are_not_lost():
    seen = []
    with pytest.raises(PipelineError, match="identity"):
        seen.extend(frame.index for frame in frames(squares(9), "identity error-after=4"))
    assert seen == [0, 1, 2]


def test_warnings_point_at_the_caller():
    with pytest.warns(PipelineWarning, match="cudabackground: .*size") as caught:
        list(frames([noise(8, 8), noise(9, 9)], "cudabackground backend=cpu"))
    assert [warning.filename for warning in caught] == [__file__]


def test_a_value_out_of_range_is_a_warning():
    with pytest.warns(Warning, match="out of range for property 'sigma-color'"):
        frames(squares(1), "cudabilateral sigma-color=-5")


def test_a_chain_as_a_shell_has_it():
    chain = f'! {LABEL} roi="0,0,20,20" \\\n  ! cudadraw backend=cpu !\n'
    assert len(table(squares(2), chain)) == 2


def test_a_chain_with_a_shells_quotes_and_a_web_pages_spaces(tmp_path):
    path = tmp_path / 'a  "b" \\ é.csv'
    chain = f"{LABEL}\xa0location='{path}' \\\r\n ! 'video/x-raw, format=GRAY8' \\ \n ! queue"
    assert len(table(squares(2), chain)) == len(pandas.read_csv(path)) == 2
    for value in (f"\"{tmp_path}/it's  a='b'.csv\"", rf"{tmp_path}/it's\ \ a.csv"):
        table(squares(1), f"{LABEL} location={value}")
    assert {"it's  a='b'.csv", "it's  a.csv"} < set(os.listdir(tmp_path))


def test_a_table_has_each_frame_once():
    chain = f"{LABEL} ! videorate ! video/x-raw,framerate="
    assert list(table(squares(4), chain + "60/1")["frame"]) == [0, 1, 2, 3]
    with pytest.raises(PipelineError, match="were lost"):
        table(squares(4), chain + "15/1")


def test_another_branch_finishes(tmp_path):
    branch = f"queue ! identity sleep-time=20000 ! filesink location={tmp_path}/raw"
    assert len(list(frames(noise(9, 8, 8), f"tee name=t ! {branch} t. ! queue"))) == 9
    assert (tmp_path / "raw").read_bytes() == noise(9, 8, 8).tobytes()


def test_leaving_the_loop_stops_it(backend, tmp_path):
    def leave_early():
        chain = f"cudalabel backend={backend} location={tmp_path}/a.csv"
        for frame in frames(itertools.repeat(squares(1)[0]), chain):
            if frame.index == 2:
                break
        return len(os.listdir("/proc/self/fd")), threading.active_count()

    assert leave_early() == leave_early() == leave_early()
    assert len(pandas.read_csv(tmp_path / "a.csv")) < 20


SCRIPT = """
import itertools, threading, numpy, cudavision
def camera():
    yield from numpy.zeros((3, 8, 8), numpy.uint8)
    threading.Event().wait()
stream = cudavision.frames({source}, "cudalabel backend=cpu")
kept = next(stream).image
"""


def test_ctrl_c_stops_a_source_that_is_silent():
    script = SCRIPT.format(source="camera()") + "print(flush=True)\nlist(stream)"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        try:
            assert process.communicate(timeout=30)[1].endswith("KeyboardInterrupt\n")
        finally:
            process.kill()
    assert process.returncode == -signal.SIGINT


def test_a_script_may_end_while_it_plays():
    script = SCRIPT.format(source="itertools.repeat(numpy.zeros((8, 8), numpy.uint8))")
    process = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=30)
    assert (process.returncode, process.stderr) == (0, b"")


def test_a_slow_reader_holds_the_source_back():
    taken = []
    stream = frames(taken.append(n) or squares(1)[0] for n in range(1000))
    next(stream)
    wait_until(lambda: len(taken) > 5)
    assert not threading.Event().wait(0.1)
    assert len(taken) < 12
    stream.close()


def resident_bytes():
    return int(pathlib.Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")


def test_memory_stays_level(backend):
    sizes = []
    pictures = itertools.repeat(squares(9, (64, 64))[8], 3001)
    for frame in frames(pictures, f"cudathreshold backend={backend} ! cudalabel backend={backend}"):
        assert frame.results["cudalabel"]["area"] * 255 == frame.image.sum()
        frame.planes[0].__dlpack__()
        if frame.index in (1000, 3000):
            sizes.append(resident_bytes())
    # A frame has 4096 bytes.
    assert sizes[1] - sizes[0] < 2000 * 400
