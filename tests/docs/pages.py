# SPDX-License-Identifier: LGPL-2.1-or-later
"""Reads tables and commands from the documentation."""

import pathlib
import re
import shlex

ROOT = pathlib.Path(__file__).resolve().parents[2]
# test_recipes.py and test_gauging.py run these in a shell.
SHELL_RECIPES = [
    "Keep the sound",
    "A phone's clip",
    "An interlaced camera",
    "A folder of photographs",
    "A camera that reconnects for weeks",
    "Results into a pipe",
    "A file for each hour",
    "Results over MQTT",
    "Gauge parts, and send the rejects on",
    "Count touching cells at 16 bits",
    "Sort by colour",
    "Find parts at any angle",
]


def reference(name):
    return (ROOT / "docs" / "elements" / f"{name}.md").read_text()


def quoted(cell):
    return re.findall(r"`([^`]+)`", cell)


def table(text, first_heading):
    """The rows, as lists of cells, of the first table whose first column has that heading."""
    found = re.search(rf"^\| {first_heading} \|.*\n\|[-:|]+\n((?:\|.*\n)+)", text, re.MULTILINE)
    rows = found[1].splitlines() if found else []
    return [[cell.strip() for cell in re.split(r"(?<!\\)\|", row)[1:-1]] for row in rows]


def commands(text):
    """The words after each gst-launch-1.0 that starts a line, or follows a prompt or variables."""
    pattern = r"^[ *$]*(?:\w+=\S+ +)*gst-launch-1\.0 ((?:.*\\\n)*.*)"
    return [
        shlex.split(re.sub(r"\\\n[ *]*", " ", command), comments=True)
        for command in re.findall(pattern, text, re.MULTILINE)
    ]


def recipe(title):
    """The shell commands under that heading."""
    assert title in SHELL_RECIPES
    pages = "".join((ROOT / "docs" / name).read_text() for name in ("recipes.md", "gauging.md"))
    section = pages.split(f"### {title}\n")[1]
    return re.search(r"```sh\n(.*?)```", section, re.DOTALL)[1]


def without_shell_recipes(text):
    for title in SHELL_RECIPES:
        text = text.replace(recipe(title), "")
    return text


def shown_pipelines():
    """Those of the pages and of the elements' own comments, by file and number."""
    paths = [ROOT / "README.md", *ROOT.glob("docs/**/*.md"), *ROOT.glob("gst/elements/*.cpp")]
    return {
        f"{path.relative_to(ROOT)}:{number}": words
        for path in sorted(paths)
        for number, words in enumerate(commands(without_shell_recipes(path.read_text())), 1)
    }
