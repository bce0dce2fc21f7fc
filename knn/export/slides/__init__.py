"""Exports lecture materials: a PowerPoint deck, an HTML deck and a PDF handout."""
