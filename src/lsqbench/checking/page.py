"""A result as HTML: a page of its own, or a fragment for a notebook."""

from importlib.metadata import version
from pathlib import Path

from lsqbench.checking import wording
from lsqbench.checking.lines import IMPORTS
from lsqbench.checking.result import CheckResult
from lsqbench.checking.tables import certified_table, coefficient_table, solver_table
from lsqbench.errors import InputError
from lsqbench.text import plain

PAGE = "check.html"
GENERATOR = "lsqbench check"


def page_path(folder: Path) -> Path:
    """Where the page goes. It may replace an earlier page, and nothing else."""
    existing = next(place for place in (folder, *folder.absolute().parents) if place.exists())
    if not existing.is_dir():
        raise InputError(f"--out needs a folder, but {existing} is a file.")
    path = folder / PAGE
    mark = f'<meta name="generator" content="{GENERATOR}">'.encode()
    if path.is_symlink() or (path.exists() and not (path.is_file() and mark in path.read_bytes())):
        raise InputError(f"{path} is not a page that check wrote; move it or give another --out.")
    return path


def write_page(result: CheckResult, path: Path, source: str) -> None:
    versions = ", ".join(f"{package} {version(package)}" for package in ("lsqbench", "numpy", "scipy"))
    html = _render("page.html", result, source=plain(source), generator=GENERATOR, versions=versions)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(html, encoding="utf-8")


def notebook_html(result: CheckResult) -> str:
    return _render("notebook.html", result)


def _render(template: str, result: CheckResult, **context: object) -> str:
    from lsqbench.report.page import render

    return render(
        "lsqbench.checking",
        template,
        result=result,
        wording=wording,
        plain=plain,
        imports=IMPORTS,
        solvers=solver_table(result),
        coefficients=coefficient_table(result, range(len(result.names))),
        certified=certified_table(result),
        **context,
    )
