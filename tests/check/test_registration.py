# SPDX-License-Identifier: LGPL-2.1-or-later
"""No test of this folder is left out of `meson test`."""

import os
import pathlib
import re
import subprocess

FOLDER = pathlib.Path(__file__).resolve().parent


def meson_suites(kind):
    return set(os.environ[f"CUDAVISION_{kind}_SUITES"].split())


def test_meson_runs_every_suite_as_it_asks():
    listing = subprocess.check_output([os.environ["CUDAVISION_TESTS"], "list"], text=True)
    suites = {name: traits for name, *traits in map(str.split, listing.splitlines())}
    assert {name for name in suites if "cuda-only" not in suites[name]} == meson_suites("CPU")
    assert suites.keys() <= meson_suites("CUDA")
    alone = {name for name in suites if "alone" in suites[name]}
    assert alone == meson_suites("ALONE") & suites.keys()


def test_meson_knows_every_source_file():
    listed = {
        build.parent / name
        for build in FOLDER.rglob("meson.build")
        for name in re.findall(r"'(\S+\.cpp)'", build.read_text())
    }
    assert listed == set(FOLDER.rglob("*.cpp"))
