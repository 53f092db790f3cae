"""Independent pieces of work, run through joblib: on threads, on processes or on a cluster."""

from __future__ import annotations

import numbers
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor
from typing import Literal, TypeVar

from metatest.model.errors import InputError, MetatestError
from metatest.runtime.progress import report

T = TypeVar("T")

# Every process loads the libraries again, some hundreds of MB, so "all cores" has a ceiling.
_MOST_PROCESSES = 8


def run_tasks(
    what: str,
    tasks: Sequence[Callable[[], T]],
    *,
    n_jobs: int | None,
    prefer: Literal["threads", "processes"],
    small: bool = False,
) -> list[T]:
    """Run the tasks and return their results in order.

    `small` work stays in this thread, because workers would take longer to start than it takes to
    do, unless the caller has chosen a backend with `joblib.parallel_config`.
    """
    import joblib
    from joblib.parallel import get_active_backend

    if n_jobs is not None and (not isinstance(n_jobs, numbers.Integral) or n_jobs == 0):
        raise InputError(f"n_jobs must be a number of workers, or -1 for all cores; got {n_jobs!r}.")
    if not _backend_chosen():
        if small:
            n_jobs = 1
        elif prefer == "processes" and n_jobs is not None and n_jobs < 0:
            n_jobs = min(joblib.effective_n_jobs(n_jobs), _MOST_PROCESSES)
    streams = get_active_backend(prefer=prefer)[0].supports_return_generator
    return_as = "generator" if streams else "list"
    parallel = joblib.Parallel(n_jobs, prefer=prefer, return_as=return_as, batch_size=1, max_nbytes=None)
    results = []
    report(what, 0, len(tasks))
    try:
        for result in parallel(joblib.delayed(_call)(task) for task in tasks):
            results.append(result)
            report(what, len(results), len(tasks))
    except Exception as error:
        # Dask's own class is known by name, as it may not be installed.
        if isinstance(error, BrokenExecutor) or type(error).__name__ == "KilledWorker":
            raise MetatestError(
                "A worker was killed, most often for lack of memory. Try again with fewer: n_jobs= (--jobs)."
            ) from error
        raise
    return results


def _call(task: Callable[[], T]) -> T:
    return task()


def _backend_chosen() -> bool:
    """Only a backend that the caller chose ignores the preference for threads or processes."""
    from joblib.parallel import get_active_backend

    return type(get_active_backend(prefer="threads")[0]) is type(get_active_backend(prefer="processes")[0])
