# SPDX-License-Identifier: LGPL-2.1-or-later
"""`cudavision export`: a displacement field as a series of VTK files."""

import itertools
import os
import pathlib
import re
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas
from numpy.typing import NDArray
from pyevtk.hl import unstructuredGridToVTK
from pyevtk.vtk import VtkGroup

from ._errors import Error

# VTK's types of cell.
_EMPTY, _VERTEX, _QUAD = 0, 1, 9
_NEEDED = ("frame", "time", "id", "x", "y", "u", "v")


def _fields(path: pathlib.Path) -> Iterator[pandas.DataFrame]:
    """Each frame's rows, without the whole file in memory."""
    with path.open(encoding="utf-8-sig") as file:
        separator = max(",;\t", key=file.readline().count)
        decimal = "," if separator != "," and any("," in line for line in file) else "."
    chunks = pandas.read_csv(
        path,
        sep=separator,
        decimal=decimal,
        dtype=np.float64,
        float_precision="round_trip",
        index_col=False,
        chunksize=200_000,
    )
    rest = origin = None
    with chunks:
        for chunk in chunks:
            if missing := [name for name in _NEEDED if name not in chunk]:
                raise ValueError(f"it has no column {', '.join(missing)}")
            if chunk[["frame", "id", "x", "y"]].isna().any(axis=None):
                raise ValueError("a row has no frame, id, x or y")
            rows = pandas.concat([rest, chunk])
            places, step = rows[["frame", "id"]].to_numpy(), rows["frame"].diff()
            origin = places[:1] if origin is None else origin
            # An appended file counts its frames again.
            goes_back = (step < 0) | ((step == 0) & (rows["id"].diff() <= 0))
            if (places[goes_back] != origin).any():
                raise ValueError("its rows are not in the order of frame, and then of id")
            starts = np.flatnonzero((step != 0) | goes_back)
            yield from (rows.iloc[start:end] for start, end in itertools.pairwise(starts))
            rest = rows.iloc[starts[-1] :] if len(starts) else None
    if rest is None:
        raise ValueError("it has no rows")
    yield rest


def _quads(x: NDArray[Any], y: NDArray[Any], is_found: NDArray[np.bool_]) -> NDArray[np.int64]:
    """The corners of the cells of a grid that have all four points. Chosen points have none."""
    columns, rows = np.unique(x), np.unique(y)
    if len(columns) * len(rows) != len(x):
        return np.empty((0, 4), np.int64)
    grid = np.full((len(rows), len(columns)), -1, np.int64)
    grid[np.searchsorted(rows, y), np.searchsorted(columns, x)] = np.where(
        is_found, np.arange(len(x)), -1
    )
    corners = np.stack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]], axis=-1)
    return np.asarray(corners[(corners >= 0).all(axis=-1)])


def _write(field: pandas.DataFrame, stem: pathlib.Path, units_per_pixel: float) -> str:
    arrays: dict[str, Any] = {
        name: np.ascontiguousarray(field[name])
        for name in field.columns.drop(["frame", "time"])
        # pyevtk does not escape names, and only a user's own column can need it.
        if name.isidentifier() and name.isascii()
    }
    x, y, zero = arrays.pop("x"), arrays.pop("y"), np.zeros(len(field))
    is_found = ~np.isnan(arrays["u"] + arrays["v"])
    quads = _quads(x, y, is_found)
    # ParaView draws only the points that belong to a cell.
    lone = np.setdiff1d(np.flatnonzero(is_found), quads)
    # pyevtk cannot write a grid with no cell.
    counts = [len(quads), len(lone), 0 if is_found.any() else 1]
    return str(
        unstructuredGridToVTK(
            str(stem),
            x * units_per_pixel,
            y * units_per_pixel,
            zero,
            connectivity=np.concatenate([quads.ravel(), lone]),
            offsets=np.cumsum(np.repeat([4, 1, 0], counts)),
            cell_types=np.repeat(np.array([_QUAD, _VERTEX, _EMPTY], np.uint8), counts),
            pointData={"displacement": (arrays["u"], arrays["v"], zero), **arrays},
        )
    )


def export(path: pathlib.Path, folder: pathlib.Path, units_per_pixel: float) -> pathlib.Path:
    """Returns the file to open."""
    files, times = [], []
    # ParaView's collection names these, and pyevtk does not escape them either.
    stem = re.sub(r"[^\w.-]", "_", path.stem, flags=re.ASCII)
    if stem != path.stem:
        # Or two fields could share their steps.
        stem += f"_{zlib.crc32(os.fsencode(path.stem)):08x}"
    try:
        for step, field in enumerate(_fields(path)):
            folder.mkdir(parents=True, exist_ok=True)
            files.append(_write(field, folder / f"{stem}_{step:06}", units_per_pixel))
            times.append(field["time"].iloc[0])
    except ValueError as error:
        raise Error(f"{path} is not a CSV file of cudanormxcorr: {error}") from None
    if np.isnan(times).any() or (np.diff(times) <= 0).any():
        times = list(range(len(times)))
    series = VtkGroup(str(folder / path.stem))
    for file, time in zip(files, times, strict=True):
        series.addFile(file, float(time))
    series.save()
    return folder / f"{path.stem}.pvd"
