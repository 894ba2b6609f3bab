# SPDX-License-Identifier: LGPL-2.1-or-later
"""cudatracker on clips of OTB, labelled by Wu, Lim and Yang, and TinyTLP, by Moudgil and Gandhi."""

import numpy as np
import pytest
from launch import play

STEADY = ["david", "car4", "crossing", "jogging"]
LIVELY = ["basketball", "dragonbaby", "mohini"]


def follow(data, clip, settings, folder):
    """Returns the tracker's table, and each row's overlap with the labelled box."""
    truth = np.loadtxt(data(f"boxes/{clip}.txt").read_text().replace(",", " ").splitlines())
    truth[:, :2] -= 1
    play(
        f'filesrc location="{data(f"boxes/{clip}.webm")}" ! matroskademux ! vp8dec',
        f"! cudatracker boxes={','.join(map(str, truth[0]))} {settings}",
        f'location="{folder}/out.csv" ! fakesink',
    )
    table = np.genfromtxt(folder / "out.csv", delimiter=",", names=True)
    boxes = np.column_stack([table[name] for name in ["x", "y", "width", "height"]])
    low = np.maximum(boxes[:, :2], truth[:, :2])
    high = np.minimum(boxes[:, :2] + boxes[:, 2:], truth[:, :2] + truth[:, 2:])
    shared = (high - low).clip(0).prod(axis=1)
    return table, shared / (boxes[:, 2:].prod(axis=1) + truth[:, 2:].prod(axis=1) - shared)


@pytest.mark.parametrize(
    ("method", "clips", "least"),
    [("dcf", STEADY, 0.78), ("dcf", LIVELY, 0.58), ("zncc", STEADY, 0.825)],
    ids=["dcf-steady", "dcf-lively", "zncc-steady"],
)
def test_overlaps_the_labelled_boxes(method, clips, least, backend, data, tmp_path):
    runs = [follow(data, clip, f"method={method} backend={backend}", tmp_path) for clip in clips]
    assert np.mean([overlap.mean() for _, overlap in runs]) >= least
    assert np.mean([np.mean((overlap < 0.1) & (t["found"] == 1)) for t, overlap in runs]) < 0.02


def test_is_on_the_dancer_or_lost(backend, data, tmp_path):
    table, overlap = follow(data, "mohini", f"backend={backend}", tmp_path)
    assert overlap[table["found"] == 1].min() > 0.3


@pytest.mark.parametrize("method", ["dcf", "zncc"])
def test_finds_the_runner_again_after_the_post(method, backend, data, tmp_path):
    table, overlap = follow(data, "jogging", f"method={method} backend={backend}", tmp_path)
    assert not table["found"][70:76].any()
    assert table["found"][85:].all()
    assert overlap[85:].min() > 0.5
    assert np.array_equal(table["found"] == 1, table["score"] >= 0.4)


@pytest.mark.usefixtures("gpu")
@pytest.mark.parametrize(("method", "clip"), [("dcf", "dragonbaby"), ("zncc", "david")])
def test_back_ends_agree_over_a_whole_clip(method, clip, data, tmp_path):
    on_cpu, _ = follow(data, clip, f"method={method} backend=cpu", tmp_path)
    on_gpu, _ = follow(data, clip, f"method={method} backend=cuda", tmp_path)
    assert np.array_equal(on_cpu, on_gpu)
