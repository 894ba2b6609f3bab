# SPDX-License-Identifier: LGPL-2.1-or-later
"""The element reference says what gst-inspect-1.0 says."""

import re

import pytest
from element_cases import by_factory
from pages import ROOT, quoted, reference, table

ELEMENTS = sorted(path.stem for path in ROOT.glob("docs/elements/cuda*.md"))
INHERITED = {"name", "parent", "qos"}
# The largest int, float, double and guint64, as gst-inspect-1.0 prints them.
UNBOUNDED = {2**31 - 1, 3.402823e38, 1.797693e308, float(2**64 - 1)}
FOR_ALL_COLUMNS = by_factory("ALL_COLUMNS")


def inspected(printed):
    """For each property, its default and what it allows: a set of names, two ends or None."""
    section = re.search(r"Element Properties:\n(.*?)(?:^\S|\Z)", printed, re.DOTALL | re.MULTILINE)
    _, *parts = re.split(r"^  ([\w-]+) *: .*\n", section[1], flags=re.MULTILINE)
    found = {}
    for name, text in zip(parts[::2], parts[1::2], strict=True):
        if name in INHERITED:
            continue
        if enum := re.search(r'(?:Enum|Flags) "\w+" Default: \w+, "(.*)"', text):
            found[name] = enum[1], set(re.findall(r"\(\w+\): (\S+)", text))
        elif number := re.search(r"Range: *(\S+) - *(\S+) Default: *(\S+)", text):
            low, high, default = map(float, number.groups())
            found[name] = default, (low, None if high in UNBOUNDED else high)
        else:
            found[name] = re.search(r"Default: (\S+)", text)[1].replace("null", "none"), None
    return found


def documented(page):
    """The same from a page's table. A row may name several properties, each with its default."""
    found = {}
    for names, defaults, allowed, _ in table(reference(page), "Property"):
        for name, default in zip(quoted(names), defaults.split(", "), strict=True):
            assert name not in found, f"{name} is listed twice"
            if not allowed or allowed.startswith('`"'):
                found[name] = default, None
            elif allowed.startswith("`"):
                found[name] = default.strip("`"), set(quoted(allowed))
            elif allowed.endswith(" or more"):
                found[name] = float(default), (float(allowed.removesuffix(" or more")), None)
            else:
                low, *_, high = map(float, re.split(" to |, ", allowed))
                found[name] = float(default), (low, high)
    return found


def test_every_element_has_a_page_and_a_row_in_the_readme(gst):
    printed = gst("inspect", "cudavision").stdout
    assert sorted(re.findall(r"^  (cuda\w+): ", printed, re.MULTILINE)) == ELEMENTS != []
    rows = table((ROOT / "README.md").read_text(), "Job")
    assert sorted(row[1] for row in rows) == [f"[{e}](docs/elements/{e}.md)" for e in ELEMENTS]


@pytest.mark.parametrize("element", ELEMENTS)
def test_lists_each_property_with_its_default_and_range(gst, element):
    printed = gst("inspect", element).stdout
    listed = documented("common")
    if "GstCudaVisionAnalyser" in printed:
        listed |= documented("results")
        if "no `roi`" in reference(element):
            del listed["roi"]
    assert listed | documented(element) == inspected(printed)
    for signal in re.findall(r'^  "([\w-]+)" ', printed, re.MULTILINE):
        assert f"signal `{signal}`" in reference(element)


@pytest.mark.parametrize("element", ELEMENTS)
def test_lists_the_columns_in_order(gst, play, element, tmp_path):
    listed = [name for row in table(reference(element), "Column") for name in quoted(row[0])]
    if "GstCudaVisionAnalyser" not in gst("inspect", element).stdout:
        assert not listed
        return
    source = "videotestsrc num-buffers=1"
    play(*f"{source} ! pngenc ! filesink location=picture.png".split())
    settings = FOR_ALL_COLUMNS.get(element, "")
    play(*f"{source} ! {element} {settings} location=out.csv ! fakesink".split())
    header = (tmp_path / "out.csv").read_text().splitlines()[0]
    assert header.split(",") == ["frame", "time", *listed]
