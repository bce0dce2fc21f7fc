"""Converts text and formulas to glyph outlines."""
