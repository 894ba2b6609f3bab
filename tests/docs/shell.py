# SPDX-License-Identifier: LGPL-2.1-or-later
"""What the tests of recipes that run in a shell share."""

import csv
import shutil

import pytest
from pages import recipe

# The tools that are not under test use neither this plugin's GStreamer nor a sanitizer.
PLAIN = {"PATH": "/usr/sbin:/usr/bin:/bin"}


def require(*tools):
    for tool in tools:
        if not shutil.which(tool, path=PLAIN["PATH"]):
            pytest.skip(f"needs {tool}")


def typed(title, stand_ins):
    text = recipe(title)
    for name, stand_in in stand_ins.items():
        assert name in text
        text = text.replace(name, stand_in)
    return ["bash", "-e", "-o", "pipefail", "-c", text]


def rows_in(path):
    with path.open() as file:
        return list(csv.DictReader(file))
