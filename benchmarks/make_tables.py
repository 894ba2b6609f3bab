# SPDX-License-Identifier: LGPL-2.1-or-later
"""Writes docs/benchmark-results.md, and the tables of README.md, performance.md and scale.md.

make_tables.py GPU.json CPU.json

The files come from whole runs of cudavision-bench and python_frames.py, and from
cpu_against_opencv.py.
"""

import argparse
import json
import math
import pathlib
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

ROOT = pathlib.Path(__file__).resolve().parents[1]
BEGIN, END = "<!-- From benchmarks/make_tables.py -->", "<!-- End of what it writes -->"

Row = dict[str, Any]


class Headline(NamedTuple):
    work: str
    kernels: str
    element: str
    in_readme: bool = False


HEADLINES = [
    Headline("Bilateral filter, radius 4", "bilateral-r4", "element-bilateral", True),
    Headline("Denoising (kernels on NV12)", "denoise", "element-denoise"),
    Headline("Mean shift (kernels on RGB)", "meanshift", "element-meanshift"),
    Headline("Median, 3x3", "median-3", "element-median", True),
    Headline("Median, 15x15", "median-15", "element-median-15"),
    Headline("Gaussian, sigma 1", "gaussian-1", "element-gaussian"),
    Headline("Gaussian, sigma 10", "gaussian-10", "element-gaussian-10", True),
    Headline("Perspective warp, linear", "warp-linear", "element-warp", True),
    Headline("Dilation, 3x3", "dilate-3", "element-morphology", True),
    Headline("Dilation, disc of 15", "dilate-disc-15", "element-morphology-disc-15", True),
    Headline("Labelling, with statistics", "label-picture", "element-label", True),
    Headline("Template matching, 32x32", "zncc-32", "element-templatematch", True),
    Headline("Image correlation, 10,000 points", "grid-icgn", "element-normxcorr-10000", True),
    Headline("Histogram, with statistics", "histogram", "element-histogram", True),
    Headline("SUSAN corners", "susan", "element-susan"),
    Headline("Fixed threshold", "threshold", "element-threshold"),
    Headline("CLAHE", "clahe", "element-equalize"),
    Headline("Padding", "pad", "element-pad"),
]
PIPELINES = {
    "stream-resident": "cudabilateral, 4K NV12 in CUDA memory",
    "stream-system": "The same from its own pool of system memory, and back",
    "stream-foreign": "The same from pageable memory",
    "stream-32": "32 such pipelines of 1080p, in CUDA memory",
    "stream-count": "Threshold, opening and labelling, 4K grey from system memory",
    "stabilize": "cudastabilize, 4K NV12 in CUDA memory",
    "cameras-16": "16 H.264 files of 1080p through the traffic recipe",
    "python-frames": "One of them through `cudavision.frames`",
    "tracker-dcf-1": "cudatracker, one box on 1080p",
    "tracker-dcf-100": "The same with 100 boxes",
    "tracker-stream-resident": "The same with `method=zncc`",
    "latency-4-points-resident": "cudanormxcorr, 4 points on 1080p",
}
SCALE = {"cameras-16": "One for each GPU", "cameras-16-processes": "One for each camera"}
# A case goes under the first heading whose pattern starts its name.
SECTIONS = {
    "Elements": "element-|count-|stabilize",
    "Pipelines": "stream-|cameras-|python-|latency-|tracker-stream-|tracker-dcf-(1|100)$",
    "Large frames": "size-",
    "Kernels": "",
}


def figure(value: float) -> str:
    return f"{value:.0f}" if value >= 10 else f"{value:.1f}" if value >= 2 else f"{value:.2f}"


def table(headings: str, rows: Iterable[Iterable[str | float]]) -> str:
    """Numbers are rounded, and their columns aligned to the right."""
    cells = [list(row) for row in rows]
    rule = "|".join("---" if isinstance(cell, str) else "--:" for cell in cells[0])
    lines = [" | ".join(c if isinstance(c, str) else figure(c) for c in row) for row in cells]
    return "\n".join([f"| {headings} |", f"|{rule}|", *(f"| {line} |" for line in lines)])


def peers_of(row: Row) -> list[Row]:
    return sorted(row["peers"], key=lambda peer: peer["us"])


def against_fastest(row: Row) -> tuple[float, str]:
    fastest = peers_of(row)[0]
    return fastest["us"] / row["ours_us"], fastest["name"]


def headline_table(cases: dict[str, Row], headlines: Iterable[Headline]) -> str:
    return table(
        "Work | Element, µs | Kernels, µs | Kernels' speed-up | Over the fastest peer",
        (
            (
                one.work,
                cases[one.element]["ours_us"],
                cases[one.kernels]["ours_us"],
                *against_fastest(cases[one.kernels]),
            )
            for one in headlines
        ),
    )


def pipeline_table(cases: dict[str, Row]) -> str:
    return table(
        "Case | Work | µs a frame | Ratio | Peer",
        (
            (f"`{name}`", work, cases[name]["ours_us"], *against_fastest(cases[name]))
            for name, work in PIPELINES.items()
        ),
    )


def scale_table(cases: dict[str, Row]) -> str:
    rows = []
    for name in filter(cases.__contains__, SCALE):
        frames = 1e6 / cases[name]["ours_us"]
        for rate in (10, 25):
            gpus = math.ceil(10_000 / int(0.7 * frames / rate))
            rows.append((SCALE[name], frames, rate, int(frames / rate), gpus))
    return table(
        "Processes | A GPU's frames a second | A camera's | Cameras that fill a GPU"
        " | GPUs for 10,000 cameras",
        rows,
    )


def full_table(rows: list[Row]) -> str:
    return table(
        "Case | Ours, µs | Ratio | Peers, fastest first, with their µs",
        (
            (
                row["case"],
                row["ours_us"],
                against_fastest(row)[0],
                "; ".join(f"{peer['name']}: {figure(peer['us'])}" for peer in peers_of(row)),
            )
            for row in rows
        ),
    )


def results_page(rows: list[Row], setup: str, cpu: Row) -> str:
    sections: dict[str, list[Row]] = {heading: [] for heading in SECTIONS}
    for row in rows:
        sections[next(h for h, start in SECTIONS.items() if re.match(start, row["case"]))] += [row]
    times = [(row["work"], row["ours_ms"], row["opencv_ms"]) for row in cpu["rows"]]
    parts = [
        "# Benchmark results",
        "`benchmarks/make_tables.py` writes this page. [Performance](performance.md) has the"
        f"\nmethod, and says where a peer's work differs from ours.\n{setup}",
        *(f"## {heading}\n\n{full_table(members)}" for heading, members in sections.items()),
        "## CPU",
        f"Processor time for a 1080p frame, on two cores ({cpu['processor']}).",
        table(f"Work | Ours, ms | OpenCV {cpu['opencv']}, ms", times),
    ]
    return "\n\n".join(parts) + "\n"


def fill_in(path: pathlib.Path, *parts: str) -> None:
    before, rest = path.read_text().split(BEGIN)
    path.write_text(before + "\n\n".join([BEGIN, *parts, END]) + rest.split(END)[1])


def main() -> None:
    parser = argparse.ArgumentParser(description="Writes the benchmark's tables into the docs.")
    parser.add_argument("gpu", type=pathlib.Path, help="from cudavision-bench --json")
    parser.add_argument("cpu", type=pathlib.Path, help="from cpu_against_opencv.py")
    arguments = parser.parse_args()
    rows = json.loads(arguments.gpu.read_text())
    cases = {row["case"]: row for row in rows}

    needed = [*PIPELINES, *(name for one in HEADLINES for name in (one.kernels, one.element))]
    if missing := [name for name in needed if name not in cases]:
        parser.error(f"the run lacks {', '.join(missing)}")
    if not any("CV-CUDA" in peer["name"] for row in rows for peer in row["peers"]):
        parser.error("the run was made without --cvcuda, so it lacks the fastest peers")

    gpu = rows[0]["gpu"]
    setup = f"One run of each program on an {gpu}, with {rows[0]['setup']}."
    page = results_page(rows, setup, json.loads(arguments.cpu.read_text()))
    (ROOT / "docs/benchmark-results.md").write_text(page)
    fill_in(
        ROOT / "docs/performance.md", setup, headline_table(cases, HEADLINES), pipeline_table(cases)
    )
    fill_in(ROOT / "docs/scale.md", f"On an {gpu}:", scale_table(cases))
    shortlist = [one for one in HEADLINES if one.in_readme]
    fill_in(ROOT / "README.md", f"On an {gpu}:", headline_table(cases, shortlist))


if __name__ == "__main__":
    main()
