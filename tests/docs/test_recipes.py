# SPDX-License-Identifier: LGPL-2.1-or-later
"""The recipes that need a shell, a server or special footage. Each runs as it is typed, but for
its camera, its display and the names of its hosts."""

import contextlib
import itertools
import json
import os
import pathlib
import re
import runpy
import signal
import socket
import subprocess
import sys
import time

import cv2
import footage
import numpy as np
import pytest
from pages import ROOT, commands
from shell import PLAIN, require, rows_in, typed

CAMERA = "v4l2src device=/dev/video0"


def ffmpeg(arguments, folder, **options):
    require("ffmpeg")
    command = ["ffmpeg", "-v", "error", *arguments.split()]
    return subprocess.check_output(command, cwd=folder, env=PLAIN, **options)


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextlib.contextmanager
def running(command, **options):
    with subprocess.Popen(command, start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def test_keeps_the_sound(follow, tmp_path):
    ffmpeg("-f lavfi -i testsrc=d=5:s=160x120 -f lavfi -i sine=d=5 clip.mp4", tmp_path)
    follow("Keep the sound")
    old, new = (
        ffmpeg(f"-i {name}.mp4 -c:a copy -f adts -", tmp_path) for name in ("clip", "clean")
    )
    # The encoder's padding at either end is left out.
    assert new in old
    assert len(new) > 0.98 * len(old)
    assert len(ffmpeg("-i clean.mp4 -pix_fmt gray -f rawvideo -", tmp_path)) == 125 * 160 * 120


def test_a_phone_s_clip_is_analysed_and_plays_upright(follow, gst, tmp_path):
    upright = footage.frames()[:1].repeat(3, 0)
    cv2.imwrite(str(tmp_path / "logo.png"), upright[0, 100:172, 110:196])
    stored = f"-f rawvideo -pix_fmt gray -s {footage.HEIGHT}x{footage.WIDTH} -i -"
    ffmpeg(
        f"{stored} -pix_fmt yuv420p -crf 8 phone.mp4",
        tmp_path,
        input=np.rot90(upright, 1, (1, 2)).tobytes(),
    )
    clip = bytearray((tmp_path / "phone.mp4").read_bytes())
    matrix = clip.rindex(b"tkhd") + 44
    clip[matrix : matrix + 20] = np.array([0, 1 << 16, 0, -1 << 16, 0], ">i4").tobytes()
    (tmp_path / "phone.mp4").write_bytes(clip)

    plain = "filesrc location=phone.mp4 ! decodebin ! cudalabel ! fakesink"
    assert gst("launch", *plain.split(), cwd=tmp_path).stdout.count("tag rotate-90") == 1
    follow("A phone's clip")
    assert [(row["x"], row["y"]) for row in rows_in(tmp_path / "logo.csv")] == [("110", "100")] * 3
    shown = np.frombuffer(ffmpeg("-i marked.mp4 -pix_fmt gray -f rawvideo -", tmp_path), np.uint8)
    assert np.median(np.abs(shown.astype(int) - upright.ravel())) < 6


def test_an_interlaced_part_counts_once(follow, tmp_path):
    frames = np.zeros((8, 64, 128), np.uint8)
    for n, field in itertools.product(range(8), range(2)):
        frames[n, 12 + field : 52 : 2, 12 * n + 6 * field :][:, :3] = 255
    np.dstack([frames.reshape(-1, 128), np.full((512, 128), 128, np.uint8)]).tofile(
        tmp_path / "raw"
    )
    camera = "filesrc location=raw ! rawvideoparse format=yuy2 width=128 height=64"
    camera += " interlaced=true top-field-first=true"
    follow("An interlaced camera", {CAMERA: camera, "autovideosink": "fakesink"})
    assert [int(row["x"]) for row in rows_in(tmp_path / "parts.csv")] == list(range(0, 96, 12))


@pytest.mark.parametrize(("ending", "scale"), [("tif", 1), ("tif", np.uint16(200)), ("bmp", 1)])
def test_reads_every_photograph_in_order(ending, scale, follow, tmp_path):
    (tmp_path / "photos").mkdir()
    noise = np.random.default_rng(1).integers(0, 256, (272, 481), np.uint8)
    speckle = cv2.GaussianBlur(noise, (5, 5), 0).astype(np.uint8 if scale == 1 else np.uint16)
    for shift, number in enumerate([0, 20, 40, 100, 1000]):
        path = tmp_path / "photos" / f"load {number}.{ending}"
        cv2.imwrite(str(path), np.roll(speckle * scale, shift, 1))
    follow("A folder of photographs", {"tiff": "bmp", ".tif": ".bmp"} if ending == "bmp" else {})
    rows = rows_in(tmp_path / "strain.csv")
    assert {row["frame"] for row in rows} == set("01234")
    assert max(abs(float(row["u"]) - int(row["frame"])) for row in rows) < 0.01


def test_a_count_goes_on_when_the_camera_comes_back(rtsp_environment, tmp_path):
    probe = "import gi; gi.require_version('GstRtspServer', '1.0')"
    if subprocess.run([sys.executable, "-c", probe], env=PLAIN, check=False).returncode != 0:
        pytest.skip("needs GstRtspServer")
    port, counts, kept = free_port(), tmp_path / "counts.csv", ""
    camera = [sys.executable, pathlib.Path(__file__).with_name("rtsp_camera.py"), str(port)]
    loop = typed("A camera that reconnects for weeks", {"CAMERA": f"127.0.0.1:{port}"})
    loop.remove("-e")

    def connections():
        times = [float(row["time"]) for row in rows_in(counts)[:-1]] if counts.exists() else []
        return len(times) > 30 and 1 + sum(b < a for a, b in itertools.pairwise(times))

    with running(loop, cwd=tmp_path, env=rtsp_environment):
        for count in (1, 2):
            with running(camera, env=PLAIN | {"HOME": str(tmp_path)}):
                wait_until(lambda count=count: connections() == count)
            assert counts.read_text().startswith(kept)
            kept = counts.read_text()
    stamps = [float(row["utc"]) for row in rows_in(counts)]
    assert stamps == sorted(stamps)
    assert time.time() - 300 < stamps[0] < stamps[-1] < time.time()


def test_a_pipe_gets_the_large_parts(follow, play, tmp_path):
    require("jq")
    footage.write(tmp_path / "belt.mp4", play)
    lines = [json.loads(line) for line in follow("Results into a pipe").splitlines()]
    assert [frame for frame, _ in lines] == list(range(len(lines))) != []
    assert all(abs(area - np.pi * 30**2) < 60 for _, area in lines)


def test_each_hour_has_its_file(follow, tmp_path):
    camera = "videotestsrc num-buffers=15 pattern=ball ! video/x-raw,framerate=1/600"
    follow("A file for each hour", {CAMERA: camera})
    hours = [
        [json.loads(line)["frame"] for line in path.read_text().splitlines()]
        for path in sorted(tmp_path.glob("parts-*.jsonl"))
    ]
    assert hours == [list(range(6)), list(range(6, 12)), list(range(12, 15))]


def test_a_broker_gets_each_crossing(follow, play, tmp_path):
    require("mosquitto", "mosquitto_pub")
    footage.write(tmp_path / "belt.mp4", play)
    port = free_port()
    settings = f"listener {port} 127.0.0.1\nallow_anonymous true\nlog_type subscribe\n"
    (tmp_path / "broker.conf").write_text(f"{settings}log_type information\n")
    piped = {"env": PLAIN, "text": True, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with running(["mosquitto", "-c", tmp_path / "broker.conf"], **piped) as broker:
        assert any("running" in line for line in broker.stdout)
        address = f"127.0.0.1:{port}"
        listen = f"mosquitto_sub -L mqtt://{address}/belt/parts -q 1 -C 1 -W 90"
        with running(listen.split(), **piped) as listener:
            assert any("belt/parts" in line for line in broker.stdout)
            follow("Results over MQTT", {"BROKER": address})
            message = json.loads(listener.stdout.read())
    parts = message["results"]["parts"]
    assert (message["frame"], parts["crossings"], len(parts["items"])) == (3, 1, 1)


def test_the_traffic_recipe_is_the_one_that_is_measured():
    section = (ROOT / "docs" / "recipes.md").read_text().split("### Count traffic\n")[1]
    words = " ".join(commands(section)[0])
    script = runpy.run_path(str(ROOT / "benchmarks" / "count_accuracy.py"))
    measured = script["RECIPE"].format(areas=(500, 20000), line="0,150,320,150", folder="")
    assert re.sub(r" (count-line|location)=\S+", "", measured) + " location=" in words
