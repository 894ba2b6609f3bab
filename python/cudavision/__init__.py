# SPDX-License-Identifier: LGPL-2.1-or-later
"""Filters and measures video with the cudavision plugin for GStreamer. See docs/python.md."""

from ._api import frames, table
from ._errors import Error, PipelineError, PipelineWarning, SourceError
from ._frame import Frame, Plane
from ._sources import Source

__all__ = [
    "Error",
    "Frame",
    "PipelineError",
    "PipelineWarning",
    "Plane",
    "Source",
    "SourceError",
    "frames",
    "table",
]
