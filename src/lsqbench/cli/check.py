"""lsqbench check"""

import argparse
import json
from pathlib import Path

from lsqbench.cli.options import Commands, add_solver_option


def register(commands: Commands) -> None:
    summary = "count the correct digits of each solver on your own data, find the cause and try remedies"
    parser = commands.add_parser(
        "check",
        help=summary,
        description=f"{summary}. Exits 1 if no solver reaches --digits or the problem is ill-posed.",
    )
    parser.add_argument(
        "file", type=Path, metavar="FILE", help="delimited text, xlsx, Parquet, npz, Matrix Market or NIST StRD"
    )
    parser.add_argument("--target", metavar="COLUMN", help="fit this column to the other numeric ones")
    parser.add_argument("--formula", help="in place of --target, such as 'y ~ x + I(x**2) + C(group)'")
    parser.add_argument("--drop", action="append", default=[], metavar="COLUMN", help="leave out; may be repeated")
    parser.add_argument("--no-intercept", action="store_true", help="add no column of ones")
    parser.add_argument("--rhs", type=Path, metavar="FILE", help="the right-hand side of a Matrix Market file")
    add_solver_option(parser)
    parser.add_argument("--dtype", choices=("float64", "float32"), help="convert the data to this type first")
    parser.add_argument(
        "--digits", type=float, metavar="N", help="digits needed in every coefficient (default: 8; 4 in float32)"
    )
    parser.add_argument("--timeout", type=float, metavar="SECONDS", help="for one call of a solver (default: 60)")
    parser.add_argument("--json", action="store_true", help="print one JSON object in place of the tables")
    parser.add_argument("--out", type=Path, metavar="DIR", help="also write the page DIR/check.html")
    parser.set_defaults(command=check)


def check(arguments: argparse.Namespace) -> int:
    from lsqbench.checking.standby import sandbox_on_standby

    # The sandbox starts on another core while this process imports and reads.
    with sandbox_on_standby() as standby:
        from lsqbench.checking.api import check_dataset
        from lsqbench.checking.page import page_path, write_page
        from lsqbench.checking.summary import summary_lines
        from lsqbench.cli.terminal import print_text
        from lsqbench.reading.read import read_dataset
        from lsqbench.solvers.naming import choose, name_solver
        from lsqbench.solvers.table import DEFAULT_SOLVERS

        solvers = choose([name_solver(name) for name in DEFAULT_SOLVERS], map(name_solver, arguments.solver))
        page = arguments.out and page_path(arguments.out)
        dataset = read_dataset(
            arguments.file,
            target=arguments.target,
            formula=arguments.formula,
            drop=arguments.drop,
            intercept=not arguments.no_intercept,
            rhs=arguments.rhs,
        )
        result = check_dataset(
            dataset, solvers, standby, digits=arguments.digits, dtype=arguments.dtype, timeout=arguments.timeout
        )
    if page:
        write_page(result, page, arguments.file.name)
    if arguments.json:
        print(json.dumps(result.to_dict(), indent=2, allow_nan=False))
    else:
        for line in [*summary_lines(result), *(["", f"Page: {page}"] if page else [])]:
            print_text(line)
    return 0 if result.recommended else 1
