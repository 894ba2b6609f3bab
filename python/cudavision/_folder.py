# SPDX-License-Identifier: LGPL-2.1-or-later
"""The folder that `cudavision run` writes: the results, and a record of whose each is."""

import collections
import contextlib
import fcntl
import itertools
import json
import os
import pathlib
import re
import shutil
import urllib.parse
from collections.abc import Iterator

from ._errors import Error
from ._sources import is_uri

_RECORD, _LOCK, _PARTIAL = ".cudavision.json", ".cudavision.lock", ".cudavision.partial"


def _names_for(source: str) -> Iterator[str]:
    """Ever longer names. The first is the file's own, or for a pattern its folder's."""
    if is_uri(source):
        parts = urllib.parse.urlsplit(source)
        source = f"/{parts.hostname or ''}/{urllib.parse.unquote(parts.path)}"
    path = pathlib.Path(source)
    while re.search(r"[*?]", path.name):
        path = path.parent

    def short(name: str) -> str:
        return os.fsencode(name).lstrip(b".-")[:200].decode(errors="ignore") or "source"

    yield short(path.name if path.is_dir() else path.stem) + ".csv"
    longer = short(f"{path.parent.name}-{path.name}")
    yield f"{longer}.csv"
    yield from (f"{longer}-{number}.csv" for number in itertools.count(2))


class ResultFolder:
    def __init__(self, path: pathlib.Path, sources: list[str], settings: dict[str, object]) -> None:
        self._path = path
        record = path / _RECORD
        try:
            old = json.loads(record.read_text()) if record.exists() else {"results": {}}
            self._names: dict[str, str] = dict(old["results"])
        except (ValueError, KeyError, TypeError) as error:
            raise Error(f"{record} is damaged: {error}") from None
        if any(map(self.has_result, self._names)) and old.get("settings") != settings:
            raise Error(f"{path} holds results of {old.get('settings')}. Choose another --out.")
        self._name([source for source in sources if source not in self._names])
        draft = path / _PARTIAL / _RECORD
        draft.write_text(json.dumps({"settings": settings, "results": self._names}, indent=1))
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
