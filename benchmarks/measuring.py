"""Clocks and memory gauges."""

import contextlib
import subprocess
import sys
import tempfile
import threading
import time
from typing import NamedTuple

import psutil


def timed(function, *arguments, repeats=1, **options):
    """The median seconds of a call, and its last result."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = function(*arguments, **options)
        seconds.append(time.perf_counter() - start)
    return sorted(seconds)[len(seconds) // 2], result


class Run(NamedTuple):
    seconds: float
    gigabytes: float
    output: str

    @property
    def cost(self):
        return f"{duration(self.seconds)}, {self.gigabytes:.1f} GB"


def python(*words):
    """Run Python in a new process, following the peak resident memory of it and its workers together."""
    peak, finished = 0, threading.Event()

    def watch(process):
        nonlocal peak
        while not finished.wait(0.1):
            with contextlib.suppress(psutil.Error):
                peak = max(peak, sum(one.memory_info().rss for one in (process, *process.children(recursive=True))))

    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        process = subprocess.Popen([sys.executable, *map(str, words)], stdout=output)
        threading.Thread(target=watch, args=(psutil.Process(process.pid),), daemon=True).start()
        status = process.wait()
        seconds = time.perf_counter() - start
        finished.set()
        if status:
            raise SystemExit(f"{words} failed.")
        output.seek(0)
        return Run(seconds, peak / 1e9, output.read())


def command(*words):
    return python("-m", "metatest", *words)


def duration(seconds):
    for unit, size in (("s", 1), ("ms", 1e-3), ("\N{MICRO SIGN}s", 1e-6)):
        if seconds >= size or size == 1e-6:
            return f"{seconds / size:.{0 if seconds >= 20 * size else 1}f} {unit}"
    return ""


def ratio(baseline, ours):
    return f"{baseline / ours:,.{0 if baseline >= 20 * ours else 1}f}x"
