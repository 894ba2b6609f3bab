# SPDX-License-Identifier: LGPL-2.1-or-later
"""The folder that `cudavision run` writes: the results, and a record of whose each is."""

import collections
import contextlib
import fcntl
import itertools
import json
import operator
import os
import pathlib
import re
import shutil
import urllib.parse
from collections.abc import Iterable, Iterator
from typing import Any

from ._errors import Error
from ._pipeline import one_line
from ._sources import is_uri

_RECORD, _LOCK, _PARTIAL = ".cudavision.json", ".cudavision.lock", ".cudavision.partial"


def _names_for(source: str) -> Iterator[str]:
    """Ever longer names. The first is the file's own, or for a pattern its folder's."""
    if is_uri(source):
        try:
            parts = urllib.parse.urlsplit(source)
            source = f"/{parts.hostname or ''}/{urllib.parse.unquote(parts.path)}"
        except ValueError:
            source = ""  # It is reported when it is played.
    path = pathlib.Path(source)
    while re.search(r"[*?]", path.name) and not os.path.exists(path):
        path = path.parent

    def short(name: str) -> str:
        return os.fsencode(name).lstrip(b".-")[:200].decode(errors="ignore") or "source"

    yield short(path.name if os.path.isdir(path) else path.stem) + ".csv"
    longer = short(f"{path.parent.name}-{path.name}")
    yield f"{longer}.csv"
    yield from (f"{longer}-{number}.csv" for number in itertools.count(2))


def _agree(recorded: object, settings: dict[str, Any]) -> bool:
    """Older records have the chain as it was typed, and no digests of the files that it names."""
    if not isinstance(recorded, dict):
        return False
    chains = (one_line(str(one.get("chain"))).split() for one in (recorded, settings))
    return operator.eq(*chains) and all(
        value == settings.get(name) for name, value in recorded.items() if name != "chain"
    )


def _size_of(source: str) -> int | None:
    return os.path.getsize(source) if os.path.isfile(source) else None


class ResultFolder:
    def __init__(self, path: pathlib.Path, sources: list[str], settings: dict[str, object]) -> None:
        self._path = path
        record = path / _RECORD
        try:
            old = json.loads(record.read_text()) if record.exists() else {"results": {}}
            self._names: dict[str, str] = dict(old["results"])
            self._sizes: dict[str, int | None] = dict(old.get("sizes", {}))
        except (ValueError, KeyError, TypeError) as error:
            raise Error(f"{record} is damaged: {error}") from None
        if any(map(self.has_result, self._names)) and not _agree(old.get("settings"), settings):
            raise Error(
                f"{path} holds results of {old.get('settings')}, and not of {settings}. "
                "Choose another --out."
            )
        self._name([source for source in sources if source not in self._names])
        self._sizes |= {one: _size_of(one) for one in sources if not self.has_result(one)}
        draft = path / _PARTIAL / _RECORD
        new = {"settings": settings, "results": self._names, "sizes": self._sizes}
        draft.write_text(json.dumps(new, indent=1))
        _rename_whole(draft, record)

    def _name(self, sources: list[str]) -> None:
        # Some file systems ignore case.
        taken = {name.casefold() for name in [*self._names.values(), *os.listdir(self._path)]}
        wanted = collections.Counter(next(_names_for(source)).casefold() for source in sources)
        taken |= {name for name, count in wanted.items() if count > 1}
        # Each series goes on where it was, so that many sources of one name take linear time.
        series: dict[tuple[str, ...], Iterator[str]] = {}
        for source in sources:
            names = series.setdefault(
                tuple(itertools.islice(_names_for(source), 2)), _names_for(source)
            )
            self._names[source] = next(name for name in names if name.casefold() not in taken)
            taken.add(self._names[source].casefold())

    def has_result(self, source: str) -> bool:
        return (self._path / self._names[source]).exists()

    def outdated(self, sources: Iterable[str]) -> Iterator[tuple[str, pathlib.Path]]:
        """Files that have changed since their results were made, as by growing, with those."""
        for source in filter(self.has_result, sources):
            sizes = {self._sizes.get(source), _size_of(source)} - {None}
            if len(sizes) > 1:
                yield source, self._path / self._names[source]

    def draft(self, source: str) -> pathlib.Path:
        """Where the result is written, until it is whole."""
        return self._path / _PARTIAL / f"partial-{self._names[source]}"

    def publish(self, source: str) -> None:
        _rename_whole(self.draft(source), self._path / self._names[source])


def _rename_whole(draft: pathlib.Path, name: pathlib.Path) -> None:
    # Or a loss of power could leave the name with only a part of the bytes.
    with draft.open("rb") as file:
        os.fsync(file.fileno())
    draft.replace(name)


@contextlib.contextmanager
def open_folder(
    path: pathlib.Path, sources: list[str], settings: dict[str, object]
) -> Iterator[ResultFolder]:
    path.mkdir(parents=True, exist_ok=True)
    with (path / _LOCK).open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Error(f"Another run is writing to {path}.") from None
        (path / _PARTIAL).mkdir(exist_ok=True)
        try:
            yield ResultFolder(path, sources, settings)
        finally:
            shutil.rmtree(path / _PARTIAL)
