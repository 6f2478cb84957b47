"""Timing a command, with the memory of all its processes."""

import shutil
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil


class Run(NamedTuple):
    seconds: float
    gigabytes: float  # the peak of the summed resident memory
    largest_python: float  # the peak of any one Python process below the first, in GB
    output: str


def measure(*command: Any, fresh: Path | None = None, repeats: int = 1, **options: Any) -> Run:
    """The run with the median time. The output `fresh` is deleted before each run."""
    runs = []
    for _ in range(repeats):
        if fresh:
            shutil.rmtree(fresh) if fresh.is_dir() else fresh.unlink(missing_ok=True)
        runs.append(_run(list(map(str, command)), options))
    return sorted(runs)[len(runs) // 2]


def _run(command: list[str], options: dict[str, Any]) -> Run:
    peaks, finished = [0, 0], threading.Event()

    def watch(process: psutil.Process) -> None:
        while not finished.wait(0.1):
            with suppress(psutil.Error):
                children = [(child.name(), child.memory_info().rss) for child in process.children(recursive=True)]
                peaks[0] = max(peaks[0], process.memory_info().rss + sum(size for _, size in children))
                peaks[1] = max([peaks[1], *(size for name, size in children if "python" in name)])

    with tempfile.TemporaryFile("w+") as log:
        began = time.perf_counter()
        process = subprocess.Popen(command, stdout=log, stderr=log, **options)
        threading.Thread(target=watch, args=[psutil.Process(process.pid)], daemon=True).start()
        status = process.wait()
        seconds = time.perf_counter() - began
        finished.set()
        log.seek(0)
        output = log.read()
    if status:
        raise SystemExit(f"{' '.join(command)} failed:\n{output[-2000:]}")
    return Run(seconds, peaks[0] / 1e9, peaks[1] / 1e9, output)


def row(label: str, *cells: str) -> None:
    print(f"{label:<52}" + "".join(f"{cell:>14}" for cell in cells), flush=True)
