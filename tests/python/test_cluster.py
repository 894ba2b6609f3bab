# SPDX-License-Identifier: LGPL-2.1-or-later
"""`cudavision run --ray`."""

import importlib.util
import json
import os
import pathlib
import secrets
import subprocess
import sys
import tempfile

import pytest
from inputs import COMMAND, LABEL, command, results_in, write_clip

# Nothing in them reaches a network, and every process in them ends with the first.
NAMESPACES = ["unshare", "--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child"]


@pytest.fixture(autouse=True)
def isolated_ray():
    # Ray is imported only inside the namespaces.
    if importlib.util.find_spec("ray") is None:
        pytest.skip("needs ray")
    if subprocess.run([*NAMESPACES, "true"], check=False).returncode != 0:
        pytest.skip("needs to make namespaces")


def test_a_cluster_that_is_not_there_is_reported_at_once(clip, tmp_path):
    words = ["run", clip, "--chain", LABEL, "--out", tmp_path, "--ray", "127.0.0.1:6379"]
    process = subprocess.run([*NAMESPACES, *COMMAND, *words], capture_output=True, timeout=60)
    assert process.returncode == 2
    assert b"cluster at 127.0.0.1:6379 was not reached" in process.stderr


def test_two_nodes_equal_one_machine_though_a_worker_dies(tmp_path):
    sources = [write_clip(tmp_path / f"{n}/clip.avi", frames=30 + n) for n in range(10)]
    (tmp_path / "bad.avi").write_bytes(bytes(range(256)))
    (tmp_path / "region.txt").write_text("0,0,150,0,150,110,0,110")
    chain = f"identity sleep-time=30000 ! {LABEL} region=@region.txt"
    words = ["run", *sources, "bad.avi", "--chain", chain]
    assert command(*words, "--out", "here", "--jobs", 11, cwd=tmp_path).returncode == 1

    settings = {
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": secrets.token_hex(),
    }
    # Short, since Ray's sockets lie in it.
    with tempfile.TemporaryDirectory() as scratch:
        script = pathlib.Path(__file__).with_name("two_nodes.py")
        process = subprocess.run(
            [*NAMESPACES, sys.executable, script, *COMMAND, *words, "--out=there", "--jobs=2"],
            cwd=tmp_path,
            env=os.environ | settings | {"TMPDIR": scratch},
            capture_output=True,
            text=True,
            timeout=300,
        )
    assert "10 done, 0 done before, 1 failed" in process.stderr, process.stdout + process.stderr
    assert "bad.avi: error: " in process.stderr
    assert results_in(tmp_path / "there") == results_in(tmp_path / "here")

    report = json.loads(process.stdout)
    workers, nodes, attempts = map(set, zip(*report["writers"], strict=True))
    assert (report["status"], len(nodes)) == (1, 2)
    assert len(attempts) == len(sources) + 1
    # Up to two for each GPU, and the one that took the place of the dead.
    assert 3 < len(workers) <= 5
