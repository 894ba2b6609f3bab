# SPDX-License-Identifier: LGPL-2.1-or-later
import os
import pathlib
import subprocess

import pytest
from pages import recipe
from shell import typed

# None of these reaches a network or a device, so no pipeline that runs here can.
PLUGINS = """compositor coreelements deinterlace imagefreeze isomp4 jpeg libav matroska multifile
    pango playback png rawparse rtp typefindfunctions videoconvertscale videocrop videofilter
    videoparsersbad videorate videotestsrc vpx x264"""


def environment_with(plugins, tmp_path_factory):
    """One in which GStreamer has only those plugins, and no GPU."""
    folder = tmp_path_factory.mktemp("plugins")
    for name in plugins.split():
        library = pathlib.Path(os.environ["CUDAVISION_SYSTEM_PLUGINS"], f"libgst{name}.so")
        if library.exists():
            (folder / library.name).symlink_to(library)
    # The variables that end in _1_0 would take precedence.
    return {name: text for name, text in os.environ.items() if not name.endswith("_1_0")} | {
        "GST_PLUGIN_PATH": os.path.abspath(os.environ["GST_PLUGIN_PATH"]),
        "GST_PLUGIN_SYSTEM_PATH": str(folder),
        "GST_REGISTRY": str(tmp_path_factory.mktemp("registry") / "registry.bin"),
        "CUDA_VISIBLE_DEVICES": "",
        "LC_ALL": "C.UTF-8",
    }


@pytest.fixture(scope="session")
def rtsp_environment(tmp_path_factory):
    """For a test that starts its own server."""
    return environment_with(f"{PLUGINS} debugutilsbad rtpmanager rtsp udp", tmp_path_factory)


@pytest.fixture(scope="session")
def environment(tmp_path_factory):
    return environment_with(PLUGINS, tmp_path_factory)


@pytest.fixture(scope="session")
def gst(environment):
    """Runs a tool of GStreamer. Both outputs are in `stdout`."""

    def run(tool, *words, cwd=None, env=None):
        return subprocess.run(
            [f"gst-{tool}-1.0", *words],
            cwd=cwd,
            env=environment | (env or {}),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=120,
            check=False,
        )

    return run


@pytest.fixture
def play(gst, tmp_path):
    """Runs a pipeline in `tmp_path`. Returns its warnings, and fails unless it ended well."""

    def run(*words, env=None):
        process = gst("launch", *words, cwd=tmp_path, env=env)
        assert process.returncode == 0, process.stdout
        assert "CRITICAL" not in process.stdout, process.stdout
        lines = process.stdout.splitlines()
        return [line for line in lines if "WARN" in line and "No usable GPU" not in line]

    return run


@pytest.fixture
def follow(environment, gst, tmp_path):
    """Runs a recipe in `tmp_path`, and returns what it printed."""

    def run(title, stand_ins=None):
        if "x264enc" in recipe(title) and gst("inspect", "--exists", "x264enc").returncode != 0:
            pytest.skip("needs x264enc")
        command = typed(title, stand_ins or {})
        printed = subprocess.check_output(
            command, cwd=tmp_path, env=environment, text=True, timeout=120
        )
        assert printed.count("WARNING") == printed.count("Running on the CPU"), printed
        return printed

    return run
