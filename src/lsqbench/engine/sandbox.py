"""A process for code that may hang, crash or print. This module loads no numerics, so that the process starts early."""

import atexit
import gc
import math
import os
import pickle
import signal
import subprocess
import sys
import sysconfig
import threading
import time
import traceback
from collections.abc import Callable, Mapping
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import import_module
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import Any, TypeVar

import cloudpickle

from lsqbench.errors import InputError

Result = TypeVar("Result")

_THREAD_VARIABLES = (
    *(f"{name}_NUM_THREADS" for name in ("OPENBLAS", "OMP", "MKL", "BLIS")),
    "VECLIB_MAXIMUM_THREADS",
    "PJRT_NPROC",  # JAX's
)
_SERVE = f"import sys; sys.path[:] = sys.argv[4:] or sys.path; import {__name__} as sandbox; sandbox.serve()"
# A start takes far longer than a small job, so a process that ran none of the user's code waits this long for the next.
REST_SECONDS = 30

# By the id of the process that owns it, which a fork changes, and its module
_resting: dict[tuple[int, str], "Sandbox"] = {}


@dataclass(frozen=True)
class Interpreter:
    """Where code runs. With no `python`, it is the one that starts the process."""

    threads: int = 1
    python: str | None = None
    variables: Mapping[str, str] = field(default_factory=dict)


class Crashed(Exception):
    """The process died twice on the same call."""


class Held:
    """`build(*args)`, as an argument of calls. A process builds it once, and keeps one value in each `slot`."""

    def __init__(self, slot: str, build: Callable[..., object], *args: Any, timeout: float | None = None) -> None:
        self.slot, self.timeout = slot, timeout
        self.recipe = cloudpickle.dumps((build, args))


class Sandbox:
    """Runs calls in one child process, and starts another when that one is lost. The child imports `module` at once."""

    def __init__(self, interpreter: Interpreter, module: str) -> None:
        self._interpreter, self._module = interpreter, module
        self._child: subprocess.Popen[bytes] | None = None
        self._closed = self._is_ready = False
        self._held: dict[str, Held] = {}
        self._starting = threading.Lock()
        self._start()

    @classmethod
    def warm(cls, interpreter: Interpreter, module: str) -> "Sandbox":
        """The one that rests, if it was started as a new one would be; or else a new one."""
        if rested := _resting.pop((os.getpid(), module), None):
            if rested._child and rested._child.poll() is None and rested._setting == _setting(interpreter):
                return rested
            rested.close()
        return cls(interpreter, module)

    def rest(self) -> None:
        """In place of `close`, with no call under way. The process frees what it holds, and ends if it gets no call."""
        if other := _resting.pop((os.getpid(), self._module), None):
            other.close()
        if self._child:
            with suppress(ConnectionError):
                self._pipe.send(None)
            self._held.clear()
            _resting[os.getpid(), self._module] = self

    def call(self, function: Callable[..., Result], *args: Any, timeout: float | None = None) -> Result:
        """`function(*args)`, with any Held ones first. Raises what that raises, or TimeoutError, or Crashed."""
        held = [arg for arg in args if isinstance(arg, Held)]
        recipe = cloudpickle.dumps((function, args[len(held) :]))
        # One death may come from outside, or from damage that an earlier call did; only a second is this call's.
        for _ in range(2):
            with suppress(Crashed):
                self._start()
                if not self._is_ready:
                    self._is_ready = self._exchange(None, None)
                for value in held:
                    if self._held.pop(value.slot, None) is not value:
                        self._exchange((value.recipe, [], value.slot), value.timeout)
                    self._held[value.slot] = value
                return self._exchange((recipe, [value.slot for value in held], None), timeout)
        raise Crashed

    def stop(self) -> None:
        """End the process, and whatever it started. The next call gets a new one."""
        child, self._child = self._child, None
        if child is not None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid, signal.SIGKILL)
            child.wait()

    def close(self) -> None:
        """Safe from another thread, whose call then raises CancelledError."""
        with self._starting:
            self._closed = True
        self.stop()

    def _start(self) -> None:
        with self._starting:
            if self._closed:
                raise CancelledError
            if self._child is not None:
                return
            python, path, variables, _ = self._setting = _setting(self._interpreter)
            self._pipe, theirs = Pipe()
            with theirs:
                self._child = subprocess.Popen(
                    [python, "-P", "-c", _SERVE, str(theirs.fileno()), str(os.getpid()), self._module, *path],
                    env=variables,
                    pass_fds=[theirs.fileno()],
                    start_new_session=True,  # a group to kill, and out of the way of Ctrl-C
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                )
            self._held.clear()
            self._is_ready = False

    def _exchange(self, request: tuple[bytes, list[str], str | None] | None, timeout: float | None) -> Any:
        child, deadline = self._child, time.monotonic() + (math.inf if timeout is None else timeout)
        try:
            if request:
                self._pipe.send((*request, timeout))
            # A process that the child started can hold the pipe open after the child's death.
            while child and child.poll() is None and time.monotonic() < deadline and not self._pipe.poll(0.05):
                pass
            if not self._pipe.poll():
                raise TimeoutError if child and child.poll() is None else EOFError
            failed, result = self._pipe.recv()
        except BaseException as error:
            self.stop()
            if isinstance(error, EOFError | ConnectionError):
                raise Crashed from None
            raise
        if failed:
            raise result
        return result


@atexit.register
def _close_resting() -> None:
    for (owner, _), sandbox in list(_resting.items()):
        if owner == os.getpid():
            sandbox.close()


def _setting(where: Interpreter) -> tuple[str, list[str], dict[str, str], object]:
    """The interpreter, the import path, the environment variables and the working folder of a child."""
    variables = {**os.environ, **where.variables, **dict.fromkeys(_THREAD_VARIABLES, str(where.threads))}
    here = Path().stat()  # which, unlike its name, a deleted folder still has
    return where.python or sys.executable, [] if where.python else _path(), variables, (here.st_dev, here.st_ino)


def _path() -> list[str]:
    """This process's, with the standard library first: a user's random.py must not stand in for Python's."""
    standard = sysconfig.get_path("stdlib")
    return sorted(map(str, sys.path), key=lambda entry: not entry.startswith(standard) or "-packages" in entry)


def serve() -> None:
    """The child's whole life."""
    descriptor, parent, module = sys.argv[1:4]
    del sys.argv[1:]
    pipe = Connection(int(descriptor))
    os.set_inheritable(pipe.fileno(), False)
    threading.Thread(target=_exit_with, args=[int(parent)], daemon=True).start()
    held: dict[str | None, object] = {}

    def obey(recipe: bytes, slots: list[str], keep: str | None, timeout: float | None) -> object:
        # If the parent is killed during a call that never lets go of the GIL, only a signal ends this process.
        signal.alarm(0 if timeout is None else math.ceil(min(timeout, 1e8)) + 10)
        held.pop(keep, None)  # free the last problem before the next is built
        function, args = pickle.loads(recipe)
        result = function(*(held[slot] for slot in slots), *args)
        if keep is None:
            return result
        held[keep] = result
        return None

    gc.disable()  # imports make no garbage, and looking for it is a tenth of their time
    # Modules say `import scipy`, which loads this on first use, so that a parent that only directs never pays for it.
    _answer(pipe, lambda: all(map(import_module, ("scipy.linalg", module))))
    gc.freeze()
    gc.enable()
    with suppress(EOFError, ConnectionError):
        while True:
            if request := pipe.recv():
                _answer(pipe, obey, *request)
            else:
                held.clear()
                gc.collect()  # a reference has cycles
                signal.alarm(REST_SECONDS)
    os.killpg(0, signal.SIGKILL)


def _answer(pipe: Connection, function: Callable[..., object], *args: Any) -> None:
    try:
        answer = False, function(*args)
    except Exception as error:
        if not isinstance(error, InputError | OSError):
            error.add_note(traceback.format_exc())
        answer = True, error
    signal.alarm(0)
    pipe.send(answer)


def _exit_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.25)
    os.killpg(0, signal.SIGKILL)
