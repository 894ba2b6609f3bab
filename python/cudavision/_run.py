# SPDX-License-Identifier: LGPL-2.1-or-later
"""`cudavision run`: a result file for each source."""

import concurrent.futures
import contextlib
import hashlib
import itertools
import os
import pathlib
import sys
import threading
import warnings
from collections.abc import Callable, Generator

from tqdm import tqdm

from ._errors import Error, PipelineError
from ._folder import open_folder
from ._gst import Gst
from ._job import Job, Outcome, analyse
from ._pipeline import Pipeline, is_resource_error, last_analyser, one_line, parse
from ._sources import DEFAULT_RATE, Feeder, is_uri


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


def _checked(chain: str) -> Gst.Pipeline:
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
    return pipeline


def _try_settings(chain: str) -> None:
    """Elements test their values, and look for the GPU, only when they start."""
    with warnings.catch_warnings(action="ignore"):
        pipeline = Pipeline([], chain, DEFAULT_RATE, lambda _: None)
    try:
        list(pipeline.samples())
    except PipelineError:
        # Other errors may come only of the lack of frames.
        codes = Gst.ResourceError.SETTINGS, Gst.ResourceError.NOT_FOUND
        if any(is_resource_error(pipeline.cause, code) for code in codes):
            raise


def _digests(pipeline: Gst.Pipeline) -> dict[str, str]:
    """Of the lists and pictures that the chain names, since they decide the results too."""
    values = (
        element.get_property(spec.name)
        for element in pipeline.children
        for spec in element.list_properties()
        if spec.value_type.name == "gchararray" and spec.name != "name"
        if element.find_property("level-bits")
    )
    paths = [pathlib.Path(value.strip().removeprefix("@")) for value in values if value]
    return {
        str(path): hashlib.sha256(path.read_bytes()).hexdigest()[:16]
        for path in filter(os.path.isfile, paths)
    }


def run(
    sources: list[str], chain: str, out: pathlib.Path, at_once: int, rate: float, ray: str | None
) -> bool:
    """Returns whether every source has its result."""
    digests = _digests(_checked(chain))
    # A cluster's workers may have a GPU and files that this machine lacks.
    if ray is None:
        _try_settings(chain)
    try:
        str(out.absolute()).encode()
    except UnicodeEncodeError:
        raise Error(f"The path of --out is not UTF-8: {out.absolute()}") from None
    # As typed, for messages. A source that is named twice, or by two paths, runs once.
    typed = {
        text if is_uri(text) or not text else os.path.abspath(os.path.expanduser(text)): text
        for text in sources
    }
    settings: dict[str, object] = {"chain": one_line(chain), "rate": rate}
    if digests:
        settings["files"] = digests
    failed = 0
    with open_folder(out.absolute(), list(typed), settings) as folder:
        jobs = [
            Job(one, chain, rate, folder.draft(one)) for one in typed if not folder.has_result(one)
        ]
        for source, result in folder.outdated(typed):
            print(
                f"{typed[source]}: warning: Its size has changed. To do it again, delete {result}",
                file=sys.stderr,
            )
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
        self._said_of_all |= outcome.fallbacks
        if outcome.error is not None:
            self._bar.write(f"{source}: error: {outcome.error}", file=sys.stderr)
        self._bar.update()

    def close(self) -> None:
        self._bar.close()
