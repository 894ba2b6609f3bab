# SPDX-License-Identifier: LGPL-2.1-or-later
"""A writer that is killed, and results as a stream."""

import json
import subprocess
import time

import pytest
from launch import play

SPECKS = "videotestsrc pattern=snow {} ! video/x-raw,format=GRAY8,width=640,height=480"


@pytest.mark.parametrize("ending", ["csv", "jsonl"])
def test_no_whole_row_is_lost_or_doubled_by_a_kill(backend, ending, tmp_path):
    path = tmp_path / f"specks.{ending}"
    chain = f"! cudalabel backend={backend} threshold=220 append=true location={{}} ! fakesink"
    play(SPECKS.format("num-buffers=2"), chain.format(f'"{path}"'))
    clean = path.read_bytes()
    new_rows = clean.split(b"\n", 1)[1] if ending == "csv" else clean
    for _ in range(3):
        before = path.read_bytes()
        words = f"gst-launch-1.0 -q {SPECKS.format('')} {chain}".split()
        with subprocess.Popen([word.replace("{}", str(path)) for word in words]) as writer:
            while path.stat().st_size < len(before) + 2 * len(clean) and writer.poll() is None:
                time.sleep(0.0005)
            writer.kill()
        left = path.read_bytes()
        assert left.startswith(before + new_rows)
        play(SPECKS.format("num-buffers=2"), chain.format(f'"{path}"'))
        whole = left + b"\n" if left.endswith(b"]}") else left[: left.rindex(b"\n") + 1]
        assert path.read_bytes() == whole + new_rows


def test_the_stream_has_the_rows_of_every_analyser_s_file(backend, tmp_path):
    names = {"cudasusan": 'a "quoted" \\ nàme\t', "cudalabel": "twin", "cudahistogram": "bins"}
    words = SPECKS.format("num-buffers=3").split()
    for factory, name in names.items():
        typed = name.replace("\\", "\\\\").replace('"', '\\"')
        words += ["!", factory, f"backend={backend}", f'name="{typed}"']
        words += [f"location={tmp_path}/{factory}.jsonl"]
    command = ["gst-launch-1.0", "-q", *words, "!", "cudaresults", "!", "fdsink"]
    lines = subprocess.check_output(command, timeout=120).splitlines()
    assert len(lines) == 3
    for factory, name in names.items():
        rows = (tmp_path / f"{factory}.jsonl").read_text().splitlines()
        for line, row in zip(map(json.loads, lines), map(json.loads, rows), strict=True):
            table = line["results"][name]
            assert (line["frame"], line["time"]) == (row["frame"], row["time"])
            assert table["factory"] == factory
            assert table["items"] == row["items"] != []
