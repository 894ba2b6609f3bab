# SPDX-License-Identifier: LGPL-2.1-or-later
import functools
import os
import signal

import cudavision
import pytest
from inputs import write_clip

# A shell starts background jobs with Ctrl-C ignored, and the tests' processes would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@functools.cache
def why_no_gpu():
    try:
        list(cudavision.frames([], "cudabilateral backend=cuda"))
    except cudavision.PipelineError as error:
        return str(error)


@pytest.fixture
def gpu():
    if why_no_gpu():
        (pytest.fail if os.environ.get("CUDAVISION_REQUIRE_GPU") == "1" else pytest.skip)(
            why_no_gpu()
        )


@pytest.fixture(params=["cpu", "cuda"])
def backend(request):
    if request.param == "cuda":
        request.getfixturevalue("gpu")
    return request.param


def pytest_configure(config):
    config.addinivalue_line("filterwarnings", "error::cudavision.PipelineWarning")


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    return write_clip(tmp_path_factory.mktemp("clip") / "a ball's 100% #1.avi")
