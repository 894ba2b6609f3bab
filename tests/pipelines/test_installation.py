# SPDX-License-Identifier: LGPL-2.1-or-later
"""What the plugin needs and exports, and what it does without a GPU or in the wrong GStreamer."""

import os
import pathlib
import re
import shutil
import subprocess

import pytest
from launch import launch, play

NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}


def pipeline(backend):
    return f"videotestsrc num-buffers=5 ! cudabilateral backend={backend} ! fakesink"


def inspect(*arguments, prefix=None, env=None):
    """Returns the finished gst-inspect-1.0 of the GStreamer under test, or of the one in prefix."""
    return subprocess.run(
        [f"{prefix}/bin/gst-inspect-1.0" if prefix else "gst-inspect-1.0", *arguments],
        env={**os.environ, "LC_ALL": "C", **(env or {})},
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )


def plugin_detail(plugin, name):
    return re.search(rf"^  {name} +(.*)", inspect(plugin).stdout, re.MULTILINE)[1]


def minor_version(prefix=None):
    return int(re.search(r"version 1\.(\d+)", inspect("--gst-version", prefix=prefix).stdout)[1])


def test_auto_warns_once_and_runs_without_a_gpu():
    printed = play(pipeline("auto"), env=NO_GPU)
    assert len(re.findall(r"WARNING.*No usable GPU: \w.*Running on the CPU", printed)) == 1


def test_cuda_fails_with_the_reason_without_a_gpu():
    process = launch(pipeline("cuda"), env=NO_GPU)
    assert process.returncode > 0
    assert re.search(r"ERROR.*No usable GPU: \w", process.stdout)


def test_cpu_needs_no_gpu_and_says_nothing():
    assert "WARNING" not in play(pipeline("cpu"), env=NO_GPU)


@pytest.mark.usefixtures("gpu")
def test_auto_takes_the_gpu():
    printed = play(pipeline("auto"), env={"GST_DEBUG": "cudavisionmemory:6"})
    assert printed.count(" upload ") == 5
    assert "WARNING" not in printed


def test_loads_no_library_of_the_cuda_toolkit(backend):
    play(pipeline(backend))  # So that no scan of other plugins shows below.
    printed = play(pipeline(backend), env={"LD_DEBUG": "files"})
    assert "libgstcudavision" in printed
    assert not re.search(r"file=\S*lib(cudart|nvrtc|npp|cufft|cublas)", printed)
    assert not re.search(r"file=libcuda\.so\S* \[0\];\s+needed by \S*libgstcudavision", printed)


@pytest.mark.skipif(not shutil.which("nm"), reason="nm is not installed")
def test_exports_only_its_entry_points():
    library = plugin_detail("cudavision", "Filename")
    symbols = subprocess.check_output(["nm", "--dynamic", "--defined-only", library], text=True)
    assert {line.split()[-1] for line in symbols.splitlines()} == {
        "gst_plugin_cudavision_get_desc",
        "gst_plugin_cudavision_register",
    }


def test_says_whether_it_was_built_with_cuda():
    described = "built without CUDA" in plugin_detail("cudavision", "Description")
    assert described == ("built without CUDA" in launch(pipeline("cuda"), env=NO_GPU).stdout)


def test_refuses_another_gstreamer_and_says_why(tmp_path):
    other = os.environ.get("CUDAVISION_OTHER_GSTREAMER")
    if not other:
        pytest.skip("CUDAVISION_OTHER_GSTREAMER does not name the prefix of another GStreamer")
    built, running = minor_version(), minor_version(other)
    assert built != running
    env = {
        "GST_PLUGIN_PATH": str(pathlib.Path(plugin_detail("cudavision", "Filename")).parent),
        "GST_PLUGIN_SYSTEM_PATH": "",
        "GST_REGISTRY": str(tmp_path / "registry.bin"),
    }

    process = inspect("cudabilateral", prefix=other, env=env)
    if running > built and "without CUDA" in plugin_detail("cudavision", "Description"):
        assert (process.returncode, process.stderr) == (0, "")
    else:
        assert process.returncode > 0
        reason = f"built for GStreamer 1.{built}, but this is GStreamer 1.{running}"
        assert process.stderr.count(reason) == 1, process.stderr

    # GStreamer does not try a refused plugin again, so this is all that a later run can show.
    details = inspect("cudavisionversion", prefix=other, env=env).stdout
    assert f"built for GStreamer 1.{built}" in details
