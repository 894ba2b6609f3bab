# SPDX-License-Identifier: LGPL-2.1-or-later
"""Reads the tables on a buffer. docs/elements/results.md describes their structures."""

import ctypes
import dataclasses
import functools
import re
from collections.abc import Iterator, Mapping
from ctypes import byref, c_char_p, c_double, c_int, c_size_t, c_uint, c_uint64, c_void_p

import numpy as np
from numpy.typing import NDArray

from ._gst import Gst, address_of, c_function

_custom_meta = c_function("gst_buffer_get_custom_meta", c_void_p, c_void_p, c_char_p)
_meta_structure = c_function("gst_custom_meta_get_structure", c_void_p, c_void_p)
_name = c_function("gst_structure_get_name", c_char_p, c_void_p)
_value = c_function("gst_structure_get_value", c_void_p, c_void_p, c_char_p)
_string = c_function("gst_structure_get_string", c_char_p, c_void_p, c_char_p)
_uint64 = c_function("gst_structure_get_uint64", c_int, c_void_p, c_char_p, c_void_p)
_double = c_function("gst_structure_get_double", c_int, c_void_p, c_char_p, c_void_p)
_array_size = c_function("gst_value_array_get_size", c_uint, c_void_p)
_array_item = c_function("gst_value_array_get_value", c_void_p, c_void_p, c_uint)
_boxed = c_function("g_value_get_boxed", c_void_p, c_void_p)
_text = c_function("g_value_get_string", c_char_p, c_void_p)
_bytes_data = c_function("g_bytes_get_data", c_void_p, c_void_p, c_void_p)
_serialize = c_function("gst_value_serialize", c_void_p, c_void_p)
_free = c_function("g_free", None, c_void_p)

_known_columns: dict[bytes, tuple[str, ...]] = {}


@dataclasses.dataclass(frozen=True)
class Table:
    """One analyser's rows for one frame."""

    factory: str
    element: str
    frame: int
    time: float
    utc: float | None
    columns: tuple[str, ...]
    is_integer: NDArray[np.bool_]
    values: NDArray[np.float64]

    def records(self) -> NDArray[np.void]:
        """An integer column with a missing value stays float64, to hold the NaN."""
        whole = self.is_integer & ~np.isnan(self.values).any(axis=0)
        cells = self.values.copy()
        cells.view(np.int64)[:, whole] = self.values[:, whole]
        return cells.reshape(-1).view(_record_type(self.columns, whole.tobytes()))


@functools.lru_cache(maxsize=64)
def _record_type(columns: tuple[str, ...], whole: bytes) -> np.dtype[np.void]:
    return np.dtype({"names": columns, "formats": ["i8" if one else "f8" for one in whole]})


def seconds(nanoseconds: int) -> float:
    return float("nan") if nanoseconds == Gst.CLOCK_TIME_NONE else nanoseconds / 1e9


def _items(structure: int, field: bytes) -> list[int]:
    array = _value(structure, field)
    return [_array_item(array, n) for n in range(_array_size(array))]


def _bytes(structure: int, field: bytes) -> bytes:
    size = c_size_t()
    start = _bytes_data(_boxed(_value(structure, field)), byref(size))
    return ctypes.string_at(start, size.value)


def _columns(structure: int) -> tuple[str, ...]:
    """A histogram has hundreds, which are too many to read one by one in every frame."""
    text = _serialize(_value(structure, b"columns"))
    key = ctypes.string_at(text)
    _free(text)
    if key not in _known_columns:
        _known_columns[key] = tuple(_text(name).decode() for name in _items(structure, b"columns"))
    return _known_columns[key]


def _table(structure: int) -> Table:
    frame, time, utc = c_uint64(), c_uint64(), c_double()
    _uint64(structure, b"frame", byref(frame))
    _uint64(structure, b"stream-time", byref(time))
    columns = _columns(structure)
    return Table(
        factory=_name(structure).decode(),
        element=_string(structure, b"element").decode(),
        frame=frame.value,
        time=seconds(time.value),
        utc=utc.value if _double(structure, b"utc", byref(utc)) else None,
        columns=columns,
        is_integer=np.frombuffer(_bytes(structure, b"integer-columns"), np.bool_),
        values=np.frombuffer(_bytes(structure, b"table"), "<f8").reshape(-1, len(columns)),
    )


def _structures(buffer: Gst.Buffer) -> list[int]:
    meta = _custom_meta(address_of(buffer), b"GstCudaVisionMeta")
    return [_boxed(item) for item in _items(_meta_structure(meta), b"results")] if meta else []


def last_table(buffer: Gst.Buffer) -> Table | None:
    structures = _structures(buffer)
    return _table(structures[-1]) if structures else None


class Results(Mapping[str, NDArray[np.void]]):
    """The rows of each analyser, by the name that the chain gave it, or else by its factory's."""

    def __init__(self, buffer: Gst.Buffer) -> None:
        self._listed: dict[str, NDArray[np.void]] = {}
        self._aliases: dict[str, NDArray[np.void]] = {}
        for table in map(_table, _structures(buffer)):
            is_unnamed = re.fullmatch(r"cudavision[a-z]+\d+", table.element)
            key = stem = table.factory if is_unnamed else table.element
            count = 1
            while key in self._listed:
                count += 1
                key = f"{stem}#{count}"
            self._listed[key] = self._aliases[table.element] = table.records()
            self._aliases.setdefault(table.factory, self._listed[key])

    def __getitem__(self, key: str) -> NDArray[np.void]:
        rows = self._listed.get(key, self._aliases.get(key))
        if rows is None:
            raise KeyError(f"{key} is not among the frame's results: {', '.join(self) or 'none'}")
        return rows

    def __iter__(self) -> Iterator[str]:
        return iter(self._listed)

    def __len__(self) -> int:
        return len(self._listed)

    def __repr__(self) -> str:
        return repr(self._listed)
