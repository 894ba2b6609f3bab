# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs the programs in examples/, from the folder that CUDAVISION_EXAMPLES names."""

import os
import pathlib
import re
import subprocess
import sys

import cv2
import numpy as np
import pytest
from launch import NO_GPU, for_pygobject, play, visible

# A scan of nvcodec would make contexts too.
LOG_CONTEXTS = {"GST_DEBUG": "cudacontext:4,cudavisionmemory:6", "GST_REGISTRY_UPDATE": "no"}


def example(name):
    folder = os.environ.get("CUDAVISION_EXAMPLES")
    if not folder:
        pytest.skip("CUDAVISION_EXAMPLES is not set")
    path = pathlib.Path(folder, name)
    if not path.exists() and name in ("cuda_frames", "many_streams"):
        pytest.skip("built without CUDA")
    return path


def run(*command, env=None, status=0):
    process = subprocess.run(
        command,
        env={**os.environ, "LC_ALL": "C", "GST_DEBUG_NO_COLOR": "1", **(env or {})},
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )
    assert process.returncode == status, process.stdout + process.stderr
    assert "CRITICAL" not in process.stderr, process.stderr
    return process


def records(printed, start):
    """The name=number pairs of each line that begins with `start`."""
    return [
        {name: float(value) for name, value in re.findall(r"(\w+)=(\S+)", line)}
        for line in printed.splitlines()
        if line.startswith(start)
    ]


def test_read_results(backend):
    process = run(example("read_results"), env=visible(backend))
    assert ("Running on the CPU" in process.stderr) == (backend == "cpu")
    bus, table, regions = (records(process.stdout, kind) for kind in ("bus", "table", "region"))

    assert len(table) == 12
    assert bus == [{"frame": n, "track_id": 1, "area": row["area"]} for n, row in enumerate(table)]
    assert regions == [{side: row[side] for side in ("x", "y", "width", "height")} for row in table]
    assert (table[0]["cx"], table[0]["cy"]) == (160, 120)

    # The ball is 38 pixels wide. The dilation adds 10, from frame 5, 6 or 7 on.
    widths = [row["width"] for row in table]
    change = sum(width < 43 for width in widths)
    assert 5 <= change <= 7
    assert widths == pytest.approx([38] * change + [48] * (12 - change), abs=1)


@pytest.mark.usefixtures("gpu")
def test_cuda_frames():
    process = run(example("cuda_frames"), env=LOG_CONTEXTS)
    assert process.stdout.splitlines() == [
        f"{side**2} white pixels in, {(side + 4) ** 2} out" for side in range(10, 51, 10)
    ]
    assert not re.search(
        "Created CUDA context|between contexts| upload | download ", process.stderr
    )


def test_cuda_frames_says_that_it_has_no_gpu():
    process = run(example("cuda_frames"), env=NO_GPU, status=1)
    assert re.search("Error: .*(driver|device)", process.stderr)


def ball(laps):
    """It crosses the example's line twice in each lap of 200 frames."""
    return f"videotestsrc pattern=ball num-buffers={200 * laps} ! video/x-raw,format=GRAY8"


def test_many_streams(backend):
    laps = [1, 2, 1, 3] * (4 if backend == "cuda" else 1)
    env = NO_GPU if backend == "cpu" else LOG_CONTEXTS
    process = run(example("many_streams"), *map(ball, laps), env=env)
    first, *lines = process.stdout.splitlines()

    gpus = int(first.removeprefix("GPUs: "))
    assert (gpus > 0) == (backend == "cuda")
    places = [f"GPU {n}" for n in range(gpus)] or ["the CPU"]
    assert lines == [
        f"stream {n} on {places[n % len(places)]}: {2 * count} crossings"
        for n, count in enumerate(laps)
    ]
    made = re.findall(r"Created CUDA context \S+ with device-id (\d+)", process.stderr)
    assert made == [str(n) for n in range(gpus)]


def test_many_streams_goes_on_when_one_fails(tmp_path):
    missing = f'filesrc location="{tmp_path}/missing.mp4" ! decodebin'
    process = run(example("many_streams"), missing, ball(1), env=NO_GPU, status=1)
    assert "Error in stream 0: " in process.stderr
    assert process.stdout.splitlines() == ["GPUs: 0", "stream 1 on the CPU: 2 crossings"]


def test_count_detections(backend):
    env = visible(backend) | for_pygobject()
    process = run(sys.executable, example("count_detections.py"), env=env)
    # The ball crosses the line once each way in its lap.
    assert process.stdout == "totals 1,1\n"
    assert process.stderr.count("Warning") == (backend == "cpu")


@pytest.mark.parametrize(
    ("video", "settings", "cause"),
    [("filesrc location=missing", "", "not found"), (ball(1), "lines=1,2", "is not 4 numbers")],
)
def test_count_detections_raises_errors(video, settings, cause):
    # As NumPy's wheels do. GStreamer then brings a second unwinder, which must not meet this one.
    code = "import ctypes; ctypes.CDLL('libstdc++.so.6'); "
    code += f"import count_detections as c; c.count({video!r}, c.find_ball, {settings!r})"
    paths = [str(example("count_detections.py").parent), *sys.path]
    env = NO_GPU | for_pygobject() | {"PYTHONPATH": os.pathsep.join(paths)}
    assert cause in run(sys.executable, "-B", "-c", code, env=env, status=1).stderr


def test_displacement_field(backend):
    env = visible(backend) | for_pygobject()
    fields = records(run(sys.executable, example("displacement_field.py"), env=env).stdout, "frame")

    assert len(fields) == 5
    for n, field in enumerate(fields):
        stretch = 0.002 * n
        assert [field[name] for name in ("frame", "rows", "columns", "found")] == [n, 9, 13, 117]
        # The outer columns of the grid are 96 pixels from the middle.
        assert field["left_u"] == pytest.approx(-96 * stretch, abs=0.01)
        assert field["right_u"] == pytest.approx(96 * stretch, abs=0.01)
        assert field["v"] == pytest.approx(0.3 * n, abs=0.01)
        assert field["exx"] == pytest.approx(stretch + stretch**2 / 2, abs=1e-4)


def test_video_filter_of_playbin(backend, tmp_path):
    picture = np.zeros((48, 64), np.uint8)
    picture[10:20, 30:50] = 255
    cv2.imwrite(str(tmp_path / "part.png"), picture)
    play(
        f"playbin uri={(tmp_path / 'part.png').as_uri()} video-sink=fakesink",
        f'video-filter="cudalabel backend={backend} location={tmp_path}/parts.csv"',
    )
    row = np.genfromtxt(tmp_path / "parts.csv", delimiter=",", names=True)
    assert [row[name] for name in ("x", "y", "width", "height")] == [30, 10, 20, 10]
