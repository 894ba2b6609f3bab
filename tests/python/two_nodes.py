# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs a command on a Ray cluster of two nodes, and kills a worker in the middle of a source.

Ray may ask cloud metadata servers where it runs, so this starts only in a network namespace that
has nothing but loopback. It prints the command's status, and who was seen writing which result.
"""

import contextlib
import glob
import json
import os
import pathlib
import signal
import socket
import subprocess
import sys
import time

ADDRESS = "127.0.0.1:6379"


def start_node(*options):
    # Ray only counts the GPU, which need not exist.
    resources = ["--num-cpus=2", "--num-gpus=1", "--object-store-memory=80000000"]
    start = [sys.executable, "-m", "ray.scripts.scripts", "start", "--node-ip-address=127.0.0.1"]
    subprocess.run([*start, *resources, *options], stdout=sys.stderr, check=True)


def writers():
    """Each worker that has written some rows, with its node and its file."""
    for link in glob.glob("/proc/[0-9]*/fd/*"):
        with contextlib.suppress(OSError):
            if (file := os.readlink(link)).endswith("/result.csv") and os.stat(link).st_size > 200:
                worker = int(link.split("/")[2])
                node = (
                    pathlib.Path(f"/proc/{worker}/stat").read_text().rpartition(")")[2].split()[1]
                )
                yield worker, int(node), file


def main():
    assert [name for _, name in socket.if_nameindex()] == ["lo"]
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    start_node("--head", "--include-dashboard=false", "--disable-usage-stats")
    start_node(f"--address={ADDRESS}")
    seen = set()
    with subprocess.Popen([*sys.argv[1:], "--ray", ADDRESS], stdout=sys.stderr) as run:
        while run.poll() is None:
            for writer in writers():
                if not seen:
                    os.kill(writer[0], signal.SIGKILL)
                seen.add(writer)
            time.sleep(0.05)
    print(json.dumps({"status": run.returncode, "writers": list(seen)}))


if __name__ == "__main__":
    main()
