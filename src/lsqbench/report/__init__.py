"""The HTML report, built from a run folder alone."""
