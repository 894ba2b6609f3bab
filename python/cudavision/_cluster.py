# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs jobs on a Ray cluster."""

import contextlib
import dataclasses
import itertools
import os
import pathlib
import socket
import tempfile
import urllib.parse
from collections.abc import Generator
from typing import Any

from ._errors import Error
from ._job import Job, Outcome, analyse

try:
    import ray
except ImportError:
    raise Error("--ray needs the package ray: pip install ray") from None

_RETRIES = 3
# Enough to keep a large cluster busy, and few enough for Ray's scheduler.
_MOST_SUBMITTED = 10_000


def _work(job: Job, folder: str) -> tuple[Outcome, bytes]:
    """The rows go back through Ray, so a worker that dies leaves nothing among the results."""
    # For the files that the chain names.
    with contextlib.suppress(OSError):
        os.chdir(folder)
    with tempfile.TemporaryDirectory(prefix="cudavision-") as scratch:
        result = pathlib.Path(scratch, "result.csv")
        outcome = analyse(dataclasses.replace(job, result=result))
        rows = result.read_bytes() if outcome.error is None else b""
    if outcome.error is not None and "CUDA context has failed" in outcome.error:
        # This process would fail every later job too. Ray starts another.
        os._exit(1)
    return dataclasses.replace(outcome, job=job), rows


def run_on_cluster(
    jobs: list[Job], streams_per_gpu: int, address: str
) -> Generator[Outcome, None, None]:
    try:
        # Ray would try a mistyped address for many minutes.
        head = urllib.parse.urlsplit(f"//{address.removeprefix('ray://')}")
        if head.port is not None:
            socket.create_connection((head.hostname, head.port), timeout=30).close()
        ray.init(address)
    except (OSError, ValueError) as error:
        raise Error(f"The Ray cluster at {address} was not reached: {error}") from None
    try:
        gpu_share = 1 / streams_per_gpu if ray.cluster_resources().get("GPU") else 0
        # Without max_calls=0, Ray ends a worker that has used a GPU, and its context with it.
        work = ray.remote(num_gpus=gpu_share, max_calls=0, max_retries=_RETRIES)(_work)
        waiting = iter(jobs)
        submitted: dict[Any, Job] = {}
        while True:
            for job in itertools.islice(waiting, _MOST_SUBMITTED - len(submitted)):
                submitted[work.remote(job, os.getcwd())] = job
            if not submitted:
                return
            [finished], _ = ray.wait(list(submitted))
            job = submitted.pop(finished)
            try:
                outcome, rows = ray.get(finished)
            except ray.exceptions.RayError as error:
                outcome = Outcome(job, str(error))
            if outcome.error is None:
                job.result.write_bytes(rows)
            yield outcome
    finally:
        ray.shutdown()
