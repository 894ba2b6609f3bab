# SPDX-License-Identifier: LGPL-2.1-or-later
"""What the plugin needs at run time, and what it does without a GPU."""

import re

import pytest
from launch import launch, play

NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}


def pipeline(backend):
    return f"videotestsrc num-buffers=5 ! cudabilateral backend={backend} ! fakesink"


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
