"""Aligns a recording with the script, using PocketSphinx."""
