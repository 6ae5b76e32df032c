import argparse
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np

from tools.gates import continuous, runs

PARTS = ("accuracy", "absence", "time")
GATES = ("compare", "versus", continuous.GATE)
FAULTS = {"wrong": "Zeros", "raising": "Raising", "nan": "NaN"}
ROWS = {
    **{f"{key}_{n}": f"{fault} on 1 problem in {n}" for key, fault in FAULTS.items() for n in (3, 10, 30)},
    "better_but_wrong": "Four digits gained, but zeros on 1 problem in 10",
    "one_digit": "One digit lost everywhere",
    "one_cell": "Four digits lost at one cond and residual",
    "backward": "Backward error alone",
    "small_coefficient": "One small coefficient alone",
    "unloadable": "Cannot be loaded",
    "gone": "Gone",
    "hangs": "Hangs when timed",
    "one slower": "1.3 times slower, alone",
    "all slower": "1.3 times slower, with all the others",
    "identical": "Harmless: identical code",
    "busy": "Harmless: identical code, busy neighbours",
    "rows": "Harmless: rows reordered",
    "columns": "Harmless: columns reordered",
    "kernel": "Harmless: another BLAS kernel",
}

parser = argparse.ArgumentParser(description="Count each gate's alarms. Run nothing else during the part `time`.")
parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
parser.add_argument("--trials", type=int, default=20, help="of compare and versus")
parser.add_argument("--asv-trials", type=int, default=2, help="of asv continuous")
parser.add_argument("--seed", type=int, default=1300, help="of the first trial's shapes, conds and residual")
options = parser.parse_args()

alarms = defaultdict(list)
for part in options.only:
    for module, trials in ((runs, options.trials), (continuous, options.asv_trials)):
        for seed in range(options.seed, options.seed + trials):
            with tempfile.TemporaryDirectory(prefix="lsqbench-") as folder:
                for row, gate, alarm in getattr(module, part)(np.random.default_rng(seed), Path(folder)):
                    alarms[row, gate].append(alarm)
                    if alarm == ROWS[row].startswith("Harmless"):
                        print(f"Seed {seed}: {gate} misjudges {row!r}", flush=True)

print("| Planted |", " | ".join(f"`{gate}`" for gate in GATES), "|\n|---|---|---|---|")
for row, title in ROWS.items():
    if any(counts := [alarms[row, gate] for gate in GATES]):
        print(f"| {title} |", " | ".join(f"{sum(own)} of {len(own)}" if own else "" for own in counts), "|")
