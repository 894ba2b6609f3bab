# SPDX-License-Identifier: LGPL-2.1-or-later
import functools
import os
import pathlib

import pytest
from launch import launch


@functools.cache
def gpu_usable():
    probe = "videotestsrc num-buffers=1 ! cudabilateral backend=cuda ! fakesink"
    return launch(probe).returncode == 0


@pytest.fixture
def gpu():
    if not gpu_usable():
        if os.environ.get("CUDAVISION_REQUIRE_GPU") == "1":
            pytest.fail("no usable GPU")
        pytest.skip("no usable GPU")


@pytest.fixture(params=["cpu", "cuda"])
def backend(request):
    if request.param == "cuda":
        request.getfixturevalue("gpu")
    return request.param


@pytest.fixture
def data():
    """Gives the path of a piece of the public test data, or skips."""

    def find(name):
        folder = os.environ.get("CUDAVISION_TEST_DATA")
        if not folder or not pathlib.Path(folder, name).exists():
            pytest.skip(f"the test data has no {name}")
        return pathlib.Path(folder, name)

    return find
