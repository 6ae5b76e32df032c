"""A process for code that may hang, crash or print. This module must load no BLAS: it sets the threads first."""

import math
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, CancelledError, ProcessPoolExecutor
from contextlib import suppress
from typing import Any, Self, TypeVar

import cloudpickle
import psutil
from loky.backend import get_context

Result = TypeVar("Result")

# A new child now and then frees what solvers leak, as scipy's `solve` does each time it raises.
HOLDS_PER_CHILD = 2000
_THREAD_VARIABLES = ("OPENBLAS", "OMP", "MKL", "BLIS")

_held: Any = None  # in the child: what `hold` built


class Crashed(Exception):
    """The process died twice on the same call."""


def thread_variables(threads: int) -> dict[str, str]:
    names = [f"{library}_NUM_THREADS" for library in _THREAD_VARIABLES]
    return dict.fromkeys([*names, "VECLIB_MAXIMUM_THREADS"], str(threads))


def exit_with(parent: int) -> None:
    """End this process, and the group that it leads, when `parent` is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.25)
        os.killpg(os.getpid(), signal.SIGKILL)

    threading.Thread(target=watch, daemon=True).start()


class Sandbox:
    """Runs calls in one child process, and starts another when that one is lost."""

    def __init__(self, threads: int = 1) -> None:
        self._threads = threads
        self._set_ups: list[bytes] = []
        self._recipe: bytes | None = None
        self._pool: ProcessPoolExecutor | None = None
        self._child: psutil.Process | None = None
        self._holds = 0
        self._closed = False

    def set_up(self, step: Callable[[], object], timeout: float) -> None:
        """Run `step` in this child, and first thing in every later one."""
        payload = cloudpickle.dumps(step)
        self._run(_set_up, payload, timeout)
        self._set_ups.append(payload)

    def hold(self, build: Callable[..., object], *args: Any) -> None:
        """Keep `build(*args)` in the child, as the first argument of later calls. A new child builds it again."""
        self._recipe = None
        self._holds += 1
        if self._holds % HOLDS_PER_CHILD == 0:
            self._kill()
        recipe = cloudpickle.dumps((build, args))
        self._run(_hold, recipe, None)
        self._recipe = recipe

    def call(self, function: Callable[..., Result], *args: Any, timeout: float | None = None) -> Result:
        """`function(held, *args)`. Raises what that raises, or TimeoutError, or Crashed."""
        return self._run(_call, cloudpickle.dumps((function, args, timeout)), timeout)

    def close(self) -> None:
        """Safe from another thread, whose call then raises CancelledError."""
        self._closed = True
        self._kill()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _run(self, action: Callable[[bytes], Any], payload: bytes, timeout: float | None) -> Any:
        # One death may come from outside, or from damage that an earlier call did; only a second is this call's.
        for _ in range(2):
            try:
                return self._started().submit(action, payload).result(timeout)
            except TimeoutError:
                # A process that the child started can keep its death from the pool.
                alive = self._child is not None and self._child.status() != psutil.STATUS_ZOMBIE
                self._kill()
                if alive:
                    raise
            except (BrokenExecutor, psutil.NoSuchProcess):
                self._kill()
        raise Crashed

    def _started(self) -> ProcessPoolExecutor:
        if self._pool is None and not self._closed:
            # A Dask worker is a daemon, which multiprocessing would otherwise forbid to have children.
            multiprocessing.current_process().daemon = False
            # loky's context starts a clean interpreter and, unlike spawn, does not run the caller's script again.
            pool = self._pool = ProcessPoolExecutor(1, get_context("loky"), _prepare, (self._threads, os.getpid()))
            self._child = psutil.Process(pool.submit(os.getpid).result())
            for payload in self._set_ups:
                pool.submit(_set_up, payload).result()
            if self._recipe is not None:
                pool.submit(_hold, self._recipe).result()
        if self._closed or self._pool is None:
            self._kill()
            raise CancelledError
        return self._pool

    def _kill(self) -> None:
        pool, child, self._pool, self._child = self._pool, self._child, None, None
        if child is not None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid, signal.SIGKILL)
        if pool is not None:
            pool.shutdown(cancel_futures=True)


def _prepare(threads: int, parent: int) -> None:
    os.environ.update(thread_variables(threads))
    os.setsid()  # a group to kill with whatever a solver starts, and out of the way of Ctrl-C
    # By descriptor, because LAPACK prints past sys.stdout.
    silence = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(silence, descriptor)
    exit_with(parent)


def _set_up(payload: bytes) -> None:
    cloudpickle.loads(payload)()


def _hold(recipe: bytes) -> None:
    global _held
    _held = None  # free the last problem before the next is built
    build, args = cloudpickle.loads(recipe)
    _held = build(*args)


def _call(payload: bytes) -> Any:
    function, args, timeout = cloudpickle.loads(payload)
    # If the parent is killed during a call that never lets go of the GIL, only a signal ends this process.
    signal.alarm(0 if timeout is None else math.ceil(min(timeout, 1e6)) + 10)
    try:
        return function(_held, *args)
    finally:
        signal.alarm(0)
