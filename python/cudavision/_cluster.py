# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs jobs on a Ray cluster."""

import collections
import contextlib
import dataclasses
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


class _Worker:
    """An actor, since it keeps its process and its share of one GPU, and so its CUDA context."""

    def start(self) -> None:
        pass

    def work(self, job: Job, folder: str) -> tuple[Outcome, bytes]:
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


def _connect(address: str) -> None:
    try:
        # Ray would try a mistyped address for many minutes.
        head = urllib.parse.urlsplit(f"//{address.removeprefix('ray://')}")
        if head.port is not None:
            socket.create_connection((head.hostname, head.port), timeout=30).close()
        ray.init(address)
    except (OSError, ValueError) as error:
        raise Error(f"The Ray cluster at {address} was not reached: {error}") from None


def _make_workers(most: int, streams_per_gpu: int) -> list[Any]:
    resources = ray.cluster_resources()
    gpus = resources.get("GPU", 0)
    actor = ray.remote(
        num_cpus=1,
        num_gpus=1 / streams_per_gpu if gpus else 0,
        max_restarts=-1,
        max_task_retries=_RETRIES,
    )(_Worker)
    count = int(gpus * streams_per_gpu or resources.get("CPU", 1))
    return [actor.remote() for _ in range(min(count, most))]


def _outcome_of(call: Any, job: Job) -> Outcome:
    outcome: Outcome
    try:
        outcome, rows = ray.get(call)
    except ray.exceptions.RayError as error:
        return Outcome(job, str(error))
    if outcome.error is None:
        job.result.write_bytes(rows)
    return outcome


def run_on_cluster(
    jobs: list[Job], streams_per_gpu: int, address: str
) -> Generator[Outcome, None, None]:
    _connect(address)
    try:
        waiting, unfinished = collections.deque(jobs), len(jobs)
        # A worker gets no job until it has started, since the cluster may have no room for it.
        calls: dict[Any, tuple[Any, Job | None]] = {
            worker.start.remote(): (worker, None)
            for worker in _make_workers(len(jobs), streams_per_gpu)
        }
        while unfinished > 0:
            [call], _ = ray.wait(list(calls))
            worker, job = calls.pop(call)
            if job is None:
                ray.get(call)  # Raises why it could not start.
            else:
                unfinished -= 1
                yield _outcome_of(call, job)
            if waiting:
                job = waiting.popleft()
                calls[worker.work.remote(job, os.getcwd())] = (worker, job)
            else:
                # Makes room for one that must start again.
                ray.kill(worker)
    except ray.exceptions.RayError as error:
        raise Error(f"The cluster has failed: {error}") from None
    finally:
        ray.shutdown()
