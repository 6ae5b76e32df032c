"""One problem, the user's own: how many digits are right, why, and what fixes it."""
