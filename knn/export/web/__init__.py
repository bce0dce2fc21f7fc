"""Exports the course page and the instrument, which is the interactive k-NN plot."""
