"""Measuring side by side, and printing the result as a Markdown table."""

import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

Timer = Callable[[], float]

# In the child, so that the figure is its own and not inherited from this larger process.
REPORT_PEAK = """
import atexit, re, sys
def report():
    status = open("/proc/self/status").read()
    print(re.search(r"VmHWM:\\s+(\\d+)", status)[1], file=sys.stderr)
atexit.register(report)
"""


def timed(work: Callable[[], object], expected: object = None) -> Timer:
    """A timer for `work`, which must return `expected`: proof that each side did all of it."""

    def timer() -> float:
        start = time.perf_counter()
        result = work()
        seconds = time.perf_counter() - start
        assert result == expected, f"{work} gave {result}, not {expected}"
        return seconds

    return timer


def in_new_folder(timer: Callable[[Path], float]) -> Timer:
    """A timer that writes to a path of its own, whose removal is not timed."""

    def with_path() -> float:
        with tempfile.TemporaryDirectory() as scratch:
            return timer(Path(scratch, "out"))

    return with_path


def side_by_side(timers: dict[str, Timer], repeats: int = 5) -> dict[str, float]:
    """Median seconds. After one warm-up each, they take turns, so a slow spell hits all alike."""
    rounds = [{name: timer() for name, timer in timers.items()} for _ in range(1 + repeats)]
    return {name: statistics.median(one[name] for one in rounds[1:]) for name in timers}


def peak_megabytes(code: str, *arguments: object) -> float:
    """The most memory that a new Python process needs to run `code`. Linux only."""
    command = [sys.executable, "-c", REPORT_PEAK + code, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    return int(done.stderr.split()[-1]) * 1024 / 1e6


def heading(*columns: str) -> None:
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def verdict(target: str, is_met: bool) -> str:
    return f"{target}: {'met' if is_met else 'MISSED'}"
