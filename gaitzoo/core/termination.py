"""Ending cleanly, and with a failing status, when a scheduler or `kill` asks the process to."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

TERMINATED = 128 + signal.SIGTERM  # 143, the status that a shell gives a terminated process


@contextmanager
def exit_on_sigterm() -> Iterator[None]:
    """Turn SIGTERM into `SystemExit(143)`, so that half-written files are removed on the way out.

    A handler that the program already has is called first. Only the main thread can handle
    signals: in any other, this does nothing.
    """
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    received, previous = False, signal.getsignal(signal.SIGTERM)

    def stop(number: int, frame: FrameType | None) -> None:
        nonlocal received
        received = True
        if callable(previous):
            previous(number, frame)
        raise SystemExit(TERMINATED)

    signal.signal(signal.SIGTERM, stop)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)
        # Even if a library swallowed the exit, or then failed because its workers had gone.
        if received:
            raise SystemExit(TERMINATED)
