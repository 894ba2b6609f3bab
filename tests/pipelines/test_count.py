# SPDX-License-Identifier: LGPL-2.1-or-later
"""cudacount against OpenCV's polygons, and on labelled footage."""

import json
import os
import pathlib
import subprocess
import sys

import cv2
import numpy as np
from launch import analyse_grey, for_pygobject, play, visible

HERE = pathlib.Path(__file__).resolve().parent


def test_zones_hold_what_opencv_finds_in_them(backend, tmp_path):
    random = np.random.default_rng(1)
    frame = np.zeros((120, 160), np.uint8)
    frame[::4, ::4] = 255
    # They overlap, cross themselves and leave the frame.
    zones = [random.uniform(-20, 180, (corners, 2)).astype("f4") for corners in (3, 4, 7, 12)]
    lines = (",".join(map(str, zone.ravel())) for zone in zones)
    (tmp_path / "zones.txt").write_text("\n".join(lines))
    path = analyse_grey(
        f"cudalabel backend={backend} ! cudacount backend={backend} name=count min-age=1"
        f" zones=@{tmp_path}/zones.txt",
        [frame],
        tmp_path,
        sink=f"cudaresults ! filesink location={tmp_path}/line.json",
    )
    table = np.genfromtxt(path, delimiter=",", names=True)
    inside = np.array(
        [[cv2.pointPolygonTest(z, (row["x"], row["y"]), False) > 0 for z in zones] for row in table]
    )
    assert len(table) == 1200
    assert inside.any(0).all()
    assert np.array_equal(table["zone"], np.where(inside.any(1), inside.argmax(1) + 1, 0))
    fields = json.loads((tmp_path / "line.json").read_text())["results"]["count"]
    assert fields["occupancy"] == inside.sum(0).tolist()


def test_json_has_the_lines_and_their_totals(backend):
    printed = play(
        "videotestsrc pattern=ball num-buffers=200 ! video/x-raw,format=GRAY8",
        f"! cudalabel backend={backend} name=ball ! cudacount backend={backend} name=count",
        "lines=100,0,100,240;0,500,9,500 ! cudaresults ! fdsink sync=false",
        options=["-q"],
    )
    fields = json.loads(printed.splitlines()[-1])["results"]["count"]
    assert fields["source"] == "ball"
    assert fields["lines"] == [[100, 0, 100, 240], [0, 500, 9, 500]]
    assert fields["totals"] == [{"positive": 1, "negative": 1}, {"positive": 0, "negative": 0}]


def measured(table, folder, env):
    """The figures in each row of a table of count_accuracy.py."""
    # scripts/gpu-kit puts it beside the tests.
    places = (place / "count_accuracy.py" for place in (HERE, HERE.parents[1] / "benchmarks"))
    command = [sys.executable, "-B", next(filter(os.path.exists, places)), folder, table]
    printed = subprocess.check_output(command, env={**os.environ, **env}, text=True, timeout=600)
    rows = (line.strip("| ").split(" | ") for line in printed.strip().splitlines()[2:])
    return {name: [float(cell) for cell in cells] for name, *cells in rows}


def test_the_traffic_recipe_counts_a_highway(backend, data):
    rows = measured("highway", data("traffic/highway.avi").parents[1], visible(backend))
    assert list(rows) == ["As it is", "Shaken by 2 px", "Every second frame"]
    for figures in rows.values():
        # By cudacount, and by cudalabel.
        assert min(figures[::2]) >= 25, rows
        assert max(figures[1::2]) <= 1, rows


def test_follows_people_as_well_as_sort(backend, data):
    folder = data("traffic/campus-truth.txt").parents[1]
    mota, idf1 = measured("campus", folder, visible(backend) | for_pygobject())["As it is"]
    assert mota >= 0.627
    assert idf1 >= 0.665
