"""Ending cleanly, and with a failing status, when a scheduler or `kill` asks the process to."""

import signal
import sys
import threading
from _thread import interrupt_main
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

TERMINATED = 128 + signal.SIGTERM  # 143, the status that a shell gives a terminated process
FINALISER_SECONDS = 0.01  # by when a `__del__` or a weak reference's callback has returned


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

    def stop_again(dropped: sys.UnraisableHookArgs) -> None:
        """Python drops an exception that is raised within a finaliser, and carries on."""
        if received and dropped.exc_type is SystemExit:
            threading.Timer(FINALISER_SECONDS, interrupt_main, [signal.SIGTERM]).start()
        else:
            previous_hook(dropped)

    signal.signal(signal.SIGTERM, stop)
    previous_hook, sys.unraisablehook = sys.unraisablehook, stop_again
    try:
        yield
    finally:
        sys.unraisablehook = previous_hook
        signal.signal(signal.SIGTERM, previous)
        # Even if a library swallowed the exit, or then failed because its workers had gone.
        if received:
            raise SystemExit(TERMINATED)
