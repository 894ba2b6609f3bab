# SPDX-License-Identifier: LGPL-2.1-or-later
"""`cudavision run`: a result file for each source."""

import concurrent.futures
import contextlib
import itertools
import os
import pathlib
import sys
import threading
import warnings
from collections.abc import Callable, Generator

from tqdm import tqdm

from ._errors import Error
from ._folder import open_folder
from ._job import Job, Outcome, analyse
from ._pipeline import last_analyser, one_line, parse
from ._sources import Feeder, is_uri


def _run_here(
    jobs: list[Job], at_once: int, on_frame: Callable[[], None]
) -> Generator[Outcome, None, None]:
    """In threads, so that the streams share a CUDA context, and their kernels overlap."""
    cancel = threading.Event()
    pool = concurrent.futures.ThreadPoolExecutor(at_once)
    try:
        futures = [pool.submit(analyse, job, cancel, on_frame) for job in jobs]
        for future in concurrent.futures.as_completed(futures):
            yield future.result()
    finally:
        cancel.set()
        pool.shutdown(cancel_futures=True)


def _check(chain: str) -> None:
    """A mistake in the chain is reported once, and not for each source."""
    # GObject only warns of a value out of range, and keeps the default.
    with warnings.catch_warnings(record=True) as refusals:
        warnings.simplefilter("ignore")
        warnings.filterwarnings("always", ".* out of range for property")
        pipeline = parse(Feeder.description, chain)
    if refusals:
        raise Error(f"The chain cannot be built: {refusals[0].message}")
    last_analyser(pipeline)
    for element in pipeline.children:
        is_writer = not element.srcpads or element.find_property("max-items")
        if is_writer and getattr(element.props, "location", None):
            raise Error(
                f"Every source would write to {element.props.location}. "
                "Leave location out of the chain: the results go to --out."
            )


def run(
    sources: list[str], chain: str, out: pathlib.Path, at_once: int, rate: float, ray: str | None
) -> bool:
    """Returns whether every source has its result."""
    _check(chain)
    # As typed, for messages. A source that is named twice, or by two paths, runs once.
    typed = {
        text if is_uri(text) else os.path.abspath(os.path.expanduser(text)): text
        for text in sources
    }
    settings: dict[str, object] = {"chain": " ".join(one_line(chain).split()), "rate": rate}
    failed = 0
    with open_folder(out.absolute(), list(typed), settings) as folder:
        jobs = [
            Job(one, chain, rate, folder.draft(one)) for one in typed if not folder.has_result(one)
        ]
        kept = len(typed) - len(jobs)
        with contextlib.closing(_Progress(len(typed), kept)) as progress:
            if ray is None or not jobs:
                outcomes = _run_here(jobs, at_once, progress.count_frame)
            else:
                from ._cluster import run_on_cluster

                outcomes = run_on_cluster(jobs, at_once, ray)
            with contextlib.closing(outcomes):
                for outcome in outcomes:
                    if outcome.error is None:
                        folder.publish(outcome.job.source)
                    else:
                        failed += 1
                    progress.report(typed[outcome.job.source], outcome)
    print(f"{len(jobs) - failed} done, {kept} done before, {failed} failed", file=sys.stderr)
    return failed == 0


class _Progress:
    def __init__(self, total: int, initial: int) -> None:
        self._bar = tqdm(total=total, initial=initial, unit="source", miniters=0, smoothing=0)
        self._frames = itertools.count(1)
        self._said_of_all: set[str] = set()

    def count_frame(self) -> None:
        self._bar.set_postfix_str(f"{next(self._frames)} frames", refresh=False)
        self._bar.update(0)

    def report(self, source: str, outcome: Outcome) -> None:
        for text in dict.fromkeys(outcome.warnings):
            if text not in self._said_of_all:
                self._bar.write(f"{source}: warning: {text}", file=sys.stderr)
            if "No usable GPU" in text:
                self._said_of_all.add(text)
        if outcome.error is not None:
            self._bar.write(f"{source}: error: {outcome.error}", file=sys.stderr)
        self._bar.update()

    def close(self) -> None:
        self._bar.close()
