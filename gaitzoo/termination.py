"""Ending cleanly, and with a failing status, when a scheduler or `kill` asks the process to."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

TERMINATED = 128 + signal.SIGTERM  # 143, the status that a shell gives a terminated process


@contextmanager
def exit_on_sigterm() -> Iterator[None]:
    """Turn SIGTERM into `SystemExit(143)`, so that half-written files are removed on the way out.

    Only the main thread can handle signals. In any other, this does nothing.
    """
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    received = False

    def stop(*_: object) -> None:
        nonlocal received
        received = True
        raise SystemExit(TERMINATED)

    previous = signal.signal(signal.SIGTERM, stop)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)
        # Even if a library swallowed the exit, or then failed because its workers had gone.
        if received:
            raise SystemExit(TERMINATED)
