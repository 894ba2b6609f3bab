# SPDX-License-Identifier: LGPL-2.1-or-later
"""`frames` and `table`."""

import contextlib
import dataclasses
import inspect
import warnings
from collections.abc import Generator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._errors import PipelineError, PipelineWarning
from ._frame import Frame
from ._gst import Gst
from ._pipeline import Pipeline, last_analyser
from ._results import Table, last_table
from ._sources import DEFAULT_RATE, Source

if TYPE_CHECKING:
    import pandas


def _warn(text: str) -> None:
    """Points at the caller's line, however deep the package's own calls are."""
    caller, level = inspect.currentframe(), 1
    while caller is not None and caller.f_globals.get("__package__") == __package__:
        caller, level = caller.f_back, level + 1
    warnings.warn(text, PipelineWarning, stacklevel=level)


def frames(
    source: Source, chain: str = "", *, rate: float = DEFAULT_RATE
) -> Generator[Frame, None, None]:
    """Plays a source through a chain, and yields each frame with its results.

    A source is a video file, a URI, a picture, a folder or pattern of pictures, or an array or
    iterable of frames. A chain is gst-launch text with no source and no sink. `rate` is the frames
    a second of pictures and arrays. The pipeline stops when the generator is closed or dropped.
    """
    pipeline = Pipeline(source, chain, rate, _warn)
    # Under these caps the plugin's frames stay on the GPU, in every format.
    pipeline.sink.set_caps(Gst.Caps.from_string("video/x-raw"))
    return _frames_of(pipeline)


def _frames_of(pipeline: Pipeline) -> Generator[Frame, None, None]:
    with contextlib.closing(pipeline.samples()) as samples:
        for index, sample in enumerate(samples):
            yield Frame(sample, index)


def table(source: Source, chain: str, *, rate: float = DEFAULT_RATE) -> "pandas.DataFrame":
    """The rows of the chain's last analyser, with the columns of its CSV file.

    The arguments are those of `frames`.
    """
    import pandas

    pipeline = Pipeline(source, chain, rate, _warn)
    name = last_analyser(pipeline.bin).get_name()
    tables: list[Table] = []
    last = -1
    with contextlib.closing(pipeline.samples()) as samples:
        for sample in samples:
            rows = last_table(sample.get_buffer())
            # A later element, such as videorate, may drop frames or repeat them.
            if rows is None or rows.element != name or rows.frame > last + 1:
                raise PipelineError(f"The results of {name} were lost: end the chain with it.")
            if rows.frame != last and (len(rows.values) > 0 or not tables):
                tables.append(rows)
            last = rows.frame
    return pandas.DataFrame(_columns_of(tables))


def _columns_of(tables: list[Table]) -> dict[str, NDArray[Any]]:
    counts = np.array([len(one.values) for one in tables], np.int64)

    def for_each_row(field: str, dtype: type) -> NDArray[Any]:
        return np.repeat(np.array([getattr(one, field) for one in tables], dtype), counts)

    columns = {"frame": for_each_row("frame", np.int64), "time": for_each_row("time", np.float64)}
    if tables:
        values = np.concatenate([one.values for one in tables])
        records = dataclasses.replace(tables[0], values=values).records()
        columns |= {name: records[name] for name in tables[0].columns}
        if tables[0].utc is not None:
            columns["utc"] = for_each_row("utc", np.float64)
    return columns
