"""The solvers under test."""
