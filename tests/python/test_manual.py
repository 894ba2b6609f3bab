# SPDX-License-Identifier: LGPL-2.1-or-later
"""The examples of docs/python.md, and the Kubernetes manifest."""

import contextlib
import json
import os
import pathlib
import re
import shutil
import socket
import subprocess
import sys

import numpy as np
import pytest
from inputs import noise, wait_until
from PIL import Image

ROOT = pathlib.Path(__file__).resolve().parents[2]
MANIFEST = ROOT / "examples/cameras.yaml"


def examples(language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)


@pytest.mark.filterwarnings("ignore:.*No usable GPU")
def test_the_first_example(clip, tmp_path, monkeypatch):
    shutil.copy(clip, tmp_path / "belt.mp4")
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(examples("python")[0], names)
    assert list(names["parts"]["frame"]) == list(range(names["frame"].index + 1))


def test_the_commands(clip, tmp_path):
    for folder in ("monday", "tuesday", "photos"):
        (tmp_path / folder).mkdir()
        shutil.copy(clip, tmp_path / folder / "clip.mp4")
    for n in range(2):
        Image.fromarray(np.roll(noise(80, 80), n)).save(tmp_path / f"photos/{n}.tif")
    script = "".join(['cudavision() { "$0" -m cudavision "$@"; }\n', *examples("sh")])
    subprocess.run(["sh", "-ec", script, sys.executable], cwd=tmp_path, check=True, timeout=120)
    assert (tmp_path / "counts/monday-clip.mp4.csv").exists()
    assert (tmp_path / "paraview/photos.pvd").read_text().count("<DataSet") == 2


def objects():
    return list(pytest.importorskip("yaml").safe_load_all(MANIFEST.read_text()))


def test_the_manifest_fits_the_schema():
    schemas = pytest.importorskip("kubernetes_validate")
    for one in objects():
        schemas.validate(one, "1.34", strict=True)
    with pytest.raises(schemas.ValidationError):
        schemas.validate(objects()[1] | {"specs": {}}, "1.34", strict=True)


@contextlib.contextmanager
def running(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def test_a_pod_counts_until_its_camera_is_gone(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = probe.getsockname()
    (tmp_path / "camera-0").write_text(f"rtsp://127.0.0.1:{address[1]}/stream\n")
    [container] = objects()[1]["spec"]["template"]["spec"]["containers"]
    script = container["args"][0].replace("=cuda", "=cpu").replace("/cameras/", f"{tmp_path}/")

    def is_listening():
        with socket.socket() as client:
            return client.connect_ex(address) == 0

    with running([sys.executable, ROOT / "tests/docs/rtsp_camera.py", str(address[1])]) as camera:
        wait_until(is_listening)
        command = ["timeout", "60", *container["command"], script]
        with running(command, env=os.environ | {"POD": "camera-0"}, stdout=subprocess.PIPE) as pod:
            line = json.loads(pod.stdout.readline())
            camera.kill()
            pod.communicate()
    assert [abs(row["crossed"]) for row in line["results"]["camera-0"]["items"]] == [1]
    assert pod.returncode in (0, 1)
