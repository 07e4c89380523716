"""Work on several recordings at once, in whichever way pays."""

import multiprocessing
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import TypeVar

A = TypeVar("A")
B = TypeVar("B")

WORKERS = min(os.cpu_count() or 1, 4)
# In seconds:
TRIAL = 0.05  # of working alone, to learn what an item takes
WORTH_PROCESSES = 1.5  # for all that is left: processes take half a second to start
WORTH_THREADS = 0.02  # for one item: quicker ones are mostly Python, which threads only slow
PARCEL = 0.05  # of work, handed over at a time


def in_parallel(work: Callable[[A], B], items: Sequence[A], *, portable: bool) -> Iterator[B]:
    """`map` in order, a few items ahead. `portable` work may be sent to other processes."""
    times: list[float] = []
    for item in items:
        started = time.perf_counter()
        result = work(item)
        times.append(time.perf_counter() - started)
        yield result
        if len(times) > 1 and sum(times[1:]) > TRIAL:  # the first also pays for imports
            break
    rest = items[len(times) :]
    if not rest:
        return
    each = sum(times[1:]) / len(times[1:])
    may_start = portable and WORKERS > 1 and not multiprocessing.current_process().daemon
    if may_start and each * len(rest) > WORTH_PROCESSES:
        yield from _ahead(_processes(), work, rest, 1 + int(PARCEL / each))
    elif each > WORTH_THREADS:
        yield from in_threads(work, rest)
    else:
        yield from map(work, rest)


def in_threads(work: Callable[[A], B], items: Sequence[A], parcel: int = 1) -> Iterator[B]:
    """For work that releases the interpreter lock, as OpenCV, PyAV and torch do."""
    if len(items) <= parcel:
        return map(work, items)
    return _ahead(ThreadPoolExecutor(WORKERS), work, items, parcel)


def _processes() -> Executor:
    """Unlike Python's own, these do not run the user's script again."""
    from loky import ProcessPoolExecutor

    return ProcessPoolExecutor(
        WORKERS,
        initializer=_serve,
        initargs=(os.getpid(),),
        env=dict.fromkeys(("OMP_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1"),
    )


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive one that is killed."""

    def watch() -> None:
        while os.getppid() == started_by:
            time.sleep(0.5)
        os._exit(1)

    # On Windows, a launcher stands between a process and its parent.
    started_by = parent if os.name == "posix" else os.getppid()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _ahead(pool: Executor, work: Callable[[A], B], items: Sequence[A], size: int) -> Iterator[B]:
    ahead: deque[Future[list[B]]] = deque()
    with pool:
        try:
            for start in range(0, len(items), size):
                ahead.append(pool.submit(_map, work, items[start : start + size]))
                if len(ahead) > 2 * WORKERS:
                    yield from ahead.popleft().result()
            for future in ahead:
                yield from future.result()
        finally:
            for future in ahead:  # if we are stopped early, the pool need not finish them
                future.cancel()


def _map(work: Callable[[A], B], items: Sequence[A]) -> list[B]:
    return list(map(work, items))
