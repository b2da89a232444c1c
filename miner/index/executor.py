"""Where batches of work run: in this process, in local worker processes, or on a Dask cluster."""

import gc
import logging
import operator
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

import apimine
from apimine.errors import ApimineError
from apimine.index.recursion import deep_recursion
from apimine.index.view import add_consulted, consulted_here

if TYPE_CHECKING:
    from concurrent.futures import ProcessPoolExecutor

Item = TypeVar("Item")
Result = TypeVar("Result")

# Mining makes millions of objects. At Python's own thresholds the collector takes a fifth of the time.
_LAZY_COLLECTION = (1_000_000, 100, 100)
_MAX_WINDOWS_WORKERS = 61  # ProcessPoolExecutor refuses more
_one_task = threading.Lock()  # parsers and workspaces are not shared between the threads of a Dask worker

# Told the name of a long step, how many of its batches are done, and how many there are.
Progress = Callable[[str, int, int], None]


class Workers(Protocol):
    def map(self, task: Callable[[Item], Result], batches: Sequence[Item]) -> Iterator[Result]:
        """Starts the work, and gives the results in order. The task and the batches can be pickled."""

    def close(self) -> None: ...


class Executor:
    def __init__(self, jobs: int | None = None, scheduler: str | None = None, progress: Progress | None = None) -> None:
        if jobs is not None and jobs < 1:
            raise ApimineError("jobs must be at least 1")
        self.progress = progress
        self.chores: list[Callable[[], object]] = []  # optional work for this process while it waits for workers
        self.has_started = scheduler is not None
        self.workers: Workers = _Cluster(scheduler) if scheduler else _Processes(jobs or cores())
        self._held = ExitStack()
        self._held.enter_context(lazy_collection())

    def map(
        self, title: str, task: Callable[[Item], Result], batches: Sequence[Item], *, start_workers: bool = True
    ) -> Iterator[Result]:
        """Without `start_workers`, the batches are too light to be worth it, and use only workers that are running."""
        self.has_started |= start_workers and len(batches) > 1
        run = self.workers.map if self.has_started else map
        results = run(partial(_run, task), batches)
        while self.has_started and self.chores:
            self.chores.pop()()
        for done, (result, consulted) in enumerate(results, 1):
            add_consulted(consulted)
            self.report(title, done, len(batches))
            yield result

    def report(self, title: str, done: int, total: int) -> None:
        if self.progress:
            self.progress(title, done, total)

    def close(self) -> None:
        self._held.close()
        self.workers.close()


@contextmanager
def lazy_collection() -> Iterator[None]:
    thresholds = gc.get_threshold()
    gc.set_threshold(*_LAZY_COLLECTION)
    try:
        yield
    finally:
        if thresholds != _LAZY_COLLECTION:  # else work in another thread has the ones to restore
            gc.set_threshold(*thresholds)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def batched(items: Iterable[Item], cost: Callable[[Item], int], budget: int, most: int) -> list[list[Item]]:
    """Runs of items that each reach the budget or the count."""
    batches: list[list[Item]] = []
    spent = budget
    for item in items:
        if spent >= budget or len(batches[-1]) >= most:
            batches.append([])
            spent = 0
        batches[-1].append(item)
        spent += cost(item)
    return batches


def _run(task: Callable[[Item], Result], batch: Item) -> tuple[Result, dict[str, dict[str, str]]]:
    with deep_recursion():
        return task(batch), consulted_here()


class _Processes:
    def __init__(self, jobs: int) -> None:
        self.jobs = min(jobs, _MAX_WINDOWS_WORKERS) if sys.platform == "win32" else jobs
        self.pool: ProcessPoolExecutor | None = None

    def map(self, task: Callable[[Item], Result], batches: Sequence[Item]) -> Iterator[Result]:
        if self.jobs == 1 or not (pool := self._start()):
            return map(task, batches)
        # A task is unpickled inside `_call`, where an error reaches the caller instead of ending the worker.
        call = partial(_call, apimine.__version__, pickle.dumps(task))
        with self._watching(), _ctrl_c_held():
            return self._collect(pool.map(call, batches))

    def _collect(self, results: Iterator[Result]) -> Iterator[Result]:
        with self._watching():
            yield from results

    @contextmanager
    def _watching(self) -> Iterator[None]:
        from concurrent.futures import BrokenExecutor

        try:
            yield
        except BrokenExecutor:
            raise ApimineError("a worker process was killed, perhaps for lack of memory; try fewer --jobs") from None

    def _start(self) -> "ProcessPoolExecutor | None":
        from concurrent.futures import ProcessPoolExecutor

        with suppress(OSError, NotImplementedError):  # a pool needs semaphores, which a full disk or a sandbox denies
            self.pool = self.pool or ProcessPoolExecutor(self.jobs, initializer=_start_worker)
        return self.pool

    def close(self) -> None:
        if self.pool is not None:
            self.pool.shutdown(cancel_futures=True)
            self.pool = None


@contextmanager
def _ctrl_c_held() -> Iterator[None]:
    """Workers inherit this, or one that is still importing would print a traceback."""
    _mask_ctrl_c(True)
    try:
        yield
    finally:
        _mask_ctrl_c(False)


def _mask_ctrl_c(is_held: bool) -> None:
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_BLOCK if is_held else signal.SIG_UNBLOCK, [signal.SIGINT])


def _start_worker() -> None:
    import multiprocessing

    def end_with_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends a worker at once, without a traceback
    _mask_ctrl_c(False)
    threading.Thread(target=end_with_parent, daemon=True).start()
    gc.freeze()
    gc.set_threshold(*_LAZY_COLLECTION)


class _Cluster:
    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise ApimineError("--scheduler needs Dask: install apimine with the extra [cluster]") from None
        try:
            self.client = Client(address, timeout=10, set_as_default=False)
        except (OSError, ValueError) as error:
            raise ApimineError(f"no Dask scheduler answers at {address}: {error}") from None

    def map(self, task: Callable[[Item], Result], batches: Sequence[Item]) -> Iterator[Result]:
        if not self.client.nthreads():
            logging.getLogger("apimine").warning("waiting for a worker to join the Dask cluster")
        # Dask takes lists and tuples among the arguments apart, so each batch travels inside its task.
        call = partial(_call, apimine.__version__, pickle.dumps(task))
        futures = self.client.map(operator.call, [partial(call, batch) for batch in batches], pure=False)
        return self._collect(futures[::-1])

    def _collect(self, futures: list[Any]) -> Iterator[Any]:
        from concurrent.futures import CancelledError

        from distributed import KilledWorker

        try:
            while futures:
                yield futures.pop().result()
        except KilledWorker:
            raise ApimineError("one batch of files killed every Dask worker that tried it") from None
        except CancelledError:
            raise ApimineError("the Dask scheduler went away") from None

    def close(self) -> None:
        self.client.close()


def _call(version: str, task: bytes, batch: object) -> Any:
    if version != apimine.__version__:
        raise ApimineError(f"a worker has apimine {apimine.__version__}, and this is {version}")
    with _one_task:
        return pickle.loads(task)(batch)
