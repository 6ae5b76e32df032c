import argparse

from threadpoolctl import threadpool_info, threadpool_limits

from lsqbench.engine.machine import describe_machine
from tools.ratios import harness, interfaces, numerics

PARTS = {
    "lstsq": numerics.lstsq_easy,
    "lstsq-hard": numerics.lstsq_hard,
    "lstsq-unpromised": numerics.lstsq_unpromised,
    "lstsq-small": numerics.lstsq_small,
    "lstsq-one-hot": numerics.lstsq_one_hot,
    "lstsq-targets": numerics.lstsq_targets,
    "lstsq-other": numerics.lstsq_other,
    "digits": numerics.lstsq_digits,
    "exact": numerics.exact_speed,
    "exact-tall": numerics.exact_tall,
    "exact-cliffs": numerics.exact_cliffs,
    "exact-columns": numerics.exact_many_columns,
    "generator": numerics.generator_speed,
    "growth": numerics.growth,
    "sweep": harness.sweep_speed,
    "jobs": harness.jobs_speed,
    "asv": harness.asv_speed,
    "check": harness.check_speed,
    "table": harness.table_speed,
    "functions": interfaces.functions,
    "commands": interfaces.commands,
}

parser = argparse.ArgumentParser(description="Time lsqbench against its peers. Run nothing else meanwhile.")
parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
parts = parser.parse_args().only
threadpool_limits(1)
print(
    describe_machine()["cpu"],
    *(f"{p['prefix']} {p['version']} {p.get('architecture')}" for p in threadpool_info()),
    sep="; ",
)
for part in parts:
    PARTS[part]()
