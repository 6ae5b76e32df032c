"""Spread units over local processes or a Dask cluster. Either way, each executor thread drives one sandbox."""

import threading
import uuid
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

from lsqbench.errors import InputError
from lsqbench.scoring.environment import Environment, observe
from lsqbench.scoring.isolated import LOAD_TIMEOUT, load_solvers
from lsqbench.scoring.sandbox import Sandbox
from lsqbench.scoring.unit import Row, Unit, score_unit
from lsqbench.solvers.naming import SolverRef
from lsqbench.text import describe

CLUSTER_WAIT = 10  # seconds

# In each process that scores: the sandboxes of each sweep, by thread
_sandboxes: dict[str, dict[int, Sandbox]] = {}


@dataclass(frozen=True)
class Terms:
    """What every worker of one sweep must keep to."""

    solvers: tuple[SolverRef, ...]
    environment: Environment
    threads: int
    timeout: float
    token: str = field(default_factory=lambda: uuid.uuid4().hex)


@dataclass(frozen=True)
class Engine:
    executor: Executor
    workers: int
    terms: Terms

    def sweep(self, units: Iterable[Unit]) -> Iterator[list[Row]]:
        """Each unit's rows as they finish. Only a few units are under way, so memory does not grow."""
        queue = iter(units)
        pending: set[Future[list[Row]]] = set()
        while True:
            room = 4 * self.workers - len(pending)
            pending |= {self.executor.submit(_score, self.terms, unit) for unit in islice(queue, room)}
            if not pending:
                return
            finished, pending = wait(pending, return_when=FIRST_COMPLETED)
            # Rows first, so that one unit's error loses no other's work.
            for future in sorted(finished, key=lambda future: future.exception() is not None):
                yield future.result()


@contextmanager
def local_engine(terms: Terms, jobs: int) -> Iterator[Engine]:
    with ThreadPoolExecutor(jobs) as executor:
        try:
            yield Engine(executor, jobs, terms)
        finally:
            executor.shutdown(wait=False, cancel_futures=True)
            _close(terms)
            executor.shutdown()
            _close(terms)  # any that a thread opened meanwhile


@contextmanager
def dask_engine(terms: Terms, address: str) -> Iterator[Engine]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask; install lsqbench with its dask extra.") from None
    try:
        client = Client(address, timeout=CLUSTER_WAIT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address} ({describe(error)}).") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=CLUSTER_WAIT)
        except TimeoutError:
            raise InputError(f"The Dask scheduler at {address} has no workers.") from None
        try:
            # Refuse a worker now, before any row is written; one that joins later is checked on its first unit.
            for worker, refusal in client.run(_vet, terms, on_error="return").items():
                if isinstance(refusal, InputError | ImportError):
                    raise InputError(f"The worker at {worker} is refused: {refusal}")
            yield Engine(client.get_executor(pure=False), sum(client.nthreads().values()), terms)
        finally:
            with suppress(OSError):
                client.run(_close, terms, on_error="ignore")


def _score(terms: Terms, unit: Unit) -> list[Row]:
    sandboxes, thread = _sandboxes.setdefault(terms.token, {}), threading.get_ident()
    if thread not in sandboxes:
        sandboxes[thread] = Sandbox(terms.threads)
        try:
            admit(sandboxes[thread], terms)
        except BaseException:
            sandboxes.pop(thread).close()
            raise
    return score_unit(sandboxes[thread], unit, terms.timeout)


def admit(sandbox: Sandbox, terms: Terms) -> None:
    """Hold the sandbox's process to the terms, and each one that replaces it: a solver's file may be edited."""
    load_solvers(sandbox, terms.solvers)
    sandbox.set_up(partial(_require_environment, terms), timeout=LOAD_TIMEOUT)


def _require_environment(terms: Terms) -> None:
    for label, (ours, theirs) in terms.environment.differences(observe(None, terms.solvers)).items():
        raise InputError(
            f"A worker's {label} is {theirs} where this run's is {ours}, so their results cannot be mixed."
        )


def _vet(terms: Terms) -> None:
    with Sandbox(terms.threads) as sandbox:
        admit(sandbox, terms)


def _close(terms: Terms) -> None:
    for sandbox in list(_sandboxes.pop(terms.token, {}).values()):
        sandbox.close()
