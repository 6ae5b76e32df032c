"""lstsq, exact_solution and make_problem."""

from functools import partial
from itertools import product
from statistics import fmean

import numpy as np
from threadpoolctl import threadpool_limits

from lsqbench import exact_solution, lstsq, make_problem
from lsqbench.problems.spectra import SPECTRA
from lsqbench.scoring.metrics import digits, relative_error
from lsqbench.timing.memory import peak_bytes
from tools.ratios import peers
from tools.ratios.clock import race, row, summary

Shape = tuple[int, int]

TALL = [(10000, 50), (1000000, 10), (100000, 20), (100000, 50), (50000, 100), (20000, 300)]
UNTUNED = [(500000, 14), (25000, 42), (150000, 64), (30000, 210)]
SMALL = [(100, 5), (1000, 20), (2000, 100), (300, 250), (1000, 900)]
EASY, HARD = [1, 1e2, 1e4, 1e6], [1e8, 1e10, 1e13]


def _lstsq_table(title: str, shapes: list[Shape], dtype: str = "float64", order: str = "C") -> None:
    conds = EASY + HARD if dtype == "float64" else [1, 1e2, 1e4]
    print(f"lstsq against the faster of numpy's and scipy's, residual 1e-6: {title}")
    row("cond", *(f"{cond:.0e}" for cond in conds))
    ratios = {}
    for shape in shapes:
        for cond in conds:
            problem = make_problem(*shape, cond, residual=1e-6, dtype=dtype)
            X = np.asarray(problem.X, order="F") if order == "F" else problem.X
            ours, *theirs = race(*(partial(solver, X, problem.y) for solver in (lstsq, *peers.LSTSQ)))
            ratios[shape, cond] = min(theirs) / ours
        row(shape, *(f"{ratios[shape, cond]:.1f}" for cond in conds))
    for label, band in (("cond up to 1e6", EASY), ("cond 1e8 to 1e13", HARD)):
        if chosen := [ratio for (_, cond), ratio in ratios.items() if cond in band]:
            print(f"  {label}: {summary(chosen)}")


def lstsq_speed() -> None:
    _lstsq_table("tall", TALL)
    _lstsq_table("tall, not tuned to", UNTUNED)


def lstsq_other() -> None:
    _lstsq_table("small and near-square", SMALL)
    _lstsq_table("Fortran order", TALL[::2], order="F")
    _lstsq_table("float32", TALL[::2], dtype="float32")
    with threadpool_limits(2):
        _lstsq_table("two threads", TALL[::2])


def lstsq_digits() -> None:
    print("lstsq's mean digits minus those of the better of numpy's and scipy's, 32 seeds a cell")
    grids = [((10000, 50), "geometric"), ((200, 50), "geometric"), *(((4000, 20), name) for name in SPECTRA)]
    for shape, spectrum in grids:
        leads = {}
        for cond, residual in product([1e1, *EASY[1:], *HARD], [0, 1e-10, 1e-6, 1e-2, 1]):
            scores = []
            for seed in range(32):
                problem = make_problem(*shape, cond, residual=residual, spectrum=spectrum, seed=seed)
                exact = exact_solution(problem.X, problem.y)
                answers = [lstsq(problem.X, problem.y), *(peer(problem.X, problem.y)[0] for peer in peers.LSTSQ)]
                scores.append([digits(relative_error(answer, exact)) for answer in answers])
            ours, *theirs = np.mean(scores, axis=0)
            leads[cond, residual] = ours - max(theirs)
        worst = min(leads, key=lambda cell: leads[cell])
        print(
            f"  {shape} {spectrum}: grid {fmean(leads.values()):+.2f}, worst cell {leads[worst]:+.2f} "
            f"(cond {worst[0]:.0e}, residual {worst[1]:g})",
            flush=True,
        )


def exact_speed() -> None:
    print("exact_solution against the python-flint script")
    conds = [1e2, 1e12]
    row("cond", *(f"{cond:.0e}" for cond in conds))
    ratios = []
    for shape in [(1000, 10), (1000, 50), (1000, 200), (3000, 17), *TALL, *UNTUNED[:2]]:
        for cond in conds:
            problem = make_problem(*shape, cond, residual=1e-6)
            (theirs,) = race(partial(peers.flint_solution, problem.X, problem.y), least=1)
            ratios.append(theirs / race(partial(exact_solution, problem.X, problem.y))[0])
        row(shape, *(f"{ratio:.0f}" for ratio in ratios[-len(conds) :]))
    print(f"  {summary(ratios)}")
    problem = make_problem(100000, 50, 1e2)
    tiny = problem.X.copy()
    tiny[5, 5] = 1e-300
    plain, with_tiny = race(partial(exact_solution, problem.X, problem.y), partial(exact_solution, tiny, problem.y))
    print(f"  one entry of 1e-300 in {tiny.shape} takes {with_tiny / plain:.2f} times as long")


def generator_speed() -> None:
    print("make_problem against thin Householder QR of a Gaussian matrix")
    ratios = []
    for shape in TALL + UNTUNED:
        ours, theirs = race(partial(make_problem, *shape, 1e6), partial(peers.householder_problem, *shape, 1e6))
        ratios.append(theirs / ours)
        row(shape, f"{ratios[-1]:.1f}")
    print(f"  {summary(ratios)}")


def growth() -> None:
    print("Extra memory as a share of X")
    row("", "lstsq 1e4", "lstsq 1e10", "exact")
    for shape in [*TALL, (1000000, 50)]:
        easy, hard = (make_problem(*shape, cond) for cond in (1e4, 1e10))
        peaks = peak_bytes(lstsq, easy), peak_bytes(lstsq, hard), peak_bytes(exact_solution, hard)
        row(shape, *(f"{peak / easy.X.nbytes:.3f}" for peak in peaks))
    print("Growth from 100000 x 50 to 1000000 x 50, cond 1e10")
    row("", "time", "memory")
    problems = [make_problem(rows, 50, 1e10) for rows in (100000, 1000000)]
    functions = {
        "lstsq": lstsq,
        "exact_solution": exact_solution,
        "make_problem": lambda X, y: make_problem(*X.shape, 1e10),
    }
    for name, function in functions.items():
        times = race(*(partial(function, problem.X, problem.y) for problem in problems))
        peaks = [peak_bytes(function, problem) for problem in problems]
        row(name, f"{times[1] / times[0]:.1f}x", f"{peaks[1] / peaks[0]:.1f}x")
