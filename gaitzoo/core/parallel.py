"""Work on several recordings at once, in whichever way pays."""

import multiprocessing
import os
import signal
import sys
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from pathlib import Path

from gaitzoo.core.registry import READERS

WORKERS = min(os.cpu_count() or 1, 4)
# In seconds:
TRIAL = 0.05  # of working alone, to learn what an item takes
WORTH_PROCESSES = 1.5  # for all that is left: processes take half a second to start
WORTH_THREADS = 0.02  # for one item: quicker ones are mostly Python, which threads only slow
PARCEL = 0.05  # of work, handed over at a time
IDLE = 10  # after which a process with no work ends, and frees its memory for training
PARENT_CHECK = 0.5  # between a process's looks at whether its parent lives
# Parcels for each worker that may be done before they are asked for. Processes wait for each other
# at the end of a round, so theirs is longer.
AHEAD_IN_THREADS, AHEAD_IN_PROCESSES = 2, 8

_worker = threading.local()  # in a thread of `in_threads`: whether its results are still wanted


def in_parallel[A, B](work: Callable[[A], B], items: Sequence[A], *, portable: bool) -> Iterator[B]:
    """`map`, lazily and in order. The first items are timed to choose how to do the rest.

    Args:
        work: What to do with each item.
        items: A small job is done in this thread, and starts nothing.
        portable: Whether the work may be sent to other processes.
    """
    times: list[float] = []
    for item in items:
        started = time.perf_counter()
        result = work(item)
        times.append(time.perf_counter() - started)
        yield result
        if sum(times[1:]) > TRIAL:  # the first also pays for imports
            break
    rest = items[len(times) :]
    if not rest:
        return
    seconds_each = sum(times[1:]) / len(times[1:])
    if portable and _may_start_processes() and seconds_each * len(rest) > WORTH_PROCESSES:
        yield from _in_processes(work, rest, 1 + int(PARCEL / seconds_each))
    elif seconds_each > WORTH_THREADS:
        yield from in_threads(work, rest)
    else:
        yield from map(work, rest)


def in_threads[A, B](work: Callable[[A], B], items: Sequence[A], parcel: int = 1) -> Generator[B]:
    """`map`, lazily and in order, for work that releases the interpreter lock, as OpenCV does.

    It decodes a single walk's frames, so it must start at once and never leave a thread waiting.
    joblib would need importing, and can only be held back in rounds.
    """
    if len(items) <= parcel:
        yield from map(work, items)
        return
    ahead: deque[Future[list[B]]] = deque()
    unwanted = threading.Event()
    pool = ThreadPoolExecutor(WORKERS, initializer=lambda: setattr(_worker, "unwanted", unwanted))
    try:
        for part in _parts(items, parcel):
            ahead.append(pool.submit(_map, work, part))
            if len(ahead) > AHEAD_IN_THREADS * WORKERS:
                yield from ahead.popleft().result()
        for future in ahead:
            yield from future.result()
    finally:
        unwanted.set()
        pool.shutdown(cancel_futures=True)


def stop_if_unwanted() -> None:
    """Long work calls this now and then, or Ctrl-C would have to wait for its thread to finish."""
    if hasattr(_worker, "unwanted") and _worker.unwanted.is_set():
        raise CancelledError


def _may_start_processes() -> bool:
    # Another process would lack the readers that this one registered by decorator.
    return WORKERS > 1 and not multiprocessing.current_process().daemon and not READERS.registered


def _in_processes[A, B](work: Callable[[A], B], items: Sequence[A], parcel: int) -> Iterator[B]:
    """In rounds, since joblib would run ahead of a slow caller until memory was full."""
    from joblib import Parallel, delayed, parallel_config

    for parcels in _parts(_parts(items, parcel), AHEAD_IN_PROCESSES * WORKERS):
        with parallel_config("loky", inner_max_num_threads=1):
            results = Parallel(
                WORKERS,
                return_as="generator",
                batch_size=1,
                idle_worker_timeout=IDLE,
                initializer=_serve,
                # joblib keeps its processes for as long as these stay the same.
                initargs=(os.getpid(), Path.cwd(), list(sys.path)),
            )(delayed(_map)(work, part) for part in parcels)
        try:
            for _ in parcels[1:]:
                yield from next(results)
            (last,) = results  # to its very end, or joblib would stop its processes
        finally:
            with warnings.catch_warnings(action="ignore"):  # that an early stop wastes work
                results.close()
        yield from last


def _serve(parent: int, *_surroundings: object) -> None:
    """In a new process: leave Ctrl-C to the parent, and do not outlive one that is killed."""

    def watch() -> None:
        while os.getppid() == started_by:
            time.sleep(PARENT_CHECK)
        os._exit(1)

    os.environ["OPENCV_FOR_THREADS_NUM"] = "1"
    # On Windows, a launcher stands between a process and its parent.
    started_by = parent if os.name == "posix" else os.getppid()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _parts[A](items: Sequence[A], size: int) -> list[Sequence[A]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def _map[A, B](work: Callable[[A], B], items: Sequence[A]) -> list[B]:
    return list(map(work, items))
