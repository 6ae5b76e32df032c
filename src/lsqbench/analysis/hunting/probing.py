"""One solver on one problem after another, each judged by the rule."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import count, islice

import numpy as np

from lsqbench.analysis.hunting.rule import MOVES, ROUGH_MOVES, Ruling, judge
from lsqbench.engine.bench import Bench
from lsqbench.errors import Unscorable
from lsqbench.problems.problem import Problem
from lsqbench.problems.recipes import Recipe, changed_by
from lsqbench.problems.twists import EARLIER, STORAGE
from lsqbench.scoring.attempt import LOST, Attempt, Status
from lsqbench.solvers.solver import Solver

# A solver gets problems up to GROWTH times as large as one that it answered in 1 / QUICK of the timeout. So one that
# is only slow, even as the square of the rows, never runs out of time.
GROWTH, QUICK = 4, 40
ALWAYS_TRIED = (16, 16 * 6 * 6)
# A failure that shows in this many calls in a row is steady. One that does not is looked for in MOST_CALLS.
STEADY, MOST_CALLS = 6, 3000
BATCH = 16
# Up to this many entries, a call takes no more than its overhead.
SMALL = 400
# The effort of starting a process, as after a hang or a crash
START_COST = 150
LEAST_WAIT = 0.25  # seconds; a busy machine can hold up any call for less


@dataclass(frozen=True, eq=False)
class Probe:
    """A problem and the way in which the solver gets it. `recipe` is there while it still builds the problem."""

    problem: Problem
    recipe: Recipe | None = None
    storage: str = ""
    earlier: str = ""
    calls: int = 1
    seed: int = 0  # of numpy's global generator, in the first call

    @property
    def cost(self) -> float:
        return 1 + self.problem.X.size / 4000

    @staticmethod
    def of(recipe: Recipe, calls: int = 1, seed: int = 0) -> "Probe | None":
        problem = recipe.build()
        return Probe(problem, recipe, recipe.storage, recipe.earlier, calls, seed) if problem else None


@dataclass(frozen=True, eq=False)
class Sighting:
    probe: Probe
    ruling: Ruling


@dataclass
class Tally:
    """What was tried, shrinking included."""

    problems: int = 0
    most_rows: int = 0
    most_cols: int = 0
    weighted: int = 0
    not_unique: int = 0
    # Not failures, but the user should know: short with a warning, and no answer where that is fair
    warned: int = 0
    unanswered: Counter[Status] = field(default_factory=Counter)
    first_warning: str = ""
    first_unanswered: dict[Status, tuple[int, int]] = field(default_factory=dict)  # the shape of X


class Prober:
    """`effort` counts calls, weighted by size. It shares out the time, so that no clock decides what comes next."""

    def __init__(self, bench: Bench, solver: Solver, target: float, timeout: float, tick: Callable[[], None]) -> None:
        self.bench, self.solver, self.target, self.timeout = bench, solver, target, timeout
        self._station, self._tick = bench.stations[0], tick
        self.tally, self.effort = Tally(), 0.0
        self._background = ThreadPoolExecutor(1)  # after Ctrl-C, closing the bench ends its work
        self._reach, self._overhead, self._has_hung = ALWAYS_TRIED, 0.0, False

    def of(self, solver: Solver) -> "Prober":
        return Prober(self.bench, solver, self.target, self.timeout, self._tick)

    def can_take(self, recipe: Recipe) -> bool:
        return all(size <= most for size, most in zip(_sizes(recipe.rows, recipe.cols), self._reach, strict=True))

    def survey(self, probes: Iterable[Probe], end: float) -> list[Sighting]:
        """One call on each, judged roughly in batches while the next are solved. A hang or a crash cuts it short."""
        calls: list[tuple[Probe, Attempt]] = []
        batches = []
        for probe in probes:
            calls += ((probe, attempt) for attempt in islice(self._attempts(probe, self._short_wait(probe)), 1))
            self.effort += probe.cost
            if time.monotonic() > end or (calls and calls[-1][1].status in LOST):
                break
            if len(calls) == BATCH:
                batches.append(self._background.submit(self._judged, calls, ROUGH_MOVES))
                calls = []
        sightings = [seen for batch in batches for seen in batch.result()] + self._judged(calls, ROUGH_MOVES)
        for seen in sightings:
            self._count(seen.probe.problem, seen.ruling)
        return sightings

    def sight(self, probe: Probe | None, moves: int) -> Sighting | None:
        """The first of its calls that fails, or else the last. None where there is nothing to judge."""
        ruling = None
        for ruling in islice(self._rulings(probe, moves, self._short_wait(probe)), probe.calls) if probe else ():
            if ruling.fails:
                break
        if not (probe and ruling):
            return None
        self._count(probe.problem, ruling)
        return Sighting(probe, ruling)

    def confirm(self, seen: Sighting) -> Ruling | None:
        """The same answer, against the full measure of what the data supports."""
        return next((again.ruling for again in self._judged([(seen.probe, seen.ruling.attempt)], MOVES)), None)

    def repeat(self, probe: Probe, most: int = MOST_CALLS) -> Sighting | None:
        """The failure again, with calls enough to show it nearly always. None if it does not come back."""
        failures: list[Ruling] = []
        probe, start = replace(probe, seed=0), self.effort
        for calls, ruling in enumerate(self._rulings(probe, MOVES, None), 1):
            failures += [ruling] * ruling.fails
            if len(failures) == calls and (calls == STEADY or ruling.attempt.status in LOST):
                return Sighting(replace(probe, calls=1), failures[0])
            if calls >= STEADY and (len(failures) >= 3 or calls >= most or self.effort - start > most / 2):
                break
        return Sighting(replace(probe, calls=3 * calls // len(failures)), failures[0]) if failures else None

    def repeat_afresh(self, probe: Probe) -> Sighting | None:
        """The same in a new process, as a test would run it; if need be, after a call on another problem."""
        for earlier in dict.fromkeys([probe.earlier, *EARLIER]):
            self._station.renew()
            self.effort += START_COST
            most = MOST_CALLS if earlier == probe.earlier else STEADY
            if again := self.repeat(replace(probe, earlier=earlier), most=most):
                return again
        return None

    def _rulings(self, probe: Probe, moves: int, timeout: float | None) -> Iterator[Ruling]:
        """Of one call after another. An answer that was seen before is not judged again."""
        known: dict[object, list[Sighting]] = {}
        for attempt in self._attempts(probe, timeout):
            answer = attempt.status, attempt.message if attempt.coef is None else attempt.coef.tobytes()
            self.effort += probe.cost * (0.2 if answer in known else 2)  # as against a call in a survey
            if answer not in known:
                known[answer] = self._judged([(probe, attempt)], moves)
            if not known[answer]:
                return
            yield known[answer][0].ruling

    def _attempts(self, probe: Probe, timeout: float | None) -> Iterator[Attempt]:
        problem, bench = probe.problem, self.bench
        storage = [STORAGE[probe.storage]] if probe.storage else []
        if storage and not _can_be_stored(problem, probe.storage):
            return
        given = bench.passing(changed_by, problem, *storage)
        earlier = probe.earlier and bench.passing(changed_by, problem, EARLIER[probe.earlier], *storage)
        for seed in count(probe.seed):
            self._tick()
            if earlier and self._station.attempt(self.solver, earlier, seed, timeout).status in LOST:
                return
            attempt = self._station.attempt(self.solver, given, seed, timeout)
            # Nothing says that a solver must take integers; only a wrong answer to them counts.
            if attempt.status == Status.SKIPPED or ("integer" in probe.storage and attempt.status == Status.FAILED):
                return
            self._learn_pace(problem, attempt)
            yield replace(attempt, history=None)

    def _judged(self, calls: list[tuple[Probe, Attempt]], moves: int) -> list[Sighting]:
        cases = [(probe.problem, attempt, self.target, moves) for probe, attempt in calls]
        try:
            rulings = self.bench.ask_each(judge, cases)
        except Unscorable:
            return []
        return [Sighting(probe, ruling) for (probe, _), ruling in zip(calls, rulings, strict=True) if ruling]

    def _learn_pace(self, problem: Problem, attempt: Attempt) -> None:
        self._has_hung |= attempt.status == Status.TIMEOUT
        self.effort += START_COST * (attempt.status in LOST)
        for seconds in attempt.seconds:
            if problem.X.size <= SMALL:
                self._overhead = min(max(self._overhead, seconds), self.timeout / 10)
            if seconds <= self._overhead + self.timeout / QUICK:
                rows, work = _sizes(*problem.X.shape)
                self._reach = max(self._reach[0], GROWTH * rows), max(self._reach[1], GROWTH * work)

    def _short_wait(self, probe: Probe) -> float | None:
        """For a solver that is known to hang. Only `repeat`, which waits in full, makes that a failure."""
        if self._has_hung and probe.problem.X.size <= SMALL:
            return min(max(2 * (self._overhead + self.timeout / QUICK), LEAST_WAIT), self.timeout)
        return None

    def _count(self, problem: Problem, ruling: Ruling) -> None:
        tally, (rows, cols) = self.tally, problem.X.shape
        tally.problems += 1
        tally.most_rows, tally.most_cols = max(tally.most_rows, rows), max(tally.most_cols, cols)
        tally.weighted += problem.weights is not None
        tally.not_unique += not ruling.is_unique
        if ruling.is_short and not ruling.fails:
            tally.warned += 1
            tally.first_warning = tally.first_warning or ruling.attempt.message
        if ruling.attempt.coef is None and not ruling.fails:
            tally.unanswered[ruling.attempt.status] += 1
            tally.first_unanswered.setdefault(ruling.attempt.status, (rows, cols))


def _sizes(rows: int, cols: int) -> tuple[int, int]:
    return max(rows, cols), rows * cols * min(rows, cols)


def _can_be_stored(problem: Problem, storage: str) -> bool:
    """With no change to any number."""
    if problem.weights is None and "weights" in storage:
        return False
    with np.errstate(all="ignore"):
        stored = changed_by(problem, STORAGE[storage])
    return all(np.array_equal(getattr(stored, name), getattr(problem, name)) for name in ("X", "y", "weights"))
