"""lsqbench against its peers, side by side: `python -m tools.ratios`. docs/speed.md has the figures."""
