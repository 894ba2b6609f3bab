# SPDX-License-Identifier: LGPL-2.1-or-later
"""What the page on every element promises of lists and levels."""

import os
import subprocess

import pytest

SOURCE = "videotestsrc num-buffers=2 pattern=circular ! video/x-raw,width=96,height=64,format="
TYPED = [
    ("cudanormxcorr points", "30.5,30;60,32", [" 30.5, 30 ;\n+60 ,\n32; ", "30.5,30\r\n60,32\r\n"]),
    ("cudatracker boxes", "9.5,9,20,20;40,9,30,30", ["9.5, 9, 20, 20\n\n40, 9, 30, 30;\n"]),
    ("cudalabel roi", "8,8,40,30", ["\t8, 8, 40.0, 30,\n"]),
    ("cudalabel count-line", "40.5,0,40.5,64", [" 40.5, 0,\n40.5, 64;"]),
    (
        "cudamorphology mask",
        "010,111/100,001",
        ["0 1 0\n1 1 1\n/\n1 0 0\n0 0 1\n", "01\n0,111,/100,001/"],
    ),
]


@pytest.fixture(scope="module")
def german(tmp_path_factory):
    folder = tmp_path_factory.mktemp("locale")
    plain = {**os.environ, "LD_PRELOAD": ""}
    command = ["localedef", "-i", "de_DE", "-f", "ISO-8859-1", folder / "de_DE"]
    if subprocess.run(command, env=plain, capture_output=True, check=False).returncode != 0:
        pytest.skip("needs the sources of the de_DE locale")
    locale = {"LOCPATH": str(folder), "LC_ALL": "de_DE", "LANGUAGE": "C"}
    assert subprocess.check_output(["locale", "decimal_point"], env=plain | locale) == b",\n"
    return locale


@pytest.mark.parametrize(("setting", "clean", "typed"), TYPED, ids=[row[0] for row in TYPED])
def test_a_list_as_people_type_it_works_like_a_clean_one(
    setting, clean, typed, german, play, tmp_path
):
    element, name = setting.split()

    def picture(text, env=None):
        rest = "! cudadraw ! filesink location=out.raw"
        words = [*f"{SOURCE}GRAY8 ! {element}".split(), f'{name}="{text}"', *rest.split()]
        warnings = play(*words, env=env)
        # An empty list may earn one.
        assert warnings == [] or not text
        return (tmp_path / "out.raw").read_bytes()

    expected = picture(clean)
    assert expected != picture("")
    for text in typed:
        assert picture(text, german) == expected


@pytest.mark.parametrize("text", ["+-1,2", "1,2 3,4", "1,5,2,5", "1,2;;3,4", "0x10,2"])
def test_a_doubtful_list_is_refused(gst, text):
    printed = gst("launch", "cudanormxcorr", f'points="{text}"').stdout
    assert 'points must have the form "x,y;x,y;..."' in printed


@pytest.mark.parametrize(
    "setting",
    [
        "cudahistogram max=8200 min",
        "cudalabel threshold",
        "cudathreshold threshold",
        "cudathreshold threshold-max",
        "cudapad fill",
        "cudawarp fill",
    ],
)
def test_raw_counts_without_level_bits_get_one_warning(play, setting):
    def warnings(value):
        return play(*f"{SOURCE}GRAY16_LE ! {setting}={value} ! fakesink".split())

    (warning,) = warnings("7900")
    name = setting.split()[-1]
    assert f"{name} (7900) is above 255, the largest level with level-bits=8" in warning
    assert warnings("7900 level-bits=16") == warnings("255") == []
