"""Runs tasks, such as pipelines in memory, in worker processes.

Beam's own multi-process mode opens unauthenticated ports, and hangs when a worker dies.
"""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from typing import TypeVar

from beam_xel.errors import BeamXelError

Task = TypeVar("Task")
Result = TypeVar("Result")
_BYTES_A_WORKER = 1_800_000_000  # enough for the accurate model


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def default_workers() -> int:
    """One a core, but no more than the machine's memory holds."""
    if not hasattr(os, "sysconf"):
        return cores()
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return max(min(cores(), memory // _BYTES_A_WORKER), 1)


def in_processes(
    work: Callable[[Task], Result], tasks: Sequence[Task], workers: int
) -> Generator[tuple[Task, Result], None, None]:
    """Yields each task with its result as soon as it is done. Closing it ends the workers."""
    if min(workers, len(tasks)) <= 1:
        yield from ((task, work(task)) for task in tasks)
        return
    others = set(multiprocessing.active_children())
    spawn = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(min(workers, len(tasks)), spawn, _end_with_parent) as pool:
        try:
            # Workers inherit the mask, so Ctrl-C reaches only this process, which ends them.
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            try:
                running = {pool.submit(work, task): task for task in tasks}
            finally:
                signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            for future in as_completed(running):
                yield running.pop(future), future.result()
        except BrokenProcessPool:
            raise BeamXelError(
                "A worker process died, perhaps for lack of memory. What was stored is kept: "
                "run the command again to go on, with fewer --workers."
            ) from None
        finally:
            for worker in set(multiprocessing.active_children()) - others:
                worker.terminate()


def _end_with_parent() -> None:
    def wait() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
