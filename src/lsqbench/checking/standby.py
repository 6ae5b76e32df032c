"""A sandbox that starts while its owner does other work. This module loads no numerics, so that it starts early."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from importlib import import_module

from lsqbench.scoring.sandbox import Sandbox

START_TIMEOUT = 300.0

Standby = Callable[[], Sandbox]


@contextmanager
def sandbox_on_standby() -> Iterator[Standby]:
    """Yields a function that waits until the sandbox is ready, and returns it."""
    with ThreadPoolExecutor(1) as background, Sandbox() as sandbox:

        def start() -> Sandbox:
            for module in ("lsqbench.scoring.isolated", "lsqbench.checking.child"):
                sandbox.set_up(partial(import_module, module), START_TIMEOUT)
            return sandbox

        yield background.submit(start).result
