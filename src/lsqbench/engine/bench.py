"""One problem at a time, with its reference in one sandbox and the solvers in others.

So a solver can neither spoil the reference nor take it along when it dies, and every interpreter solves the same
bits. This module loads no scipy, so that the sandboxes start early.
"""

import pickle
import pkgutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

import cloudpickle
import msgspec
import numpy as np

from lsqbench import usercode
from lsqbench.engine.environment import Environment, observe
from lsqbench.engine.sandbox import Crashed, Held, Interpreter, Sandbox
from lsqbench.engine.yardstick import yardstick
from lsqbench.errors import InputError, Unscorable
from lsqbench.problems.problem import Problem
from lsqbench.scoring.attempt import Attempt, Status
from lsqbench.solvers.solver import Solver
from lsqbench.text import describe

if TYPE_CHECKING:
    from lsqbench.scoring.reference import Reference

Result = TypeVar("Result")

LOAD_TIMEOUT = 120.0
# New processes now and then free what solvers leak, as scipy's `solve` does each time it raises.
PROBLEMS_PER_PROCESS = 2000
_ARRAYS = ("X", "y", "weights")
_WRITTEN = "written.pickle"
_SOLVING = "lsqbench.engine.solving"


class Station:
    """The solvers of one interpreter, at work on the problem that the bench holds."""

    def __init__(self, interpreter: Interpreter, timeout: float) -> None:
        self._interpreter, self._timeout = interpreter, timeout
        self._sandboxes = {"": Sandbox.warm(interpreter, _SOLVING)}
        self._loaded: dict[str, tuple[Solver, Held]] = {}
        self._has_users_code = False  # in the process of the built-in solvers

    def load(self, solvers: Iterable[Solver]) -> None:
        """Refuse a solver that cannot be loaded, and keep loading out of every solve's time."""
        for solver in (solver for solver in solvers if solver.name not in self._loaded):
            self._has_users_code |= not (solver.home or solver.summary)
            if solver.home not in self._sandboxes:
                self._sandboxes[solver.home] = Sandbox(self._interpreter, _SOLVING)
            try:
                self._loaded[solver.name] = solver, self._sent(solver)
            except (TimeoutError, Crashed):
                raise InputError(f"The solver {solver.name} hangs or crashes while it is being loaded.") from None
            except (pickle.PickleError, TypeError, ImportError, AttributeError) as error:
                raise InputError(
                    f"The solver {solver.name} cannot be sent to another process ({describe(error)})."
                ) from None

    def attempt(self, solver: Solver, problem: Held, seed: int = 0, timeout: float | None = None) -> Attempt:
        return self._attempt(solver, problem, timeout or self._timeout, "attempt", seed)

    def time(self, solver: Solver, problem: Held) -> Attempt:
        """One round: a call to warm up, and at least three that count."""
        return self._attempt(solver, problem, 1 + 4 * self._timeout, "timed_attempt")

    def yardstick(self, solver: Solver, solve_seconds: float) -> float | None:
        """The machine's pace, in the solver's own process."""
        with suppress(TimeoutError, Crashed):
            return self._sandboxes[solver.home].call(yardstick, solve_seconds, timeout=LOAD_TIMEOUT)
        return None

    def usage(self, solver: Solver, problem: Held) -> Solver:
        """A user's solver with the line that calls it, unless it hangs or crashes."""
        with suppress(TimeoutError, Crashed):
            found = self._call(solver, problem, self._timeout, "lsqbench.engine.usage:usage", solver.alias)
            return replace(solver, **found)
        return solver

    def peak_bytes(self, solver: Solver, problem: Held) -> int | str:
        """The peak, or why it cannot be measured."""
        try:
            return self._call(solver, problem, 10 + 5 * self._timeout, "lsqbench.engine.memory:peak_bytes")
        except (TimeoutError, Crashed):
            return "It hangs or crashes while its allocations are counted."

    def environment(self, known: Environment | None = None) -> Environment:
        seen = []
        for home, sandbox in self._sandboxes.items():
            own = [(solver, held) for solver, held in self._loaded.values() if solver.home == home]
            if self._loaded and not own:  # asking would start a process that nothing uses
                continue
            # The solvers of one file or module share their imports, so the first stands for all.
            users = {solver.use: solver.call for solver, _ in own[:1] if home and not solver.summary}
            packages = [solver.package for solver, _ in own if solver.package]
            seen.append(sandbox.call(_observe, *(held for _, held in own), users, packages, known))
        return Environment.joined(seen)

    def renew(self) -> None:
        for sandbox in self._sandboxes.values():
            sandbox.stop()

    def close(self, *, rest: bool = False) -> None:
        if rest and not self._has_users_code:
            self._sandboxes.pop("").rest()
        for sandbox in list(self._sandboxes.values()):
            sandbox.close()

    def _sent(self, solver: Solver) -> Held:
        def send() -> Held:
            held = Held(f"solver {solver.name}", Solver.load, solver, timeout=LOAD_TIMEOUT)
            self._sandboxes[solver.home].call(id, held)
            return held

        try:
            return send()
        except (ImportError, AttributeError):
            # The child cannot import the function from its module, so it needs the code itself.
            module = sys.modules.get(getattr(solver.call, "__module__", ""))
            if module is None:
                raise
            cloudpickle.register_pickle_by_value(module)
            try:
                return send()
            finally:
                cloudpickle.unregister_pickle_by_value(module)

    def _attempt(self, solver: Solver, problem: Held, timeout: float, function: str, *args: object) -> Attempt:
        try:
            return self._call(solver, problem, timeout, f"{_SOLVING}:{function}", *args)
        except TimeoutError:
            return Attempt(Status.TIMEOUT, f"No answer within {min(timeout, self._timeout):g} s.")
        except Crashed:
            return Attempt(Status.CRASHED, "The solver's process died, twice.")

    def _call(self, solver: Solver, problem: Held, timeout: float, function: str, *args: object) -> Any:
        self.load([solver])
        held = self._loaded[solver.name][1]
        return self._sandboxes[solver.home].call(_call_named, held, problem, function, *args, timeout=timeout)


class Bench:
    """`timeout` is for one solve. `problem` is for a station's calls, once there is one.

    With `rest`, a `with` block that ends well leaves its processes to the next bench. It must use no user's generator.
    """

    def __init__(
        self, timeout: float, interpreters: Sequence[Interpreter] = (Interpreter(),), *, rest: bool = False
    ) -> None:
        self._reference_timeout, self._rest = max(10 * timeout, 10), rest
        self._scorer = Sandbox.warm(Interpreter(), "lsqbench.scoring.reference")
        self.stations = [Station(interpreter, timeout) for interpreter in interpreters]
        self._scratch = tempfile.TemporaryDirectory(prefix="lsqbench-", ignore_cleanup_errors=True)
        self._count = 0

    def put(self, source: Problem | Callable[[], Problem]) -> None:
        """Make this the problem of later calls. A function is called beside the reference."""
        self._count_problem()
        folder = self._scratch.name
        if isinstance(source, Problem):
            _save(source, folder)
            Path(folder, _WRITTEN).write_bytes(pickle.dumps(source.written))
            self._reference = Held("reference", _reference_of, _load_as_written, folder)
        else:
            self._reference = Held("reference", _reference_of, source, timeout=self._reference_timeout)
            self.ask(_save_problem_of, folder)
        self.problem = Held("problem", _load, folder)

    def variant(self, change: Callable[..., Problem], *args: object) -> Held:
        """`change(problem, *args)`, for the solvers alone."""
        return Held("problem", _changed, self._scratch.name, change, args)

    def ask(self, question: Callable[..., Result], *args: object) -> Result:
        """`question(reference, *args)`"""
        return self._score(question, self._reference, *args)

    def passing(self, change: Callable[..., Problem], problem: Problem, *args: object) -> Held:
        """`change(problem, *args)` for the solvers, of a problem that is not put. Small ones go faster so."""
        self._count_problem()
        return Held("problem", change, problem, *args)

    def ask_each(self, question: Callable[..., Result], cases: Sequence[tuple[Any, ...]]) -> list[Result]:
        """`question(reference, *args)` for each (problem, *args), in one call. It may run beside a station's."""
        return self._score(_ask_each, question, cases)

    def _count_problem(self) -> None:
        self._count += 1
        if self._count % PROBLEMS_PER_PROCESS == 0:
            for station in self.stations:
                station.renew()

    def _score(self, function: Callable[..., Result], *args: object) -> Result:
        try:
            return self._scorer.call(function, *args, timeout=self._reference_timeout)
        except TimeoutError:
            raise Unscorable(
                f"The exact solution takes more than {self._reference_timeout:g} s; raise the timeout to wait for it."
            ) from None
        except (Crashed, MemoryError):
            raise InputError(
                "The process that makes and scores a problem keeps dying, from a generator's crash or lack of memory."
            ) from None

    def environment(
        self, station: Station, generators: Mapping[str, str], known: Environment | None = None
    ) -> Environment:
        """A station's, with the sources of the user's generators."""
        seen = station.environment(known)
        if not generators:
            return seen
        sources = self._scorer.call(_observe_generators, generators, known).sources
        return msgspec.structs.replace(seen, sources=sources | seen.sources)

    def close(self, *, rest: bool = False) -> None:
        """Safe from another thread, whose call then raises CancelledError."""
        (self._scorer.rest if rest else self._scorer.close)()
        for station in self.stations:
            station.close(rest=rest)
        self._scratch.cleanup()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, *exception: object) -> None:
        self.close(rest=self._rest and kind is None)


def _observe(*arguments: Any) -> Environment:
    """The solvers come first only so that they are loaded."""
    return observe(*arguments[-3:])


def _observe_generators(generators: Mapping[str, str], known: Environment | None) -> Environment:
    for name, located in generators.items():
        usercode.load(located, f"family {name}")
    return observe(generators, (), known)


def _call_named(solver: object, problem: Problem, function: str, *args: object) -> Any:
    return pkgutil.resolve_name(function)(solver, problem, *args)


def _reference_of(source: Callable[..., Problem], *args: object) -> "Reference":
    from lsqbench.scoring.reference import Reference

    np.seterr(all="ignore")
    return Reference(source(*args))


def _ask_each(question: Callable[..., Result], cases: Sequence[tuple[Any, ...]]) -> list[Result]:
    return [question(_reference_of(replace, problem), *args) for problem, *args in cases]


def _save_problem_of(reference: "Reference", folder: str) -> None:
    _save(reference.problem, folder)


def _save(problem: Problem, folder: str) -> None:
    for name in _ARRAYS:
        path = Path(folder, f"{name}.npy")
        path.unlink(missing_ok=True)  # a solver's process may still have the last one mapped
        if (values := getattr(problem, name)) is not None:
            np.save(path, values)


def _load(folder: str) -> Problem:
    paths = (Path(folder, f"{name}.npy") for name in _ARRAYS)
    arrays: dict[str, Any] = {path.stem: np.asarray(np.load(path, mmap_mode="r")) for path in paths if path.exists()}
    return Problem(**arrays)


def _load_as_written(folder: str) -> Problem:
    return replace(_load(folder), written=pickle.loads(Path(folder, _WRITTEN).read_bytes()))


def _changed(folder: str, change: Callable[..., Problem], args: tuple[object, ...]) -> Problem:
    return change(_load(folder), *args)
