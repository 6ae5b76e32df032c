"""The exact least-squares solution, proved and correctly rounded."""
