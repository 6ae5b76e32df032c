"""lsqbench run"""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from lsqbench.cli.options import Commands, add_study_options, positive
from lsqbench.cli.report import show_report
from lsqbench.errors import InputError

if TYPE_CHECKING:
    from lsqbench.solvers.naming import SolverRef
    from lsqbench.study.study import Study

QUICK_SEEDS = 3


def register(commands: Commands) -> None:
    summary = "score and time the solvers on a study, and write a report"
    parser = commands.add_parser("run", help=summary, description=f"{summary}. The same command resumes a broken run.")
    add_study_options(parser)
    parser.add_argument("--scheduler", metavar="ADDRESS", help="spread the accuracy sweep over a Dask cluster")
    parser.add_argument("--threads", type=positive, metavar="N", help="BLAS threads (default: the study's, 1)")
    parser.add_argument("--out", type=Path, metavar="DIR", help="the run folder (default: a new one in reports/)")
    parser.set_defaults(command=run)


def run(arguments: argparse.Namespace) -> int:
    from msgspec.structs import replace

    from lsqbench.cli.terminal import print_text, progress_bars
    from lsqbench.runs.run import run_study

    if arguments.scheduler and arguments.jobs > 1:
        raise InputError("Give --jobs or --scheduler, not both: a cluster has its own number of workers.")
    study, solvers = chosen_study(arguments)
    study = replace(study, threads=arguments.threads or study.threads)
    try:
        with progress_bars() as progress:
            outcome = run_study(
                study, solvers, out=arguments.out, jobs=arguments.jobs, scheduler=arguments.scheduler, progress=progress
            )
    except (KeyboardInterrupt, OSError) as error:
        error.add_note("Finished rows are kept, and the same command will resume.")
        raise
    if outcome.was_finished:
        print_text(f"{outcome.folder} already holds this run, finished; nothing was measured again.")
    show_report(outcome.folder)
    return 0


def chosen_study(arguments: argparse.Namespace) -> "tuple[Study, tuple[SolverRef, ...]]":
    from msgspec.structs import replace

    from lsqbench.solvers.naming import choose, name_solver
    from lsqbench.study.files import find_study, read_study

    file = find_study(arguments.study or ("quick" if arguments.quick else "default"))
    study = read_study(file)
    if arguments.quick and arguments.study:
        study = replace(study, seeds=min(study.seeds, QUICK_SEEDS))
    return study, choose([name_solver(name, file.parent) for name in study.solvers], map(name_solver, arguments.solver))
