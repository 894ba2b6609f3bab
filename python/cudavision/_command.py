# SPDX-License-Identifier: LGPL-2.1-or-later
"""The command line."""

import argparse
import math
import os
import pathlib
import signal
import sys
from collections.abc import Callable

from ._errors import Error
from ._gst import load_plugin
from ._sources import DEFAULT_RATE


def _number(kind: Callable[[str], float], least: float, most: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        value = kind(text)
        if not least <= value <= most:
            raise argparse.ArgumentTypeError(f"must be from {least:g} to {most:g}")
        return value

    return number


def _ratio(text: str) -> float:
    """Also 30000/1001, as caps and FFmpeg write a rate."""
    frames, slash, seconds = text.partition("/")
    return float(frames) / (float(seconds) or math.nan) if slash else float(frames)


def _path(text: str) -> pathlib.Path:
    """A shell leaves the tilde of --out=~/results."""
    return pathlib.Path(os.path.expanduser(text))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("cudavision", description="Measures video, on a GPU or a CPU.")
    commands = parser.add_subparsers(dest="command", required=True)

    run = commands.add_parser("run", help="write a CSV file of results for each source")
    run.add_argument(
        "sources", nargs="+", metavar="SOURCE", help="a video, a URI, or a folder of pictures"
    )
    run.add_argument("--chain", required=True, help="gst-launch text, with no source and no sink")
    run.add_argument("--out", required=True, type=_path, metavar="FOLDER")
    run.add_argument(
        "--jobs",
        type=_number(int, 1, 1000),
        default=4,
        metavar="N",
        help="streams at once, or with --ray for each GPU (default: %(default)s)",
    )
    run.add_argument("--ray", metavar="ADDRESS", help="run on that Ray cluster")
    run.add_argument(
        "--rate",
        type=_number(_ratio, 1e-6, 1e6),
        default=DEFAULT_RATE,
        help="frames a second of pictures (default: %(default)s)",
    )

    export = commands.add_parser("export", help="write a displacement field for ParaView")
    export.add_argument("field", type=_path, metavar="FIELD.csv")
    export.add_argument("--vtk", required=True, type=_path, metavar="FOLDER")
    export.add_argument(
        "--units-per-pixel",
        type=_number(float, 1e-30, 1e30),
        default=1,
        metavar="UNITS",
        help="as given to cudanormxcorr, so that positions are in the units of u and v",
    )

    commands.add_parser("plugin-path", help="print the plugin's folder, for GST_PLUGIN_PATH")
    return parser


def main() -> int:
    given = _parser().parse_args()
    try:
        # Each command imports only the libraries that it needs.
        if given.command == "run":
            from ._run import run

            done = run(given.sources, given.chain, given.out, given.jobs, given.rate, given.ray)
            return 0 if done else 1
        if given.command == "export":
            from ._export import export

            print(export(given.field, given.vtk, given.units_per_pixel))
        else:
            print(load_plugin())
    except (Error, OSError) as error:
        print(f"cudavision: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("cudavision: interrupted", file=sys.stderr)
        return 128 + signal.SIGINT
    return 0
