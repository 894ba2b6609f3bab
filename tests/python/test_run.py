# SPDX-License-Identifier: LGPL-2.1-or-later
"""`cudavision run` on one machine."""

import json
import os
import shutil
import signal
import subprocess

import pytest
from inputs import COMMAND, LABEL, command, csv_of, results_in, squares, wait_until, write_clip
from PIL import Image


def test_each_source_has_its_result_and_a_bad_one_loses_nothing(backend, clip, tmp_path):
    chain = f"cudalabel backend={backend} threshold=128"
    clips = [write_clip(tmp_path / name / "clip.avi", name) for name in ("wavy", "sweep")]
    (tmp_path / "bad.mp4").write_bytes(bytes(range(256)))
    (tmp_path / "photos").mkdir()
    for n, picture in enumerate(squares(2)):
        Image.fromarray(picture).save(tmp_path / "photos" / f"{n * 20}.png")
    sources = ["bad.mp4", "absent.mp4", *clips, "./wavy/clip.avi", "photos/", clip.as_uri()]
    words = ["run", *sources, "--chain", chain, "--out", "out/new", "--rate", 2]

    process = command(*words, cwd=tmp_path)
    assert process.returncode == 1
    for expected in (
        "bad.mp4: error: ",
        "absent.mp4: error: ",
        "6/6",
        "4 done, 0 done before, 2 f",
    ):
        assert expected in process.stderr
    out = tmp_path / "out/new"
    results = results_in(out)
    assert results.pop("photos.csv").splitlines()[2].startswith("1,0.5,1,1,2,2,2,4,")
    names = {
        "wavy-clip.avi.csv": clips[0],
        "sweep-clip.avi.csv": clips[1],
        f"{clip.stem}.csv": clip,
    }
    assert results == {n: csv_of(one, chain, tmp_path).read_text() for n, one in names.items()}

    # Only what is missing.
    shutil.copy(clip, tmp_path / "bad.mp4")
    shutil.copy(clip, tmp_path / "absent.mp4")
    (out / "photos.csv").unlink()
    (out / "wavy-clip.avi.csv").write_text("kept")
    process = command(*words, cwd=tmp_path)
    assert process.returncode == 0
    assert "3 done, 3 done before, 0 failed" in process.stderr
    assert len(results_in(out)) == 6
    assert results_in(out)["wavy-clip.avi.csv"] == "kept"


def test_a_later_source_of_the_same_name_is_not_taken_for_done(tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    (out / "sweep-clip.avi.csv").write_text("somebody's own")
    clips = [write_clip(tmp_path / name / "clip.avi", name) for name in ("wavy", "sweep")]
    for clip in clips:
        assert command("run", clip, "--chain", LABEL, "--out", out).returncode == 0
    names = json.loads((out / ".cudavision.json").read_text())["results"]
    assert names == {str(clips[0]): "clip.csv", str(clips[1]): "sweep-clip.avi-2.csv"}
    assert len(set(results_in(out).values())) == 3

    process = command("run", *clips, "--chain", f"{LABEL} min-area=9", "--out", out)
    assert process.returncode == 2
    assert "Choose another --out" in process.stderr


@pytest.mark.parametrize(("ending", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_run_that_is_stopped_leaves_only_whole_results(ending, status, clip, tmp_path):
    short, out = write_clip(tmp_path / "short.avi", frames=1), tmp_path / "out"
    slow = write_clip(tmp_path / "slow.avi", frames=3000)
    words = ["run", short, slow, "--chain", f"identity sleep-time=20000 ! {LABEL}", "--out", out]
    with subprocess.Popen([*COMMAND, *words]) as process:
        try:
            wait_until(lambda: any(p.stat().st_size > 200 for p in out.glob(".*/*slow.csv")))
            assert "Another run" in command(*words).stderr
        finally:
            process.send_signal(ending)
    assert process.returncode == status
    assert list(results_in(out)) == ["short.csv"]

    shutil.copy(clip, slow)
    assert "1 done, 1 done before" in command(*words).stderr
    assert (out / "slow.csv").read_text() == csv_of(clip, LABEL, tmp_path).read_text()
    assert not any(path.is_dir() for path in out.iterdir())


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--chain", "cudalable"], 'no element "cudalable"'),
        (["--chain", "cudalabel min-area=-5"], "out of range for property 'min-area'"),
        (["--chain", "cudabilateral"], "no analyser"),
        (["--chain", "cudalabel location=a.csv"], "Every source would write to a.csv"),
        (["--chain", f"cudamedian backend=cpu size=4 ! {LABEL}"], "must be odd"),
        (["--chain", f"{LABEL} region=@absent.txt"], "absent.txt"),
        (["--chain", LABEL, "--out", "\udce9"], "not UTF-8"),
        (["--chain", LABEL, "--rate", "1/0"], "must be from"),
        (["--chain", LABEL, "--jobs", "0"], "from 1 to 1000"),
    ],
)
def test_a_mistake_is_refused_before_any_work(words, message, clip, tmp_path):
    process = command("run", clip, "--out", "out", *words, cwd=tmp_path)
    assert (process.returncode, process.stderr.count(message)) == (2, 1)
    assert not any(tmp_path.iterdir())


def test_a_second_run_notices_files_that_have_changed(clip, tmp_path):
    write_clip(tmp_path / "growing.avi", frames=1)
    (tmp_path / "zone.txt").write_text("0,0,50,0,50,50")
    words = ["run", "growing.avi", "--chain", f"{LABEL} region=@zone.txt", "--out", "out"]
    assert "warning" not in command(*words, cwd=tmp_path).stderr
    shutil.copy(clip, tmp_path / "growing.avi")
    assert "growing.avi: warning: Its size has changed" in command(*words, cwd=tmp_path).stderr

    (tmp_path / "zone.txt").write_text("0,0,90,0,90,90")
    process = command(*words, cwd=tmp_path)
    assert process.returncode == 2
    assert "zone.txt" in process.stderr


def test_a_folder_whose_record_has_no_sizes_or_digests_is_continued(clip, tmp_path):
    (tmp_path / "zone.txt").write_text("0,0,50,0,50,50")
    chain = f"{LABEL} region=@zone.txt name='parts'"
    (tmp_path / "out").mkdir()
    (tmp_path / "out/old.csv").write_text("frame,time\n")
    record = {"settings": {"chain": chain, "rate": 30}, "results": {str(clip): "old.csv"}}
    (tmp_path / "out/.cudavision.json").write_text(json.dumps(record))
    process = command("run", clip, "--chain", chain, "--out", "out", cwd=tmp_path)
    assert "0 done, 1 done before, 0 failed" in process.stderr


def test_odd_names_and_values(clip, tmp_path):
    shutil.copy(clip, tmp_path / "what?.avi")
    Image.fromarray(squares(1)[0]).save(tmp_path / "a.png")
    sources = ["what?.avi", "a.png", "", "nonsense://[a", "n" * 300]
    words = ["run", *sources, "--chain=cudalabel", "--out=~/out", "--rate=30000/1001"]
    process = command(*words, cwd=tmp_path, env=os.environ | {"HOME": str(tmp_path)})
    assert "2 done, 0 done before, 3 failed" in process.stderr
    assert process.stderr.count("No usable GPU") <= 1
    assert set(results_in(tmp_path / "out")) == {"what?.csv", "a.csv"}
