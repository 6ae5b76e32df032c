"""The asv suite."""

import os

# asv's server has a process group of its own, and would outlive a killed `lsqbench run`.
if _parent := os.environ.get("LSQBENCH_PARENT"):
    from lsqbench.scoring.sandbox import exit_with

    exit_with(int(_parent))
