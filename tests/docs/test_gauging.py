# SPDX-License-Identifier: LGPL-2.1-or-later
"""The recipes of gauging.md, as they are typed, on the parts that its pictures show."""

import json
import runpy

import numpy as np
import pytest
from pages import ROOT
from shell import require, rows_in

SCENES = runpy.run_path(str(ROOT / "docs" / "make_gauging_pictures.py"))


def nearest(rows, centre):
    distances = [abs(complex(float(row["cx"]), float(row["cy"])) - centre) for row in rows]
    return rows[np.argmin(distances)], min(distances)


def test_each_reject_is_printed_once(follow, tmp_path):
    require("ffmpeg", "jq")
    lengths = SCENES["write_pins"](tmp_path)
    printed = follow("Gauge parts, and send the rejects on", {"autovideosink": "fakesink"})
    bent, short = map(json.loads, printed.splitlines())
    assert bent["solidity"] < 0.85 < short["solidity"]
    assert {"bent": bent["length"], "short": short["length"]} == pytest.approx(lengths, abs=0.5)


def test_each_cell_has_a_row_with_its_counts(follow, tmp_path):
    centres = SCENES["write_cells"](tmp_path)
    follow("Count touching cells at 16 bits")
    rows = rows_in(tmp_path / "cells.csv")
    assert len(rows) == len(centres)
    assert all(nearest(rows, centre)[1] < 3 for centre in centres)
    assert all(940 < float(row["mean"]) < 1040 for row in rows)


def test_each_colour_has_its_file(follow, tmp_path):
    counts = SCENES["write_sweets"](tmp_path)
    follow("Sort by colour")
    for colour in ("red", "green"):
        assert len(rows_in(tmp_path / f"{colour}.csv")) == counts[colour] > 0


def test_each_bracket_has_its_pose(follow, tmp_path):
    poses = SCENES["write_brackets"](tmp_path)
    follow("Find parts at any angle")
    rows = rows_in(tmp_path / "poses.csv")
    assert len(rows) == len(poses)
    for centre, angle in poses:
        row, distance = nearest(rows, centre)
        assert distance < 0.2
        assert float(row["angle"]) == pytest.approx(angle, abs=0.2)
