# SPDX-License-Identifier: LGPL-2.1-or-later
"""Real decoders and sinks around the element."""

import contextlib
import os
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from launch import has_element, launch, play

CLIP = "video/cockatoo_yuv420.mp4"
CLIP_FRAME_BYTES = 1280 * 720 * 3 // 2
TRAFFIC_LOG = {"GST_DEBUG": "cudavisionmemory:6"}
# Where avdec_h264 has the same rank, decodebin takes that one.
NVDEC = {"GST_PLUGIN_FEATURE_RANK": "nvh264dec:MAX"}


@contextlib.contextmanager
def virtual_display():
    if not (shutil.which("Xvfb") and has_element("ximagesink")):
        pytest.skip("needs Xvfb and ximagesink")
    command = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "1280x720x24"]
    environment = {**os.environ, "LD_PRELOAD": ""}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as server:
        try:
            yield {"DISPLAY": ":" + server.stdout.readline().strip()}
        finally:
            server.terminate()


def play_each_format(folder, rest, env=None):
    """Plays each file that this GStreamer can decode at all."""

    def plays(path):
        source = f'filesrc location="{path}" ! decodebin'
        process = launch(source, rest, env=env)
        if process.returncode == 0 and "CRITICAL" not in process.stdout:
            return True
        alone = launch(source, "! video/x-raw ! fakesink")
        assert alone.returncode != 0, f"{path.name}: {process.stdout}"
        return False

    with ThreadPoolExecutor(min(os.cpu_count(), 8)) as pool:
        assert sum(pool.map(plays, sorted(folder.iterdir()))) > 0


@pytest.mark.parametrize("sink", ["fakesink", "video/x-raw,format=BGRx ! fakesink"])
def test_every_format_plays(backend, sink, data):
    play_each_format(data("formats"), f"! cudabilateral backend={backend} ! {sink}")


def test_every_format_plays_in_a_window(backend, data):
    with virtual_display() as display:
        rest = f"! cudabilateral backend={backend} ! ximagesink sync=false"
        play_each_format(data("formats"), rest, display)


def first_frames(path, count):
    """Of the clip. After eos-after, a decoder that drains lets a varying number more through."""
    return np.fromfile(path, np.uint8, count * CLIP_FRAME_BYTES).reshape(count, CLIP_FRAME_BYTES)


def has_font():
    return shutil.which("fc-list") and subprocess.check_output(["fc-list"])


def require(*elements):
    for name in elements:
        if not has_element(name):
            pytest.skip(f"needs {name}")


@pytest.mark.usefixtures("gpu")
@pytest.mark.parametrize("sink", ["fakesink", "video/x-raw(memory:CUDAMemory) ! fakesink"])
def test_nvdec_frames_never_leave_the_card(data, sink):
    require("nvh264dec")
    printed = play(
        f'filesrc location="{data(CLIP)}" ! decodebin ! cudabilateral name=filter ! {sink}',
        env=TRAFFIC_LOG | NVDEC,
        options=["-v"],
    )
    assert "nvh264dec" in printed
    assert re.search(r"filter\.GstPad:sink: caps = video/x-raw\(memory:CUDAMemory\)", printed)
    assert not re.search(r" (upload|download|copy) \d+ bytes", printed)


@pytest.mark.usefixtures("gpu")
def test_nvdec_frames_come_out_as_on_the_cpu(data, tmp_path):
    require("nvh264dec")
    frames = {}
    for backend in ("cuda", "cpu"):
        play(
            f'filesrc location="{data(CLIP)}" ! decodebin ! cudabilateral backend={backend}',
            f'! identity eos-after=40 ! filesink location="{tmp_path}/{backend}"',
            env=NVDEC,
        )
        frames[backend] = first_frames(tmp_path / backend, 39).astype(np.int16)
    assert np.abs(frames["cuda"] - frames["cpu"]).max() <= 1


@pytest.mark.usefixtures("gpu")
@pytest.mark.parametrize("after", ["cudadownload", "cudaconvert ! cudadownload"])
def test_works_between_gstreamers_cuda_elements(after, tmp_path):
    require("cudaupload", *after.split(" ! "))
    source = "videotestsrc num-buffers=30 pattern=snow ! video/x-raw,format=NV12"
    cuda = "video/x-raw(memory:CUDAMemory)"
    sink = f"video/x-raw,format={'Y444' if 'convert' in after else 'NV12'} ! filesink location="
    printed = play(
        f'{source} ! cudaupload ! {cuda} ! cudabilateral ! {after} ! {sink}"{tmp_path}/inside"',
        env=TRAFFIC_LOG,
    )
    assert not re.search(r" (upload|download|copy) \d+ bytes", printed)
    play(
        f"{source} ! cudabilateral ! video/x-raw,format=NV12 ! cudaupload ! {cuda}",
        f'! {after} ! {sink}"{tmp_path}/before"',
    )
    assert (tmp_path / "inside").read_bytes() == (tmp_path / "before").read_bytes() != b""


@pytest.mark.usefixtures("gpu")
def test_libav_decodes_into_recycled_pinned_memory(data, tmp_path):
    require("avdec_h264")
    source = f'filesrc location="{data(CLIP)}" ! qtdemux ! h264parse ! avdec_h264 max-threads=2'
    sink = f'! identity eos-after=200 ! filesink location="{tmp_path}/'
    printed = play(source, f'! cudabilateral sigma-space=0 {sink}through"', env=TRAFFIC_LOG)
    play(source, f'{sink}plain"')
    assert (first_frames(tmp_path / "through", 199) == first_frames(tmp_path / "plain", 199)).all()
    assert printed.count(" upload ") >= 199
    assert printed.count(" allocate ") < 50


@pytest.mark.usefixtures("gpu")
@pytest.mark.parametrize(
    ("stock", "element"),
    [
        ("videocrop left=8 top=6 right=100", "cudathreshold"),
        ("videocrop left=8 top=6", "cudahistogram"),
        ("videocrop left=8 bottom=6", "cudamorphology frames=3"),
        ("videoflip video-direction=90r", "cudathreshold"),
        ("videoscale ! video/x-raw,width=640,height=360", "cudathreshold"),
        ("videoscale", "cudathreshold"),
        ("deinterlace", "cudathreshold"),
        ("textoverlay text=Gate", "cudathreshold"),
    ],
)
def test_works_behind_a_stock_element_and_nvdec(stock, element, data, tmp_path):
    require("nvh264dec", stock.split()[0])
    if "text" in stock and not has_font():
        pytest.skip("needs a font: without one, what textoverlay draws differs from run to run")
    frames = []
    for backend in ("cuda", "cpu"):
        play(
            f'filesrc location="{data("formats/h264_1080.mp4")}" ! decodebin ! {stock}',
            f'! {element} backend={backend} ! filesink location="{tmp_path}/out"',
            env=NVDEC,
        )
        frames.append((tmp_path / "out").read_bytes())
    assert frames[0] == frames[1] != b""


def test_reads_a_grey_bmp_file_exactly(backend, data, tmp_path):
    require("avdec_bmp")
    path = data("dic/sample12/oht_cfrp_0.bmp")
    play(
        f'multifilesrc location="{path}" num-buffers=1 ! decodebin ! cudapad backend={backend}',
        f'! filesink location="{tmp_path}/out"',
    )
    grey = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
    rgba = np.fromfile(tmp_path / "out", np.uint8).reshape(*grey.shape, 4)
    assert (rgba[..., :3] == grey[..., None]).all()
