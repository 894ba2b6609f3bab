# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs pipelines through gst-launch-1.0, as users do."""

import os
import pathlib
import shutil
import subprocess

import numpy as np
import pytest

NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}


def launch(*description, env=None, options=()):
    """Returns the finished process, with both of its outputs in `stdout`."""
    return subprocess.run(
        ["gst-launch-1.0", *options, *" ".join(description).split(" ")],
        env={**os.environ, "LC_ALL": "C", "GST_DEBUG_NO_COLOR": "1", **(env or {})},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=120,
        check=False,
    )


def play(*description, **keywords):
    """Returns what a pipeline printed, and fails unless it ended well."""
    process = launch(*description, **keywords)
    assert process.returncode == 0, process.stdout
    assert "CRITICAL" not in process.stdout, process.stdout
    return process.stdout


def visible(backend):
    """The variables with which elements choose that back end by themselves."""
    return NO_GPU if backend == "cpu" else {}


def for_pygobject():
    """Those with which it loads the GStreamer under test, which need not be the system's."""
    pytest.importorskip("gi")
    libraries = pathlib.Path(shutil.which("gst-launch-1.0")).parents[1] / "lib"
    if not (libraries / "girepository-1.0/Gst-1.0.typelib").exists():
        return {}
    return {"LD_LIBRARY_PATH": libraries, "GI_TYPELIB_PATH": libraries / "girepository-1.0"}


def has_element(name):
    return subprocess.run(["gst-inspect-1.0", "--exists", name], check=False).returncode == 0


def analyse_grey(element, frames, folder, sink="fakesink"):
    """Sends grey frames of any width through an analyser. Returns the path of its CSV file."""
    height, width = frames[0].shape
    np.asarray(frames, np.uint8).tofile(folder / "in.raw")
    play(
        f'filesrc location="{folder}/in.raw" blocksize={width * height}',
        f"! rawvideoparse format=gray8 width={width} height={height}",
        f"plane-strides=<{width}> frame-size={width * height}",
        f'! {element} location="{folder}/out.csv" ! {sink}',
    )
    return folder / "out.csv"


def flat_output(element, pixels, video_format, folder, dtype=None, size=None):
    """Sends an array's bytes through an element. Rows must be a multiple of four bytes."""
    height, width = size or pixels.shape[:2]
    pixels.tofile(folder / "in.raw")
    play(
        f'filesrc location="{folder}/in.raw"',
        f"! rawvideoparse format={video_format} width={width} height={height}",
        f'! {element} ! filesink location="{folder}/out.raw"',
    )
    return np.fromfile(folder / "out.raw", dtype or pixels.dtype)


def filter_array(element, pixels, video_format, folder, size=None):
    """The same, for an output with the input's shape and type."""
    return flat_output(element, pixels, video_format, folder, size=size).reshape(pixels.shape)
