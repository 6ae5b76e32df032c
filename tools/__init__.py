"""Tools for developing lsqbench. They are not installed."""
