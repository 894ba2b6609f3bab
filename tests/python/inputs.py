# SPDX-License-Identifier: LGPL-2.1-or-later
"""Generated footage, and the two command lines."""

import shlex
import subprocess
import sys
import time

import numpy as np

CLIP_FRAMES = 20
LABEL = "cudalabel backend=cpu threshold=128"
COMMAND = [sys.executable, "-m", "cudavision"]


def launch(description):
    subprocess.run(["gst-launch-1.0", "-q", *shlex.split(description)], check=True, timeout=60)


def write_clip(path, motion="wavy", frames=CLIP_FRAMES):
    path.parent.mkdir(exist_ok=True)
    draft = path.with_name("draft")
    launch(
        f"videotestsrc pattern=ball motion={motion} num-buffers={frames}"
        " ! video/x-raw,format=I420,width=160,height=120,framerate=25/1"
        f" ! jpegenc ! avimux ! filesink location={draft}"
    )
    return draft.rename(path)


def csv_of(source, chain, folder):
    """What gst-launch-1.0 writes for that file."""
    (folder / "input").unlink(missing_ok=True)
    (folder / "input").symlink_to(source)
    result = folder / "expected.csv"
    launch(f"filesrc location={folder}/input ! decodebin ! {chain} location={result} ! fakesink")
    return result


def noise(*shape, dtype=np.uint8):
    return np.random.default_rng(1).integers(0, np.iinfo(dtype).max, shape, dtype, endpoint=True)


def squares(count, size=(40, 61)):
    """In frame n, a white square of side n + 1 at (n, 2)."""
    pictures = np.zeros((count, *size), np.uint8)
    for n, picture in enumerate(pictures):
        picture[2 : n + 3, n : 2 * n + 1] = 255
    return pictures


def command(*words, **options):
    return subprocess.run(
        [*COMMAND, *map(str, words)], capture_output=True, text=True, timeout=120, **options
    )


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


def results_in(folder):
    return {path.name: path.read_text() for path in folder.glob("*") if path.name[0] != "."}
