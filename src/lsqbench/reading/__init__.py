"""Users' files, read into X and y."""
