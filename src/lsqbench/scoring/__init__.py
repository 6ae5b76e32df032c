"""Solve in a process that can be killed, and score against the exact solution."""
