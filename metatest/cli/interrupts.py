"""Ctrl-C and requests to stop, which must work even while compiled code runs."""

from __future__ import annotations

import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_GRACE_SECONDS = 1.2  # enough for Python to unwind and stop its workers, and short enough to feel prompt
_SHELL_OFFSET = 128  # shells report death by a signal as this plus its number


@contextmanager
def exit_promptly_on_interrupt() -> Iterator[None]:
    """Python unwinds as usual. If it is stuck in compiled code, a watcher ends the process for it."""
    reader, writer = socket.socketpair()
    writer.setblocking(False)
    signal.set_wakeup_fd(writer.detach())
    signal.signal(signal.SIGTERM, _stop)
    threading.Thread(target=_watch, args=(reader,), daemon=True).start()
    try:
        yield
    except KeyboardInterrupt:
        sys.exit(_SHELL_OFFSET + signal.SIGINT)


def _stop(number: int, _frame: object) -> None:
    raise SystemExit(_SHELL_OFFSET + number)


def _watch(signals: socket.socket) -> None:
    while (number := signals.recv(1)[0]) not in (signal.SIGINT, signal.SIGTERM):
        pass
    time.sleep(_GRACE_SECONDS)
    # Another handler means that finished files are being moved into place.
    while signal.getsignal(signal.SIGINT) not in (signal.default_int_handler, signal.SIG_DFL):
        time.sleep(0.05)
    if multiprocessing := sys.modules.get("multiprocessing"):
        for worker in multiprocessing.active_children():
            os.kill(worker.pid, signal.SIGKILL)
    if sys.stderr.isatty():
        os.write(2, b"\x1b[?25h\n")  # the progress bar hid the cursor
    os._exit(_SHELL_OFFSET + number)
