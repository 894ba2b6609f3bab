# SPDX-License-Identifier: LGPL-2.1-or-later
"""Reads the files in elements/, which hold what these tests need to know of single elements.

A file names its FACTORY. It may list LIMITS, and give in ALL_COLUMNS the settings under which an
analyser has every column of its page.
"""

import pathlib
import runpy
from typing import NamedTuple


class Limit(NamedTuple):
    name: str
    stated: str  # What the page says.
    settings: str  # Just beyond the limit.
    message: str  # A part of the error.
    size: tuple[int, int] = (64, 64)
    page: str | None = None  # If not the element's own.


def by_factory(name):
    paths = sorted(pathlib.Path(__file__).parent.glob("elements/*.py"))
    files = [runpy.run_path(str(path)) for path in paths]
    return {file["FACTORY"]: file[name] for file in files if name in file}
