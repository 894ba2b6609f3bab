# SPDX-License-Identifier: LGPL-2.1-or-later
"""The chains that count objects, from the decoder to the file."""

import csv
import json
import os
import subprocess

import pytest
from launch import play

PARTS = "cudathreshold method=otsu {0} ! cudamorphology operation=open size=5 {0} ! cudalabel {0}"
CARS = (
    "cudabackground {0} ! cudamorphology operation=close shape=disc size=15 {0} ! cudalabel {0}"
    " min-area=10000 max-area=100000 count-line=0,216,768,216"
)
BALL = "videotestsrc pattern=ball num-buffers=30 ! video/x-raw,format=I420"


def read_csv(path):
    with path.open() as file:
        return [{name: float(cell) for name, cell in row.items()} for row in csv.DictReader(file)]


def test_csv_and_json_lines_agree_and_ignore_the_locale(backend, tmp_path):
    command = ["localedef", "-i", "de_DE", "-f", "UTF-8", tmp_path / "de_DE.UTF-8"]
    plain = {**os.environ, "LD_PRELOAD": ""}
    if subprocess.run(command, env=plain, capture_output=True, check=False).returncode != 0:
        pytest.skip("needs the sources of the de_DE locale")
    german = {"LOCPATH": str(tmp_path), "LC_ALL": "de_DE.UTF-8"}
    assert subprocess.check_output(["locale", "decimal_point"], env=plain | german) == b",\n"

    for name, env in (("c", {}), ("de", german)):
        label = f"cudalabel backend={backend} count-line=160.5,0,160.5,240 location={tmp_path}/"
        play(f"{BALL} ! {label}{name}.csv ! {label}{name}.jsonl ! fakesink", env=env)
    for kind in ("csv", "jsonl"):
        assert (tmp_path / f"c.{kind}").read_bytes() == (tmp_path / f"de.{kind}").read_bytes()

    frames = [json.loads(line) for line in (tmp_path / "de.jsonl").read_text().splitlines()]
    assert [frame["frame"] for frame in frames] == list(range(30))
    assert read_csv(tmp_path / "de.csv") == [
        {"frame": frame["frame"], "time": frame["time"], **frame["items"][0]} for frame in frames
    ]


def count(clip, chain, backend, folder):
    path = folder / f"{backend}.csv"
    option = f"backend={backend}"
    printed = play(
        f'filesrc location="{clip}" ! decodebin ! {chain.format(option)} location={path}',
        f"! cudadraw {option} ! fakesink",
        env={"GST_DEBUG": "cudavisionmemory:6"},
    )
    assert " download " not in printed
    return read_csv(path)


def test_counts_the_one_bolt_on_a_conveyor(backend, data, tmp_path):
    # With no bolt in view, Otsu splits the belt itself: the area limits drop its parts.
    chain = PARTS + " min-area=2000 max-area=10000 count-line=240,0,240,270"
    rows = count(data("video/conveyor-bolts.mp4"), chain, backend, tmp_path)
    assert {row["track_id"] for row in rows} == {1}
    assert [row["crossed"] for row in rows if row["crossed"]] == [1]


def test_counts_the_four_cars_on_a_road(backend, data, tmp_path):
    rows = count(data("video/car-detection.mp4"), CARS, backend, tmp_path)
    assert [row["crossed"] for row in rows if row["crossed"]] == [1, -1, 1, -1]
