# SPDX-License-Identifier: LGPL-2.1-or-later
"""One source's part of `cudavision run`, on this machine or a worker."""

import dataclasses
import pathlib
import threading
from collections.abc import Callable

from ._errors import Error
from ._pipeline import Pipeline, last_analyser


@dataclasses.dataclass(frozen=True)
class Job:
    source: str
    chain: str
    rate: float
    result: pathlib.Path


@dataclasses.dataclass
class Outcome:
    job: Job
    error: str | None = None
    warnings: list[str] = dataclasses.field(default_factory=list)
    fallbacks: set[str] = dataclasses.field(default_factory=set)


def analyse(
    job: Job, cancel: threading.Event | None = None, on_frame: Callable[[], None] = lambda: None
) -> Outcome:
    outcome = Outcome(job)
    try:
        pipeline = Pipeline(job.source, job.chain, job.rate, outcome.warnings.append)
        outcome.fallbacks = pipeline.fallbacks
        last_analyser(pipeline.bin).set_properties(location=str(job.result), append=False)
        for _ in pipeline.samples(cancel):
            on_frame()
    except (Error, OSError) as error:
        outcome.error = str(error)
    # Such as a lack of memory for one picture, which must not end the other sources.
    except Exception as error:
        outcome.error = repr(error)
    return outcome
