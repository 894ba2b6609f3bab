# SPDX-License-Identifier: LGPL-2.1-or-later
"""cudatracker on clips of the OTB benchmark, whose boxes Wu, Lim and Yang labelled."""

import numpy as np
import pytest
from launch import play

CLIPS = ["david", "car4", "crossing", "jogging"]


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


def mean_overlap(data, settings, folder):
    return np.mean([follow(data, clip, settings, folder)[1].mean() for clip in CLIPS])


def test_overlaps_as_its_page_states(backend, data, tmp_path):
    """docs/elements/cudatracker.md gives 0.83, rounded."""
    assert mean_overlap(data, f"backend={backend}", tmp_path) >= 0.825


@pytest.mark.parametrize("setting", ["min-score=0.32", "min-score=0.48"])
def test_bears_a_change_of_its_most_sensitive_default(setting, data, tmp_path):
    assert mean_overlap(data, f"backend=cpu {setting}", tmp_path) > 0.65


def test_finds_the_runner_again_after_the_post(backend, data, tmp_path):
    table, overlap = follow(data, "jogging", f"backend={backend}", tmp_path)
    assert not table["found"][70:76].any()
    assert table["found"][85:].all()
    assert overlap[85:].min() > 0.5
    assert np.array_equal(table["found"] == 1, table["score"] >= 0.4)


@pytest.mark.usefixtures("gpu")
def test_back_ends_agree_over_a_whole_clip(data, tmp_path):
    on_cpu, _ = follow(data, "david", "backend=cpu", tmp_path)
    on_gpu, _ = follow(data, "david", "backend=cuda", tmp_path)
    assert np.array_equal(on_cpu, on_gpu)
