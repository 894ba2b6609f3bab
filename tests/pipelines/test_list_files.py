# SPDX-License-Identifier: LGPL-2.1-or-later
"""@FILE in place of a list, as spreadsheets and editors save it."""

import json

import numpy as np
import pytest
from launch import flat_output, launch, play

SOURCE = "videotestsrc num-buffers=1 pattern=snow ! video/x-raw,format=GRAY8"
POINTS = [(100.5, 60), (200, 120.25)]


def with_list(content, folder):
    path = folder / "la liste.txt"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return f'"@{path}"'


def rows_of(element, folder):
    play(f'{SOURCE} ! {element} backend=cpu location="{folder}/out.jsonl" ! fakesink')
    return json.loads((folder / "out.jsonl").read_text())["items"]


@pytest.mark.parametrize(
    "content",
    [
        "100.5,60\n200,120.25",
        "\ufeffx,y\r\n100.5,60\r\n\r\n200,120.25\r\n,\r\n",
        "100.5\t60\r200\t120.25\r",
        "  100.5   60\n200, 120.25;\n",
        "# x y\n1.005e+02 6.0e+01\n2e2 120.25  # the neck\n",
        'Specimen 4\n\n"X (px)";"Y (px)";\n"100.5";"60";\n200;120.25;\n',
        "sep=;\nx;y\n100,5;60\n200;120,25\n",
        "x;y\n100,5;60,0\n200,0;120,25\n",
        '"100,5",60\n200,"120,25"\n',
        "Y (px) X (px)\n60 100.5\n120.25 200\n",
        "row,column\n60,100.5\n120.25,200\n",
        ",name,x,y,note\n0,left grip,100.5,60,\n1,neck,200,120.25,thin\n",
        "across\tdown\n100.5\t60\n200\t120.25\n",
    ],
)
def test_reads_points(content, tmp_path):
    rows = rows_of(f"cudanormxcorr points={with_list(content, tmp_path)}", tmp_path)
    assert [(row["x"], row["y"]) for row in rows] == POINTS


def test_reads_more_points_than_a_command_line_takes(tmp_path):
    points = np.random.default_rng(1).uniform(20, 220, (10_000, 2))
    np.savetxt(tmp_path / "points.txt", points)
    element = f'cudanormxcorr subset=9 search-radius=1 points="@{tmp_path}/points.txt"'
    assert [[row["x"], row["y"]] for row in rows_of(element, tmp_path)] == points.tolist()


def test_reads_boxes_and_a_roi_and_a_line(tmp_path):
    boxes = with_list("Height,Width,Left,Top\n30,40,10,20\n", tmp_path)
    [row] = rows_of(f"cudatracker boxes={boxes}", tmp_path)
    assert [row[name] for name in ("x", "y", "width", "height")] == [10, 20, 40, 30]
    [row] = rows_of(f"cudalabel threshold=0 min-area=99 roi={boxes}", tmp_path)
    assert [row[name] for name in ("x", "y", "width", "height")] == [10, 20, 40, 30]
    line = with_list("x1 y1 x2 y2\n1 2 3 4\n", tmp_path)
    printed = play(f"{SOURCE} ! cudalabel backend=cpu count-line={line} ! cudaresults ! fdsink")
    assert '"count-line":[1.0,2.0,3.0,4.0],"crossings":0' in printed


@pytest.mark.parametrize(
    "content",
    [
        "110\n010\n000\n",
        "110,010,000",
        "a;b;c\r\n1;1;0\r\n0;1;0\r\n0;0;0",
        "1.0 1.0 0.0\n0 1 0\n0 0 0",
    ],
)
def test_reads_a_mask(content, tmp_path):
    pixels = np.random.default_rng(2).integers(0, 256, (16, 16), np.uint8)
    typed, read = (
        flat_output(f"cudamorphology backend=cpu mask={mask}", pixels, "gray8", tmp_path)
        for mask in ("110,010,000", with_list(content, tmp_path))
    )
    assert np.array_equal(typed, read)


def test_reads_conditions(tmp_path):
    where = with_list('\ufeffRule\r\n"area >= 3"\r\n\r\narea < 5\r\n', tmp_path)
    chain = f"cudalabel backend=cpu threshold=200 name=specks ! cudaresults where={where}"
    line = play(f"{SOURCE} ! {chain} ! fdsink", options=["-q"])
    assert {row["area"] for row in json.loads(line)["results"]["specks"]["items"]} == {3, 4}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("100,5;100,5\n", "decimal comma"),
        ("100,5,100,5\n", "decimal comma"),
        ("x,y\n100,5,100,5\n", "decimal comma"),
        ("1,234;5\n", "decimal comma"),
        ("1,5;2.5\n", "decimal comma"),
        ("1;2\n3,5;\n", "line 2"),
        ("1,2\n\n3,4o\n", 'line 3, "3,4o", has a cell that is not a number'),
        ("1O,2O\n3,4\n", "line 1"),
        ("nan,nan\n3,4\n", "line 1"),
        ("1,2\nTotal,2\n", "line 2"),
        ("x,y\n1,2\n#DIV/0!,4\n", "line 3"),
        ("x,y\n#N/A,#N/A\n1,2\n", "line 2"),
        ("x,y\n", "holds no item"),
        ("1,2\n".encode("utf-16"), "not UTF-8"),
        pytest.param("1,2\n" * 1_100_000, "more than 1048576 items", id="long"),
    ],
)
def test_names_the_line_that_it_cannot_read(content, cause, tmp_path):
    process = launch(f"{SOURCE} ! cudanormxcorr points={with_list(content, tmp_path)} ! fakesink")
    assert process.returncode != 0
    assert cause in process.stdout
    assert "la liste.txt" in process.stdout


def test_refuses_corners_a_huge_file_and_none(tmp_path):
    def printed(value):
        return launch(f"{SOURCE} ! cudatracker boxes={value} ! fakesink").stdout

    value = with_list("xmin,ymin,xmax,ymax\n10,20,50,60\n", tmp_path)
    assert "names two corners" in printed(value)
    with (tmp_path / "la liste.txt").open("r+b") as file:
        file.truncate((64 << 20) + 1)
    assert "larger than 64 MiB" in printed(value)
    assert "No such file" in printed("@absent.txt")
