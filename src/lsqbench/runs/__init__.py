"""The run folder, and the run that fills it."""
