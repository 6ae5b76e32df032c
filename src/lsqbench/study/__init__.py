"""What to measure: a grid of problems and solvers."""
